import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ENGINE_FILES } from '../../sandbox/engines.ts';
import { readFrozen } from './frozen.ts';
import { DIST, ROOT, whenStale } from './stale.ts';

/** A reader never sees half a file. */
function save(path: string, contents: string | Uint8Array): void {
  const target = join(DIST, path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(`${target}.${process.pid}`, contents);
  renameSync(`${target}.${process.pid}`, target);
}

async function copyEngine1(): Promise<void> {
  for (const [name, bytes] of readFrozen(join(ROOT, 'sandbox', 'engine1'))) {
    if (ENGINE_FILES.includes(`engine1/${name}`)) save(`engine1/${name}`, bytes);
  }
}

const inEngine2 = (...paths: string[]): string[] => paths.map((path) => `sandbox/engine2/${path}`);

/** Each part has a stamp of its own, so that a change to one does not wait for the others. */
async function buildEngine2(): Promise<void> {
  const common = [...inEngine2('build', 'limits.ts'), 'schema/text.ts', 'schema/bytes.ts'];
  const parts = [
    ['images', 'buildImages', inEngine2('guest', 'vm')],
    [
      'runner',
      'buildRunner',
      [...inEngine2('guest/host.ts', 'metered', 'solve', 'test', 'vm', 'runner.ts'), 'schema/slots.ts'],
    ],
    ['checker', 'buildChecker', inEngine2('check', 'metered', 'solve/imports.ts', 'test/paths.ts')],
  ] as const;
  for (const [name, step, inputs] of parts) {
    await whenStale(name, [...common, ...inputs], async () => {
      const built = await (await import('../../sandbox/engine2/build/engine.ts'))[step]();
      for (const [file, contents] of Object.entries(built)) save(`engine2/${file}`, contents);
    });
  }
}

/** Writes each engine's folder in dist/, and a hash of them all that names the loaded isolates. */
export async function buildEngines(): Promise<void> {
  await whenStale('engine1', ['sandbox/engine1'], copyEngine1);
  await buildEngine2();
  const hash = createHash('sha256');
  for (const path of ENGINE_FILES) hash.update(readFileSync(join(DIST, path)));
  save('engines.txt', hash.digest('hex').slice(0, 16));
}
