export const PAGE_BYTES = 65_536;

/** The C stack fills the first megabyte and grows down, so overflowing it traps. Static data and the heap follow. */
export const STACK_TOP = 1_048_576;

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
