// A topic's running hash, written apart from the verifier's so that a fault in one is not hidden by the other.
// A node serialises the fields with Java's ObjectOutputStream and hashes that stream. This writes the same stream.
import { createHash } from 'node:crypto';

export const HASH_VERSION = 3;
export const NO_HASH: Uint8Array = new Uint8Array(48);

export interface Posted {
  topic: string;
  payer: string;
  /** SECONDS.NANOS */
  time: string;
  sequence: number;
  bytes: Uint8Array;
}

// The names and values are those of java.io.ObjectStreamConstants.
const STREAM_MAGIC = 0xaced;
const STREAM_VERSION = 5;
const TC_NULL = 0x70;
const TC_REFERENCE = 0x71;
const TC_CLASSDESC = 0x72;
const TC_ARRAY = 0x75;
const TC_BLOCKDATA = 0x77;
const TC_ENDBLOCKDATA = 0x78;
const SC_SERIALIZABLE = 2;
const BASE_WIRE_HANDLE = 0x7e0000;
const BYTE_ARRAY_UID = -5984413125824719648n;

function long(value: bigint | number | string): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(BigInt(value));
  return bytes;
}

const int = (value: number): Buffer => long(value).subarray(4);
const short = (value: number): Buffer => long(value).subarray(6);
const sha384 = (bytes: Uint8Array): Buffer => createHash('sha384').update(bytes).digest();

/** The first array in a stream describes its class, and a later one refers back to that. */
const DESCRIBED = Buffer.of(
  TC_CLASSDESC,
  ...short(2),
  ...Buffer.from('[B'),
  ...long(BYTE_ARRAY_UID),
  SC_SERIALIZABLE,
  ...short(0),
  TC_ENDBLOCKDATA,
  TC_NULL,
);
const REFERRED_TO = Buffer.of(TC_REFERENCE, ...int(BASE_WIRE_HANDLE));

const byteArray = (type: Buffer, bytes: Uint8Array): Buffer =>
  Buffer.of(TC_ARRAY, ...type, ...int(bytes.length), ...bytes);

export function nextHash(previous: Uint8Array, { topic, payer, time, sequence, bytes }: Posted): Uint8Array {
  const [seconds = 0, nanos = 0] = time.split('.').map(Number);
  const primitives = Buffer.concat([
    long(HASH_VERSION),
    ...payer.split('.').map(long),
    ...topic.split('.').map(long),
    long(seconds),
    int(nanos),
    long(sequence),
  ]);
  return sha384(
    Buffer.concat([
      short(STREAM_MAGIC),
      short(STREAM_VERSION),
      byteArray(DESCRIBED, previous),
      Buffer.of(TC_BLOCKDATA, primitives.length),
      primitives,
      byteArray(REFERRED_TO, sha384(bytes)),
    ]),
  );
}
