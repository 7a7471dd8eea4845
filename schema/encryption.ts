// Sealed values are age files. A listed Ed25519 key receives one as its X25519 counterpart.
import { ed25519 } from '@noble/curves/ed25519.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { bech32 } from '@scure/base';
import { Decrypter, Encrypter } from 'age-encryption';
import type { z } from 'zod';
import { type Bytes, fromHex, utf8 } from './bytes.ts';
import { canonical } from './canonical.ts';
import { PART_BYTES, type SealedPart } from './sealed.ts';

/** A harness can steer how long its replies are, so sizes are powers of two and tell it little. */
const SMALLEST_PADDED = 64 * 1024;

/** Through the runtime's own coder, which is many times quicker than a library's on a megabyte. */
function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  return new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
}

export const recipientOfKey = (pub: string): string =>
  bech32.encodeFromBytes('age', ed25519.utils.toMontgomery(fromHex(pub)));

export const identityOfSeed = (seed: string): string =>
  bech32.encodeFromBytes('AGE-SECRET-KEY-', ed25519.utils.toMontgomerySecret(fromHex(seed))).toUpperCase();

function encrypt(recipient: string, plain: Uint8Array): Promise<Uint8Array> {
  const encrypter = new Encrypter();
  encrypter.addRecipient(recipient);
  return encrypter.encrypt(plain);
}

function decrypt(identity: string, file: Uint8Array): Promise<Uint8Array> {
  const decrypter = new Decrypter();
  decrypter.addIdentity(identity);
  return decrypter.decrypt(file);
}

/** An error could quote the plaintext, so a value that cannot be read is only absent. */
async function parsed<T>(schema: z.ZodType<T>, read: () => Promise<Uint8Array>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(await read())));
  } catch {
    return undefined;
  }
}

/** For a short value of a fixed length, which needs no padding. */
export const wrap = async (recipient: string, value: unknown): Promise<string> =>
  toBase64(await encrypt(recipient, utf8(canonical(value))));

export const unwrap = <T>(identity: string, wrapped: string, schema: z.ZodType<T>): Promise<T | undefined> =>
  parsed(schema, () => decrypt(identity, fromBase64(wrapped)));

async function through(stream: CompressionStream | DecompressionStream, bytes: Bytes): Promise<Bytes> {
  return new Uint8Array(await new Response(new Blob([bytes]).stream().pipeThrough(stream)).arrayBuffer());
}

/** The length of the value's gzipped canonical JSON as four big-endian bytes, then those bytes. */
export async function compress(value: unknown): Promise<Uint8Array> {
  const zipped = await through(new CompressionStream('gzip'), utf8(canonical(value)));
  const length = new Uint8Array(4);
  new DataView(length.buffer).setUint32(0, zipped.length);
  return concatBytes(length, zipped);
}

export const paddedSize = (bytes: number): number => Math.max(SMALLEST_PADDED, 2 ** Math.ceil(Math.log2(bytes)));

/** Pads with zeros to `size`, encrypts, and cuts the file into objects. */
export async function encryptParts(recipient: string, compressed: Uint8Array, size: number): Promise<SealedPart[]> {
  const padded = new Uint8Array(size);
  padded.set(compressed);
  const file = await encrypt(recipient, padded);
  return Array.from({ length: Math.ceil(file.length / PART_BYTES) }, (_, i) => ({
    protocol: 'petri/sealed/1',
    data: toBase64(file.subarray(i * PART_BYTES, (i + 1) * PART_BYTES)),
  }));
}

export function decryptParts<T>(
  identity: string,
  parts: readonly SealedPart[],
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  return parsed(schema, async () => {
    const padded = await decrypt(identity, concatBytes(...parts.map(({ data }) => fromBase64(data))));
    const length = new DataView(padded.buffer, padded.byteOffset).getUint32(0);
    return through(new DecompressionStream('gzip'), new Uint8Array(padded.subarray(4, 4 + length)));
  });
}
