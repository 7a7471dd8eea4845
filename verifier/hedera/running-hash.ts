import { sha384 } from '@noble/hashes/sha2.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { fromHex } from '../../schema/bytes.ts';

export interface HashedMessage {
  topic: string;
  payer: string;
  /** The consensus time, as SECONDS.NANOS. */
  time: string;
  sequence: number;
  bytes: Uint8Array;
}

export const RUNNING_HASH_VERSION = 3;
export const FIRST_RUNNING_HASH: Uint8Array = new Uint8Array(48);

// A node writes the fields through Java's ObjectOutputStream, so that stream's framing is hashed with them.
const BEFORE_PREVIOUS_HASH = fromHex('aced0005757200025b42acf317f8060854e0020000787000000030');
const BEFORE_NUMBERS = fromHex('774c');
const BEFORE_MESSAGE_HASH = fromHex('7571007e000000000030');

const bigEndian = (value: string | number, bytes = 8): Uint8Array =>
  fromHex(
    BigInt.asUintN(bytes * 8, BigInt(value))
      .toString(16)
      .padStart(bytes * 2, '0'),
  );

/** A topic's running hash once it has taken this message. */
export function runningHash(previous: Uint8Array, { topic, payer, time, sequence, bytes }: HashedMessage): Uint8Array {
  const [seconds = '', nanos = ''] = time.split('.');
  const longs = [RUNNING_HASH_VERSION, ...payer.split('.'), ...topic.split('.'), seconds];
  return sha384(
    concatBytes(
      BEFORE_PREVIOUS_HASH,
      previous,
      BEFORE_NUMBERS,
      ...longs.map((value) => bigEndian(value)),
      bigEndian(nanos, 4),
      bigEndian(sequence),
      BEFORE_MESSAGE_HASH,
      sha384(bytes),
    ),
  );
}
