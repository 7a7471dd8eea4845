import { hmac } from '@noble/hashes/hmac.js';
import { md5, sha1 } from '@noble/hashes/legacy.js';
import { sha224, sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { bytesToHex, type CHash } from '@noble/hashes/utils.js';
import type { HASHES } from '../guest/host.ts';
import type { Machine } from '../vm/machine.ts';

type Name = (typeof HASHES)[number];

const ALGORITHMS: Record<Name, CHash> = { md5, sha1, sha224, sha256, sha384, sha512 };

/** What a hash costs the host to start, and for each character of base64. */
const START_FUEL = 1000;
const FUEL_A_CHARACTER = 4;

const decode = (base64: string): Uint8Array => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));

/** Answers the prelude's `node:crypto`, in hex. */
export function hash(machine: Machine, asked: string): string {
  machine.charge(START_FUEL + asked.length * FUEL_A_CHARACTER);
  const [name, parts, key]: [Name, string[], string | null] = JSON.parse(asked);
  const state = key === null ? ALGORITHMS[name].create() : hmac.create(ALGORITHMS[name], decode(key));
  for (const part of parts) state.update(decode(part));
  return bytesToHex(state.digest());
}
