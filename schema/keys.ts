import { Point } from '@noble/ed25519';
import { LRUCache } from 'lru-cache';
import { fromHex, toHex, utf8 } from './bytes.ts';

/**
 * An Ed25519 key that signs entries.
 * @example const signature: string = await signer.sign('Any text.');
 */
export interface Signer {
  readonly pub: string;
  sign(text: string): Promise<string>;
  /** Opening sealed tasks takes the secret itself. A signer that cannot give it can do everything else. */
  seed?(): string;
}

const ED25519 = { name: 'Ed25519' };
const PKCS8_PREFIX = '302e020100300506032b657004220420';
const { p: FIELD, n: ORDER } = Point.CURVE();
const ORDER_8_Y = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
const SMALL_ORDER_Y = new Set([0n, 1n, FIELD - 1n, ORDER_8_Y, FIELD - ORDER_8_Y]);
const CACHED_KEYS = 4096;

const littleEndian = (hex: string): bigint => BigInt(`0x${toHex(fromHex(hex).reverse())}`);

/**
 * A new secret for `signerFromSeed`.
 * @example const seed: string = randomSeed();
 */
export const randomSeed = (): string => toHex(crypto.getRandomValues(new Uint8Array(32)));

/**
 * `seed` is the 32-byte secret, in hex.
 * @example const { pub } = await signerFromSeed(randomSeed());
 */
export async function signerFromSeed(seed: string): Promise<Signer> {
  const key = await crypto.subtle.importKey('pkcs8', fromHex(PKCS8_PREFIX + seed), ED25519, true, ['sign']);
  const jwk = await crypto.subtle.exportKey('jwk', key);
  const encoded = ('x' in jwk ? (jwk.x ?? '') : '').replaceAll('-', '+').replaceAll('_', '/');
  return {
    pub: toHex(Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0))),
    seed: () => seed,
    sign: async (text) => toHex(new Uint8Array(await crypto.subtle.sign(ED25519, key, utf8(text)))),
  };
}

/**
 * One key is one vote. A key of small order needs no secret, and adding a torsion point gives one secret eight keys,
 * so only canonical points of the prime-order group are keys.
 */
export function isSoundKey(pub: string): boolean {
  try {
    const point = Point.fromHex(pub);
    return point.toHex() === pub && !point.isSmallOrder() && point.isTorsionFree();
  } catch {
    return false;
  }
}

const imported = new LRUCache<string, { key: CryptoKey | undefined }>({ max: CACHED_KEYS });

async function importKey(pub: string): Promise<CryptoKey | undefined> {
  const known = imported.get(pub);
  if (known) return known.key;
  const key = isSoundKey(pub)
    ? await crypto.subtle.importKey('raw', fromHex(pub), ED25519, false, ['verify'])
    : undefined;
  imported.set(pub, { key });
  return key;
}

/** Runtimes disagree about odd signatures, so those are refused before WebCrypto is asked. */
export async function verifySignature(pub: string, text: string, sig: string): Promise<boolean> {
  const y = littleEndian(sig.slice(0, 64)) & (2n ** 255n - 1n);
  if (y >= FIELD || SMALL_ORDER_Y.has(y) || littleEndian(sig.slice(64)) >= ORDER) return false;
  const key = await importKey(pub);
  return key !== undefined && crypto.subtle.verify(ED25519, key, fromHex(sig), utf8(text));
}
