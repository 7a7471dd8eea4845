import { readFileSync } from 'node:fs';
import { buildImage, buildLibrary, patchBetween } from './image.ts';
import { linkPython, withoutData } from './link.ts';

const fromPyodide = (name: string): Uint8Array => readFileSync(new URL(import.meta.resolve(`pyodide/${name}`)));

export function buildPython(): Record<string, Uint8Array> {
  // It has the static data that an image starts from.
  const bootWasm = linkPython(fromPyodide('pyodide.asm.wasm'));
  const library = buildLibrary(bootWasm, fromPyodide('python_stdlib.zip'));
  const base = readFileSync(new URL('../../../engine2/python.bin', import.meta.url));
  return {
    'python.wasm': withoutData(bootWasm),
    'library.bin': library,
    'python.bin': base,
    'python-patch.bin': patchBetween(base, buildImage(bootWasm, library)),
  };
}
