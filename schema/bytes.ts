import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, concatBytes, hexToBytes } from '@noble/hashes/utils.js';

const encoder = new TextEncoder();

export type Bytes = Uint8Array<ArrayBuffer>;

export const utf8 = (text: string): Bytes => encoder.encode(text);
export const byteLength = (text: string): number => utf8(text).length;
export const toHex = (bytes: Uint8Array): string => bytesToHex(bytes);
export const fromHex = (hex: string): Bytes => new Uint8Array(hexToBytes(hex));

/** SHA-256 of the parts joined, as hex. Text is taken as UTF-8. */
export function sha256Hex(...parts: (string | Uint8Array)[]): string {
  return toHex(sha256(concatBytes(...parts.map((part) => (typeof part === 'string' ? utf8(part) : part)))));
}

/** Orders text by its UTF-8 bytes, which is not the order of `<` past U+FFFF. */
export function compareUtf8(a: string, b: string): number {
  const left = utf8(a);
  const right = utf8(b);
  const at = left.findIndex((byte, i) => byte !== right[i]);
  return at < 0 ? left.length - right.length : (left[at] ?? 0) - (right[at] ?? -1);
}
