import { readFileSync } from 'node:fs';
import { ENGINE_LIMITS } from '../limits.ts';
import { buildPython } from '../python/build/steps.ts';
import { bundle } from './bundle.ts';
import { libraryDeclarations } from './declarations.ts';
import { buildImage } from './image.ts';
import { meteredLibraries } from './libraries.ts';
import { meterWasm } from './meter-wasm.ts';
import { withFixedUnicode } from './unicode.ts';

/** Files, by their names in an engine's folder. */
export type Built = Record<string, string | Uint8Array>;

async function buildImages(): Promise<Built> {
  const quickJs = readFileSync(new URL(import.meta.resolve('quickjs-wasi/quickjs.wasm')));
  const wasm = meterWasm(quickJs, ENGINE_LIMITS.memoryBytes);
  const module = new WebAssembly.Module(new Uint8Array(wasm));
  return {
    'quickjs.wasm': wasm,
    'jest.wasm': meterWasm(quickJs, ENGINE_LIMITS.jestMemoryBytes),
    'test.bin': await buildImage(module, 'test'),
    'jest.bin': await buildImage(module, 'jest'),
    'harness.bin': await buildImage(module, 'harness'),
  };
}

async function buildScript(entry: string, define?: Record<string, string>): Promise<string> {
  return withFixedUnicode(
    await bundle({ entryPoints: [`sandbox/source/${entry}`], plugins: [meteredLibraries()], define }),
  );
}

/** The files that an engine's isolates load. */
export const buildIsolates = async (): Promise<Built> => ({
  ...(await buildImages()),
  ...buildPython(),
  'runner.txt': await buildScript('runner.ts'),
  'python.txt': await buildScript('python/runner.ts'),
  'checker.txt': await buildScript('check/checker.ts', { LIBRARY_DECLARATIONS: JSON.stringify(libraryDeclarations()) }),
});
