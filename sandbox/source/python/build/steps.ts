import { readFileSync } from 'node:fs';
import { buildImage, buildLibrary } from './image.ts';
import { linkPython, withoutData } from './link.ts';

const fromPyodide = (name: string): Uint8Array => readFileSync(new URL(import.meta.resolve(`pyodide/${name}`)));

export function buildPython(): Record<string, Uint8Array> {
  // It has the static data that an image starts from.
  const bootWasm = linkPython(fromPyodide('pyodide.asm.wasm'));
  const library = buildLibrary(bootWasm, fromPyodide('python_stdlib.zip'));
  return { 'python.wasm': withoutData(bootWasm), 'library.bin': library, 'python.bin': buildImage(bootWasm, library) };
}
