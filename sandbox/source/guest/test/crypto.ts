// The hashes of `node:crypto`, which the host computes, and its random values, which come from the run's seed.
import { HASHES, send } from '../host.ts';
import { Buffer, bufferFrom } from '../world/buffer.ts';
import { bytesOf } from '../world/kinds.ts';
import { random } from '../world/random.ts';
import { lacking, unsupported } from './unsupported.ts';

function base64Of(data: unknown, encoding?: unknown): string {
  if (typeof data === 'string') return bufferFrom(data, encoding).toString('base64');
  if (!ArrayBuffer.isView(data)) throw new TypeError('The data must be a string, a Buffer or a typed array.');
  return bufferFrom(bytesOf(data)).toString('base64');
}

/** A hash, or with a key an HMAC. */
export class Hash {
  readonly #algorithm: string;
  readonly #key: string | undefined;
  #parts: string[] | undefined = [];

  constructor(algorithm: unknown, key?: unknown) {
    this.#algorithm = String(algorithm).toLowerCase().replace(/^sha-/, 'sha');
    this.#key = key === undefined ? undefined : base64Of(key);
    if (!HASHES.some((name) => name === this.#algorithm)) unsupported(`the hash ${this.#algorithm}`);
  }

  #open(): string[] {
    if (!this.#parts) throw new Error('Digest already called');
    return this.#parts;
  }

  update(data: unknown, encoding?: unknown): this {
    this.#open().push(base64Of(data, encoding));
    return this;
  }

  digest(encoding?: unknown): Buffer | string {
    const asked = JSON.stringify([this.#algorithm, this.#open(), this.#key]);
    this.#parts = undefined;
    const hex = send('hash', asked);
    if (encoding === 'hex') return String(hex);
    return encoding === undefined || encoding === 'buffer'
      ? bufferFrom(hex, 'hex')
      : bufferFrom(hex, 'hex').toString(encoding);
  }
}

function randomBytes(size: number): Buffer {
  const bytes = new Buffer(size);
  for (let i = 0; i < size; i++) bytes[i] = random() * 256;
  return bytes;
}

export const nodeCrypto = {
  ...lacking('node:crypto', [
    'createCipheriv',
    'createDecipheriv',
    'createSign',
    'pbkdf2Sync',
    'scryptSync',
    'subtle',
    'webcrypto',
  ]),
  createHash: (algorithm: unknown): Hash => new Hash(algorithm),
  createHmac: (algorithm: unknown, key: unknown): Hash => new Hash(algorithm, key),
  hash: (algorithm: unknown, data: unknown, encoding = 'hex'): unknown =>
    new Hash(algorithm).update(data).digest(encoding),
  getHashes: (): string[] => [...HASHES],
  randomBytes,
  randomInt(first: number, second?: number): number {
    const [least = 0, limit = 0] = second === undefined ? [0, first] : [first, second];
    if (!(limit > least)) throw new RangeError('The maximum must be greater than the minimum.');
    return least + Math.floor(random() * (limit - least));
  },
  randomUUID: (): string =>
    'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (it) =>
      Math.floor(it === 'x' ? random() * 16 : 8 + random() * 4).toString(16),
    ),
};
