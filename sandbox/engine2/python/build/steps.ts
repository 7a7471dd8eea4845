import { readFileSync } from 'node:fs';
import { bundle } from '../../build/bundle.ts';
import { buildLibrary } from './image.ts';
import { linkPython, withoutData } from './link.ts';

export { buildImage } from './image.ts';

const fromPyodide = (name: string): Uint8Array => readFileSync(new URL(import.meta.resolve(`pyodide/${name}`)));

/** The slow part, which depends on none of the guest's code. `bootWasm` has the static data that an image starts from. */
export function buildInterpreter(): { bootWasm: Uint8Array; wasm: Uint8Array; library: Uint8Array } {
  const bootWasm = linkPython(fromPyodide('pyodide.asm.wasm'));
  return { bootWasm, wasm: withoutData(bootWasm), library: buildLibrary(bootWasm, fromPyodide('python_stdlib.zip')) };
}

export const buildRunner = (): Promise<string> => bundle({ entryPoints: ['sandbox/engine2/python/runner.ts'] });
