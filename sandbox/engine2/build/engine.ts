import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DIST, whenStale } from '../../../scripts/build/stale.ts';
import { ASSETS, type AssetName } from '../../assets.ts';
import { bundle } from './bundle.ts';
import { buildImage } from './image.ts';
import { meteredLibraries } from './libraries.ts';
import { meterWasm } from './meter-wasm.ts';

const pathOf = (name: AssetName | 'build.txt'): string => join(DIST, 'engine', name);

/** A reader never sees half a file. */
function save(name: AssetName | 'build.txt', contents: string | Uint8Array): void {
  const draft = `${pathOf(name)}.${process.pid}`;
  writeFileSync(draft, contents);
  renameSync(draft, pathOf(name));
}

async function buildImages(): Promise<void> {
  const wasm = meterWasm(readFileSync(new URL(import.meta.resolve('quickjs-wasi/quickjs.wasm'))));
  const module = new WebAssembly.Module(new Uint8Array(wasm));
  save('quickjs.wasm', wasm);
  save('test.bin', await buildImage(module, 'test'));
  save('harness.bin', await buildImage(module, 'harness'));
}

async function buildRunner(): Promise<void> {
  save('runner.txt', await bundle({ entryPoints: ['sandbox/engine2/runner.ts'], plugins: [meteredLibraries()] }));
}

async function buildChecker(): Promise<void> {
  const { libraryDeclarations } = await import('./declarations.ts');
  const define = { LIBRARY_DECLARATIONS: JSON.stringify(libraryDeclarations()) };
  save(
    'checker.txt',
    await bundle({ entryPoints: ['sandbox/engine2/check/checker.ts'], plugins: [meteredLibraries()], define }),
  );
}

/** Writes dist/engine/. The checker takes longest to build and depends on the least, so it has a stamp of its own. */
export async function buildEngine(): Promise<void> {
  mkdirSync(join(DIST, 'engine'), { recursive: true });
  const checkerInputs = [
    'sandbox/engine2/check',
    'sandbox/engine2/limits.ts',
    'sandbox/engine2/metered',
    'schema/text.ts',
    'schema/bytes.ts',
  ];
  await Promise.all([buildImages(), buildRunner(), whenStale('checker', checkerInputs, buildChecker)]);
  const hash = createHash('sha256');
  for (const name of ASSETS) hash.update(readFileSync(pathOf(name)));
  save('build.txt', hash.digest('hex').slice(0, 16));
}
