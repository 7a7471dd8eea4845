// Each step gives the files that it has built, by their names in dist/engine2/.
import { readFileSync } from 'node:fs';
import { ENGINE_LIMITS } from '../limits.ts';
import { bundle } from './bundle.ts';
import { buildImage } from './image.ts';
import { meteredLibraries } from './libraries.ts';
import { meterWasm } from './meter-wasm.ts';

export type Built = Record<string, string | Uint8Array>;

export async function buildImages(): Promise<Built> {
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

export async function buildRunner(): Promise<Built> {
  return { 'runner.txt': await bundle({ entryPoints: ['sandbox/engine2/runner.ts'], plugins: [meteredLibraries()] }) };
}

export async function buildChecker(): Promise<Built> {
  const { libraryDeclarations } = await import('./declarations.ts');
  const define = { LIBRARY_DECLARATIONS: JSON.stringify(libraryDeclarations()) };
  const entryPoints = ['sandbox/engine2/check/checker.ts'];
  return { 'checker.txt': await bundle({ entryPoints, plugins: [meteredLibraries()], define }) };
}
