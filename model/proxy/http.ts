// The command's side of the proxy, as plain HTTP: reading a request's body, and the answers that the proxy gives itself.
import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate, zstdDecompress } from 'node:zlib';
import { isRecord } from '../../schema/parse.ts';
import { jsonIn } from '../history.ts';
import type { Json } from './json.ts';

/** Anthropic's own limit. It holds both before and after decompression. */
export const REQUEST_BYTES = 32 * 2 ** 20;

/** What a command was told. */
export interface Told {
  status: number;
  contentType: string;
  reply: string;
}

export const told = (status: number, body: object): Told => ({
  status,
  contentType: 'application/json',
  reply: JSON.stringify(body),
});

/** A request that the proxy does not pass on. It is the harness's own doing. */
export class Refusal extends Error {
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }

  /** In a shape that both Anthropic's and OpenAI's clients read. */
  get told(): Told {
    const type = this.status === 404 ? 'not_found_error' : 'invalid_request_error';
    return told(this.status, { type: 'error', error: { type, message: this.message, param: null, code: null } });
  }
}

const DECODERS = new Map<string, (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>>([
  ['gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
  ['zstd', promisify(zstdDecompress)],
]);

const tooLarge = (): Refusal => new Refusal(`The proxy takes no request of over ${REQUEST_BYTES / 2 ** 20} MB.`, 413);

/** Reads a body as text. `count` hears of its bytes as they are taken into memory. */
export async function bodyOf(request: IncomingMessage, count: (bytes: number) => void): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  // A client reads no answer until it has sent all, so the rest of a body that is too large is read and dropped.
  for await (const chunk of request) {
    count(chunk.length);
    size += chunk.length;
    if (size <= REQUEST_BYTES) chunks.push(chunk);
  }
  if (size > REQUEST_BYTES) throw tooLarge();
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return Buffer.concat(chunks).toString();
  const decode = DECODERS.get(encoding);
  if (!decode) throw new Refusal(`The proxy reads a body as it is, or in ${[...DECODERS.keys()].join(', ')}.`, 415);
  const plain = await decode(Buffer.concat(chunks), { maxOutputLength: REQUEST_BYTES }).catch((error: unknown) => {
    throw error instanceof RangeError ? tooLarge() : new Refusal(`The request's body is not valid ${encoding}.`);
  });
  count(Math.max(0, plain.length - size));
  return plain.toString();
}

/** Gives a body's JSON to `read`. */
export function reading<T>(text: string, read: (body: Json) => T): T {
  const body = jsonIn(text);
  if (!isRecord(body)) throw new Refusal("The request's body must be a JSON object.");
  try {
    return read(body);
  } catch (error) {
    throw error instanceof RangeError ? new Refusal("The request's JSON is nested too deeply.") : error;
  }
}
