import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIBRARY_PATH } from '../vm/disk.ts';
import { SLOT, SLOTS, STACK_TOP } from '../vm/layout.ts';
import type { PythonMachine } from '../vm/machine.ts';
import { boot } from './boot.ts';

const GUEST = join(import.meta.dirname, '..', 'guest');

/** A checkout may have either kind of line end, and the image must be the same. */
const source = (path: string): string => readFileSync(path, 'utf8').replaceAll('\r\n', '\n');

/** Pyodide's standard library, compiled to bytecode. */
export function buildLibrary(bootWasm: Uint8Array, sources: Uint8Array): Uint8Array {
  const { run, signals } = boot(bootWasm, [[LIBRARY_PATH, sources]]);
  run(source(join(import.meta.dirname, 'library.py')));
  return Buffer.concat(signals);
}

/** With no free space inside the heap, what a run allocates lies together at its end, on few cards. */
function fillHoles({ memory, wasm }: PythonMachine): void {
  const heapEnd = (): number => memory.word(wasm.emscripten_get_sbrk_ptr());
  for (const end = heapEnd(); heapEnd() === end; ) wasm.malloc(1);
}

/** The memory that every run starts from: CPython with the guest and the common modules loaded. */
export function buildImage(bootWasm: Uint8Array, library: Uint8Array): Uint8Array {
  const guest = readdirSync(GUEST, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.py'))
    .map((path) => path.replaceAll('\\', '/'))
    .sort()
    .map((path): [string, Uint8Array] => [`/guest/${path}`, Buffer.from(source(join(GUEST, path)))]);
  const { machine, run, fromSys } = boot(bootWasm, [[LIBRARY_PATH, library], ...guest]);
  run(source(join(GUEST, 'image.py')));
  const { memory, wasm } = machine;
  const entries = { start: fromSys('petri_start'), serve: fromSys('petri_serve') };
  fillHoles(machine);
  const image = Buffer.from(memory.read(0, memory.word(wasm.emscripten_get_sbrk_ptr())));
  image.fill(0, SLOTS, STACK_TOP);
  image.writeUInt32LE(entries.start, SLOT.start);
  image.writeUInt32LE(entries.serve, SLOT.serve);
  return image;
}

/** Smaller blocks would make a smaller patch, and more stretches for each run's reset to copy. */
const BLOCK_BYTES = 256;

/** The patch that `patchedImage` reads. */
export function patchBetween(base: Uint8Array, image: Uint8Array): Uint8Array {
  const words = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
  const differs = (at: number): boolean =>
    at < image.length &&
    Buffer.compare(base.subarray(at, at + BLOCK_BYTES), image.subarray(at, at + BLOCK_BYTES)) !== 0;
  const parts = [words(image.length)];
  for (let end = 0; end < image.length; end += BLOCK_BYTES) {
    const start = end;
    while (differs(end)) end += BLOCK_BYTES;
    const bytes = image.subarray(start, end);
    if (bytes.length > 0) parts.push(words(start, bytes.length), bytes);
  }
  return Buffer.concat(parts);
}
