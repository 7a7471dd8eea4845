// Runs the worker in Miniflare, with the bindings that wrangler.toml gives it.

import { AsyncLocalStorage } from 'node:async_hooks';
import { ChildProcess, spawn } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { extname, join } from 'node:path';
import { ENGINE_FILES, STATIC_FILES, STATIC_FOLDER } from '../../sandbox/engines.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { packagePath } from '../files/package.ts';

export const COMPATIBILITY_DATE = '2026-12-01';

const ONE_AT_A_TIME = { maxBatchSize: 1, maxBatchTimeout: 0, maxRetries: 0 };

/** With no `database_id`, wrangler too names the local database after its binding. */
export const BINDINGS = {
  d1Databases: { DB: 'DB' },
  r2Buckets: { OBJECTS: 'petri-objects' },
  durableObjects: { LEDGER: { className: 'LedgerObject', useSQLite: true } },
  queueProducers: { CHECKS: 'petri-checks', JOBS: 'petri-jobs' },
  queueConsumers: { 'petri-checks': ONE_AT_A_TIME, 'petri-jobs': ONE_AT_A_TIME },
  workerLoaders: { LOADER: {} },
};

export interface Runtime {
  url: string;
  /** workerd's own process. */
  readonly pid: number | undefined;
  /** Miniflare starts workerd again on the same port if it dies. This waits for that. */
  recover?(): Promise<void>;
  /** Takes away a ledger's memory, as Cloudflare does after ten idle seconds. */
  evict?(tree: string): Promise<void>;
  stop(): Promise<void>;
}

export interface RuntimeOptions {
  /** Without one, nothing is kept. */
  folder?: string;
  port?: number;
  settings: Record<string, string>;
  onLog?(line: string): void;
  /** Another bundle to run in the worker's place, for a benchmark to compare with. */
  script?: string;
}

const MODULE_TYPES = new Map<string, 'Text' | 'Data' | 'CompiledWasm'>([
  ['.txt', 'Text'],
  ['.bin', 'Data'],
  ['.wasm', 'CompiledWasm'],
]);

function engineModules(): { type: 'Text' | 'Data' | 'CompiledWasm'; path: string }[] {
  return [...ENGINE_FILES, 'engines.txt'].flatMap((name) => {
    const type = MODULE_TYPES.get(extname(name));
    return type ? [{ type, path: packagePath(`dist/${name}`) }] : [];
  });
}

/** Only a worker that can pay ever loads the Hedera SDK, so no other waits for it at start-up. */
function hederaModules(settings: RuntimeOptions['settings']): { type: 'ESModule'; path: string }[] {
  return settings.HEDERA_OPERATOR_KEY ? [{ type: 'ESModule', path: packagePath('dist/hedera-sdk.js') }] : [];
}

/** The tests name a bundle that shares its typechecks, so that the commands which they start share them too. */
const otherWorker = (): string | undefined =>
  process.env.PETRI_WORKER ? readFileSync(process.env.PETRI_WORKER, 'utf8') : undefined;

/** Blanks for this process's secrets. workerd inherits the environment, and it runs strangers' code. */
function blankSecrets(): Record<string, string> {
  const names = Object.keys(process.env).filter((name) => /^(ANTHROPIC|OPENAI)_|KEY|TOKEN|SECRET|PASSWORD/i.test(name));
  return Object.fromEntries(names.map((name) => [name, '']));
}

const owner = new AsyncLocalStorage<{ pid?: number }>();

// Miniflare does not give out its child, so it is caught as it is spawned.
subscribe('child_process', (message) => {
  const workerd = owner.getStore();
  const child = typeof message === 'object' && message && 'process' in message && message.process;
  if (!workerd || !(child instanceof ChildProcess)) return;
  child.once('spawn', () => {
    if (!child.spawnfile.includes('workerd')) return;
    workerd.pid = child.pid;
    tether(child);
  });
});

/**
 * Ends a child when this process ends, even by SIGKILL, so that no worker is left with a state folder open and no lock
 * on it. A shell waits on a pipe, which only the system closes. On Windows a child ends with its parent anyway.
 */
function tether(child: ChildProcess): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const shell = spawn('/bin/sh', ['-c', `read _; kill -KILL ${child.pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // With no shell, the next command that opens the folder ends the worker.
  shell.on('error', () => {}).unref();
  // Once the child has ended, its id may be given to another process.
  child.once('exit', () => shell.kill('SIGKILL'));
}

export async function startRuntime({ folder, port = 0, settings, onLog, script }: RuntimeOptions): Promise<Runtime> {
  // Miniflare is 5 MB of CommonJS, which `import` would scan twice before it loads.
  const { convertV4MiniflareOptions, Miniflare, Response }: typeof import('miniflare') = createRequire(import.meta.url)(
    'miniflare',
  );
  const options = convertV4MiniflareOptions({
    name: 'petri',
    host: '127.0.0.1',
    port,
    cf: false,
    compatibilityDate: COMPATIBILITY_DATE,
    modulesRoot: packagePath('dist'),
    modules: [
      { type: 'ESModule', path: packagePath('dist/worker.js'), contents: script ?? otherWorker() },
      ...hederaModules(settings),
      ...engineModules(),
    ],
    bindings: settings,
    ...BINDINGS,
    // Miniflare's own static assets would put two more workers in front of this one, and make each start slower.
    serviceBindings: {
      async STATIC_FILES({ url }) {
        const path = STATIC_FOLDER + new URL(url).pathname;
        if (!STATIC_FILES.includes(path)) return new Response(null, { status: 404 });
        return new Response(await readFile(packagePath(`dist/${path}`)));
      },
    },
    // The layout that `wrangler dev --persist-to` uses, so that either can open the folder.
    resourcePersistencePath: folder && join(folder, 'v3'),
    unsafeTriggerHandlers: true,
    unsafeRuntimeEnv: blankSecrets(),
    handleStructuredLogs: ({ message }) => onLog?.(message),
  });
  const workerd: { pid?: number } = {};
  const miniflare = owner.run(workerd, () => new Miniflare(options));
  try {
    const { origin } = await miniflare.ready;
    return {
      url: origin,
      get pid() {
        return workerd.pid;
      },
      recover: async () => void (await miniflare.ready),
      evict: (name) => miniflare.unsafeEvictDurableObject('petri', BINDINGS.durableObjects.LEDGER.className, { name }),
      stop: () => miniflare.dispose(),
    };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    const cause = oneLine(messageOf(error), 400);
    const taken = /address already in use/i.test(cause);
    throw new PetriError(
      'environment',
      taken ? `Port ${port} is in use. Choose another with --port.` : `The local worker did not start: ${cause}`,
    );
  }
}
