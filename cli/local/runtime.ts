// Runs the worker in Miniflare, with the bindings that wrangler.toml gives it.
import { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import { messageOf, PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { packagePath } from '../files/package.ts';

export const COMPATIBILITY_DATE = '2026-12-01';

export interface Runtime {
  url: string;
  /** workerd's own process, which outlives this one if this one is killed. */
  pid: number | undefined;
  stop(): Promise<void>;
}

export interface RuntimeOptions {
  /** Without one, nothing is kept. */
  folder?: string;
  port?: number;
  settings: Record<string, string>;
  onLog?(line: string): void;
}

const MODULE_TYPES = new Map<string, 'Text' | 'Data' | 'CompiledWasm'>([
  ['.txt', 'Text'],
  ['.bin', 'Data'],
  ['.wasm', 'CompiledWasm'],
]);

function engineModules(): { type: 'Text' | 'Data' | 'CompiledWasm'; path: string }[] {
  const folder = packagePath('dist/engine');
  return readdirSync(folder).flatMap((name) => {
    const type = MODULE_TYPES.get(extname(name));
    return type ? [{ type, path: join(folder, name) }] : [];
  });
}

export async function startRuntime({ folder, port = 0, settings, onLog }: RuntimeOptions): Promise<Runtime> {
  const { convertV4MiniflareOptions, Miniflare } = await import('miniflare');
  const children: ChildProcess[] = [];
  const onChild = (message: unknown): void => {
    if (typeof message === 'object' && message && 'process' in message && message.process instanceof ChildProcess)
      children.push(message.process);
  };
  subscribe('child_process', onChild);

  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      name: 'petri',
      host: '127.0.0.1',
      port,
      cf: false,
      compatibilityDate: COMPATIBILITY_DATE,
      modulesRoot: packagePath('dist'),
      modules: [{ type: 'ESModule', path: packagePath('dist/worker.js') }, ...engineModules()],
      bindings: settings,
      d1Databases: { DB: 'DB' },
      durableObjects: { LEDGER: { className: 'LedgerObject', useSQLite: true } },
      queueProducers: { CHECKS: 'petri-checks' },
      queueConsumers: { 'petri-checks': { maxBatchSize: 1, maxBatchTimeout: 0, maxRetries: 0 } },
      workerLoaders: { LOADER: {} },
      // The layout that `wrangler dev --persist-to` uses, so that either can open the folder.
      resourcePersistencePath: folder && join(folder, 'v3'),
      unsafeTriggerHandlers: true,
      // workerd inherits this process's environment, and it runs strangers' code.
      unsafeRuntimeEnv: { ANTHROPIC_API_KEY: '' },
      handleStructuredLogs: ({ message }) => onLog?.(message),
    }),
  );
  try {
    const { origin } = await miniflare.ready;
    const pid = children.find((child) => child.spawnfile.includes('workerd'))?.pid;
    return { url: origin, pid, stop: () => miniflare.dispose() };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    const cause = oneLine(messageOf(error), 400);
    const taken = /address already in use/i.test(cause);
    throw new PetriError(
      'environment',
      taken ? `Port ${port} is in use. Choose another with --port.` : `The local worker did not start: ${cause}`,
    );
  } finally {
    unsubscribe('child_process', onChild);
  }
}
