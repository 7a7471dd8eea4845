import { createPublicKey, generateKeyPairSync, verify } from 'node:crypto';
import type { proto } from '@hiero-ledger/proto';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { keccak_256 } from '@noble/hashes/sha3.js';
import { toHex } from '../../schema/bytes.ts';

export interface LocalOperator {
  account: string;
  /** DER in hex, as Hedera's portal shows it. */
  key: string;
  signed(body: Uint8Array, pair: proto.ISignaturePair): boolean;
}

const account = '0.0.1001';

/** A new key for the one account that can pay. Its signatures are checked without the SDK that makes them. */
export function newOperator(type: 'ED25519' | 'ECDSA'): LocalOperator {
  if (type === 'ED25519') {
    const { privateKey } = generateKeyPairSync('ed25519');
    return {
      account,
      key: toHex(privateKey.export({ format: 'der', type: 'pkcs8' })),
      signed: (body, { ed25519 }) => ed25519?.length === 64 && verify(null, body, createPublicKey(privateKey), ed25519),
    };
  }
  const { secretKey, publicKey } = secp256k1.keygen();
  return {
    account,
    key: `3030020100300706052b8104000a04220420${toHex(secretKey)}`,
    signed: (body, { ECDSASecp256k1: signature }) =>
      signature?.length === 64 && secp256k1.verify(signature, keccak_256(body), publicKey, { prehash: false }),
  };
}
