import { ENGINE_LIMITS } from '../limits.ts';

export const PAGE_BYTES = 65_536;

/** The C stack fills the first megabyte and grows down, so overflowing it traps. Static data and the heap follow. */
export const STACK_TOP = 1_048_576;

export const MAX_PAGES: number = (STACK_TOP + ENGINE_LIMITS.memoryBytes) / PAGE_BYTES;

/** A VM at rest. */
export interface Image {
  /** Everything above the stack, in whole pages. */
  memory: Uint8Array;
  /** The handle of the object that the prelude exports. */
  guest: number;
  /** What it cost to get from a built image to this one. Every run that starts here is charged for it. */
  fuel: number;
  /** The virtual clock. */
  now: number;
}

const HEADER_BYTES = 8;

export function encodeImage({ memory, guest }: Image): Uint8Array {
  const bytes = new Uint8Array(HEADER_BYTES + memory.length);
  new DataView(bytes.buffer).setUint32(0, guest, true);
  bytes.set(memory, HEADER_BYTES);
  return bytes;
}

export function decodeImage(bytes: Uint8Array): Image {
  const guest = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return { memory: bytes.subarray(HEADER_BYTES), guest, fuel: 0, now: 0 };
}

/** The two images that tests start from. Jest has its own, so that other runs do not copy it. */
export interface TestImages {
  plain: Image;
  jest: Image;
}

export function encodeTestImages({ plain, jest }: TestImages): Uint8Array {
  const first = encodeImage(plain);
  const second = encodeImage(jest);
  const bytes = new Uint8Array(HEADER_BYTES + first.length + second.length);
  new DataView(bytes.buffer).setUint32(0, HEADER_BYTES + first.length, true);
  bytes.set(first, HEADER_BYTES);
  bytes.set(second, HEADER_BYTES + first.length);
  return bytes;
}

export function decodeTestImages(bytes: Uint8Array): TestImages {
  const split = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return { plain: decodeImage(bytes.subarray(HEADER_BYTES, split)), jest: decodeImage(bytes.subarray(split)) };
}
