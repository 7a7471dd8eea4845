import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DIST, sourcesThrough, whenStale } from '../build/stale.ts';

export const BUNDLE: string = join(DIST, 'deno');

const INPUTS = [...sourcesThrough('worker'), 'package.json', 'scripts/deno'];

/** Writes dist/deno/. Only a start of the Deno server asks for it, so no other command waits for it. */
export function bundleForDeno(): Promise<void> {
  return whenStale('deno', INPUTS, async () => {
    const [{ build }, { APP_BUNDLE }] = await Promise.all([import('esbuild'), import('../build/app.ts')]);
    const { outputFiles } = await build({
      ...APP_BUNDLE,
      entryPoints: ['worker/runtime/deno/main.ts', 'worker/runtime/deno/thread.ts'],
      outdir: BUNDLE,
      conditions: ['worker', 'browser'],
      external: ['node:*'],
      write: false,
    });
    mkdirSync(BUNDLE, { recursive: true });
    // A server that is running may start a thread at any time, and must never see half a file.
    for (const { path, contents } of outputFiles) {
      writeFileSync(`${path}.${process.pid}`, contents);
      renameSync(`${path}.${process.pid}`, path);
    }
  });
}
