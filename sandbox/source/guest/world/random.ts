import { send } from '../host.ts';

let seeded = false;
let a = 0;
let b = 0;
let c = 0;
let counter = 0;

/** One step of the sfc32 generator. */
function next(): number {
  const result = (a + b + counter) | 0;
  counter = (counter + 1) | 0;
  a = b ^ (b >>> 9);
  b = (c + (c << 3)) | 0;
  c = (((c << 21) | (c >>> 11)) + result) | 0;
  return result;
}

/** The seed is fetched at the first draw, which is how the host knows that a run cannot be shared. */
export function random(): number {
  if (!seeded) {
    const hex = send('seed') ?? '';
    [a = 0, b = 0, c = 0, counter = 0] = [0, 8, 16, 24].map((at) => Number.parseInt(hex.slice(at, at + 8), 16) | 0);
    seeded = true;
  }
  return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}
