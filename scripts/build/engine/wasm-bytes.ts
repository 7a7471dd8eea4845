export const OP = {
  unreachable: 0x00,
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  globalGet: 0x23,
  globalSet: 0x24,
  memorySize: 0x3f,
  memoryGrow: 0x40,
  const: 0x41,
  lessSigned: 0x48,
  greaterUnsigned: 0x4b,
  add: 0x6a,
  sub: 0x6b,
  or: 0x72,
  shiftLeft: 0x74,
  shiftRight: 0x76,
  memoryCopy: 0xfc0a,
  memoryFill: 0xfc0b,
} as const;

export const SECTION = { memory: 5, global: 6, export: 7, code: 10 } as const;
export const I32 = 0x7f;
export const NO_RESULT = 0x40;

/** LEB128 of a number that is not negative. A signed one needs room for a clear sign bit. */
export function leb(value: number, signed = false): number[] {
  return value < (signed ? 0x40 : 0x80) ? [value] : [(value & 0x7f) | 0x80, ...leb(value >>> 7, signed)];
}

export function readLeb(bytes: Uint8Array, start: number): { value: number; end: number } {
  let value = 0;
  for (let at = start; ; at++) {
    const byte = bytes[at] ?? 0;
    value += (byte & 0x7f) * 128 ** (at - start);
    if (byte < 0x80) return { value, end: at + 1 };
  }
}

export const sized = (bytes: Uint8Array): Uint8Array => Buffer.concat([Buffer.from(leb(bytes.length)), bytes]);

/** A section's vector with more items at its end. */
export function appended(vector: Uint8Array, items: number[][]): Uint8Array {
  const { value, end } = readLeb(vector, 0);
  return Buffer.concat([Buffer.from(leb(value + items.length)), vector.subarray(end), Buffer.from(items.flat())]);
}

export function mapSections(wasm: Uint8Array, change: (id: number, payload: Uint8Array) => Uint8Array): Uint8Array {
  const parts = [wasm.subarray(0, 8)];
  for (let at = 8; at < wasm.length; ) {
    const { value, end } = readLeb(wasm, at + 1);
    parts.push(wasm.subarray(at, at + 1), sized(change(wasm[at] ?? 0, wasm.subarray(end, end + value))));
    at = end + value;
  }
  return Buffer.concat(parts);
}
