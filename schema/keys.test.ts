import { createHash } from 'node:crypto';
import { Point } from '@noble/ed25519';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSoundKey, signerFromSeed, verifySignature } from './keys.ts';

const { n: ORDER, p: FIELD } = Point.CURVE();
const ORDER_8 = Point.fromHex('26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05');
const TORSION = [...Array(8).keys()].map((k) =>
  Array.from({ length: k }).reduce((point) => point.add(ORDER_8), Point.ZERO),
);

const toNumber = (hex) => BigInt(`0x${Buffer.from(hex, 'hex').reverse().toString('hex')}`);
const toHex = (number) => Buffer.from(number.toString(16).padStart(64, '0'), 'hex').reverse().toString('hex');

/** Ed25519 by hand, so that the key and the nonce can be chosen. */
function signWith(secret, pub, nonce, text) {
  const r = (nonce === 0n ? Point.ZERO : Point.BASE.multiply(nonce)).toHex();
  const k =
    toNumber(
      createHash('sha512')
        .update(Buffer.from(r + pub, 'hex'))
        .update(text)
        .digest('hex'),
    ) % ORDER;
  return { k, sig: r + toHex((nonce + k * secret) % ORDER) };
}

const SECRET = 123456789n;
const PUB = Point.BASE.multiply(SECRET).toHex();

test('a signature holds for its own text and key, and for no other', async () => {
  const seed = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString('hex'));
  const holds = async (secret, text) => {
    const signer = await signerFromSeed(secret);
    const sig = await signer.sign(text);
    expect(await verifySignature(signer.pub, text, sig)).toBe(true);
    expect(await verifySignature(signer.pub, `${text}.`, sig)).toBe(false);
    expect(await verifySignature(PUB, text, sig)).toBe(false);
  };
  await fc.assert(fc.asyncProperty(seed, fc.string(), holds), { numRuns: 20 });
});

test('no point of small order is a key', () => {
  expect(new Set(TORSION.map((point) => point.toHex())).size).toBe(8);
  expect(TORSION.filter((point) => isSoundKey(point.toHex()))).toEqual([]);
});

test('one secret cannot vote through a key shifted by a torsion point', async () => {
  for (const point of TORSION.slice(1)) {
    const shifted = Point.fromHex(PUB).add(point).toHex();
    let nonce = 1n;
    // Such a signature passes the plain equation when k is a multiple of 8.
    while (signWith(SECRET, shifted, nonce, 'vote').k % 8n !== 0n) nonce++;
    expect(await verifySignature(shifted, 'vote', signWith(SECRET, shifted, nonce, 'vote').sig)).toBe(false);
  }
});

test('a key that is not canonical, or not on the curve, is refused', () => {
  expect([toHex(FIELD + 3n), toHex(2n), PUB].map(isSoundKey)).toEqual([false, false, true]);
});

test('a signature whose R has small order, or whose S is not reduced, is refused', async () => {
  const { sig } = signWith(SECRET, PUB, 5n, 'vote');
  expect(await verifySignature(PUB, 'vote', sig)).toBe(true);
  expect(await verifySignature(PUB, 'vote', signWith(SECRET, PUB, 0n, 'vote').sig)).toBe(false);
  expect(await verifySignature(PUB, 'vote', sig.slice(0, 64) + toHex(toNumber(sig.slice(64)) + ORDER))).toBe(false);
});
