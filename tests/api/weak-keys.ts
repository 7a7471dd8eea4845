import { createHash } from 'node:crypto';
import { Point } from '@noble/ed25519';

const ORDER = Point.CURVE().n;
const ORDER_8 = Point.fromHex('26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05');

const scalarHex = (scalar) => Buffer.from(scalar.toString(16).padStart(64, '0'), 'hex').reverse().toString('hex');

/** Signs for `secret × B + torsion`. It tries nonces until the torsion drops out, so a plain verifier accepts it. */
function signerFor(secret, torsion) {
  const pub = (secret === 0n ? torsion : Point.BASE.multiply(secret).add(torsion)).toHex();
  function sign(text) {
    for (let nonce = 2n; ; nonce++) {
      const r = Point.BASE.multiply(nonce).toHex();
      const hash = createHash('sha512')
        .update(r + pub, 'hex')
        .update(text)
        .digest();
      const challenge = BigInt(`0x${hash.reverse().toString('hex')}`) % ORDER;
      if (challenge % 8n === 0n) return r + scalarHex((nonce + challenge * secret) % ORDER);
    }
  }
  return { pub, sign };
}

/** It needs no secret at all. */
export const IDENTITY_KEY = signerFor(0n, Point.ZERO);

/** Three more public keys for one secret, shifted by points of order 8, 4 and 2. */
export const shiftedSigners = () =>
  [ORDER_8, ORDER_8.double(), ORDER_8.double().double()].map((torsion) => signerFor(123_456_789n, torsion));
