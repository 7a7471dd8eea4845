// A trial's requests and replies as one small object. Each request repeats the one before, so they share one brotli
// stream with a large window. It is written as the calls end, and no request stays in memory.
import { buffer } from 'node:stream/consumers';
import { brotliDecompressSync, constants, createBrotliCompress } from 'node:zlib';
import { z } from 'zod';
import { PetriError } from '../../schema/errors.ts';
import { Count } from '../../schema/fields.ts';
import { TraceEvent } from '../../schema/trace.ts';

/** The most bytes that a trial's requests and replies may come to. */
export const TRAFFIC_BYTES = 2 ** 30;

const Facts = z.object({
  /** Its place among the trial's requests, in the order that they came, from 0. */
  index: Count,
  /** How many requests had ended when it came. Fewer than `index` means that some were under way beside it. */
  after: Count,
  method: z.string(),
  /** With its query. */
  path: z.string(),
  /** Those that were passed on. */
  headers: z.record(z.string(), z.string()),
  /** It is 0 when the command had gone before there was an answer. */
  status: Count,
  contentType: z.string(),
  /** The command left before the answer's end, and so may not have read all of it. */
  hungUp: z.literal(true).optional(),
  /** The rest is there when a provider answered. The model is named by Petri's id. */
  model: z.string().optional(),
  served: z.string().optional(),
  billed: z
    .object({ inputTokens: Count, outputTokens: Count, cacheRead: Count.optional(), cacheWritten: Count.optional() })
    .optional(),
  /** A stream's counts, as events, where the command did not ask for them and so did not get them. */
  withheld: z.string().optional(),
  event: TraceEvent.optional(),
});

/** `request` is the body as the command sent it, decompressed. `reply` is the answer's body as the command got it. */
export type RecordedCall = z.infer<typeof Facts> & { request: string; reply: string };

/** After this line, each call is a line of JSON, and then its request and its reply, of the lengths that the line gives. */
const FIRST_LINE = 'petri calls 1\n';
const Line = Facts.extend({ lengths: z.tuple([Count, Count]) });

/** OpenAI pads each event with random letters, which mean nothing and do not compress. */
const PADDING = /,"obfuscation":"[^"\\]*"/g;

export class RecordWriter {
  readonly #stream = createBrotliCompress({
    params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS },
  });
  readonly #bytes = buffer(this.#stream);

  constructor() {
    this.#stream.write(FIRST_LINE);
  }

  add({ request, reply, ...facts }: RecordedCall): void {
    const bodies = [request, reply.replace(PADDING, '')].map((text) => Buffer.from(text));
    this.#stream.write(`${JSON.stringify({ ...facts, lengths: bodies.map(({ length }) => length) })}\n`);
    for (const body of bodies) this.#stream.write(body);
  }

  close(): Promise<Uint8Array> {
    this.#stream.end();
    return this.#bytes;
  }
}

function* callsIn(bytes: Buffer): Generator<RecordedCall> {
  let at = 0;
  function take(length: number): string {
    if (length < 0 || at + length > bytes.length) throw new RangeError('It ends early.');
    at += length;
    return bytes.toString('utf8', at - length, at);
  }
  if (take(FIRST_LINE.length) !== FIRST_LINE) throw new SyntaxError('It has another format.');
  while (at < bytes.length) {
    const { lengths, ...facts } = Line.parse(JSON.parse(take(bytes.indexOf('\n', at) + 1 - at)));
    yield { ...facts, request: take(lengths[0]), reply: take(lengths[1]) };
  }
}

/** A trial's calls, in the order that they came. */
export function readRecord(record: Uint8Array): RecordedCall[] {
  try {
    const bytes = brotliDecompressSync(record, { maxOutputLength: 2 * TRAFFIC_BYTES });
    return [...callsIn(bytes)].sort((a, b) => a.index - b.index);
  } catch {
    throw new PetriError('integrity', "The record of a trial's calls is damaged, or is from a later release of Petri.");
  }
}

export const transcriptOf = (calls: readonly Pick<RecordedCall, 'event'>[]): TraceEvent[] =>
  calls.flatMap(({ event }) => event ?? []);
