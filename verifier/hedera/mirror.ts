import { z } from 'zod';
import { toHex } from '../../schema/bytes.ts';
import { pause } from '../../schema/concurrent.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import { TopicId } from '../../schema/messages.ts';
import { oneLine } from '../../schema/text.ts';
import { FIRST_RUNNING_HASH, type HashedMessage, RUNNING_HASH_VERSION, runningHash } from './running-hash.ts';
import { nanosOf, TIME } from './time.ts';

export interface TransactionReceipt {
  status: string;
  /** The topic that was made. */
  topic: string | undefined;
  /** The place of the message that was taken. */
  topicSequence: number;
}

export interface TopicMessage extends HashedMessage {
  /** Its id, or else its consensus time, which names a transaction as well. */
  transaction: string;
  /** The topic's running hash once it had taken this message. */
  hash: Uint8Array;
}

const Time = z.string().regex(TIME);
const Base64 = z.base64().transform((text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0)));

/** `3200` is an empty list of keys, which is how Hedera writes a key that has been removed. */
const HasKey = z
  .object({ key: z.string() })
  .nullish()
  .transform((given) => Boolean(given && given.key !== '3200'));

const Topic = z.object({ memo: z.string(), admin_key: HasKey, submit_key: HasKey, deleted: z.boolean().nullish() });
export type Topic = z.infer<typeof Topic>;

const Message = z.object({
  consensus_timestamp: Time,
  message: Base64,
  payer_account_id: TopicId,
  running_hash: Base64,
  running_hash_version: z.int(),
  sequence_number: z.int(),
  // A sender writes this, so nothing in it may make a page unreadable.
  chunk_info: z
    .object({ initial_transaction_id: z.object({ account_id: TopicId, transaction_valid_start: Time }) })
    .optional()
    .catch(undefined),
});
const Messages = z.object({ messages: z.array(Message), links: z.object({ next: z.string().nullish() }) });
const Transactions = z.object({
  transactions: z.array(
    z.object({
      consensus_timestamp: Time,
      transaction_id: z.string().optional(),
      entity_id: TopicId.nullish(),
      result: z.string(),
    }),
  ),
});

const CALL_MS = 15_000;
const PAUSES_MS = [250, 1000];

/** A mirror node's REST API. */
export class Mirror {
  /** Safe to show: some providers put a token in the path. */
  readonly origin: string;
  readonly #url: string;

  constructor(url: string) {
    this.origin = new URL(url).origin;
    this.#url = url;
  }

  #failure(what: string): PetriError {
    return new PetriError(
      'network',
      `The mirror at ${this.origin} ${what}. Try again later, or set HEDERA_MIRROR_URL to another.`,
    );
  }

  /** `absent` says what a 404 means on this route. With none, it is the mirror's own fault. */
  async #once<T>(schema: z.ZodType<T>, path: string, absent?: () => Promise<T>): Promise<T> {
    const response = await fetch(`${this.#url}/api/v1/${path}`, { signal: AbortSignal.timeout(CALL_MS) }).catch(
      (error: unknown) => {
        const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error);
        throw this.#failure(`cannot be reached: ${oneLine(cause.replaceAll(this.#url, this.origin), 200)}`);
      },
    );
    const body = await response.json().catch(() => undefined);
    if (response.status === 404 && absent) return absent();
    if (!response.ok) throw this.#failure(`answered ${response.status}`);
    const parsed = schema.safeParse(body);
    if (!parsed.success) throw this.#failure('does not answer as a mirror node does');
    return parsed.data;
  }

  async #get<T>(schema: z.ZodType<T>, path: string, absent?: () => Promise<T>): Promise<T> {
    for (const ms of PAUSES_MS) {
      try {
        return await this.#once(schema, path, absent);
      } catch {
        await pause(ms);
      }
    }
    return this.#once(schema, path, absent);
  }

  async #latest(): Promise<z.infer<typeof Transactions>['transactions'][number]> {
    const [latest] = (await this.#get(Transactions, 'transactions?limit=1&order=desc')).transactions;
    if (!latest) throw this.#failure('does not answer as a mirror node does');
    return latest;
  }

  /** The consensus time up to which it has everything. Ask this first: only then does an absence prove anything. */
  async clock(): Promise<bigint> {
    return nanosOf((await this.#latest()).consensus_timestamp);
  }

  /** A broken route answers 404 too, so the topic is taken as absent only if its list of messages agrees. */
  topic(topic: string): Promise<Topic | undefined> {
    return this.#get<Topic | undefined>(Topic, `topics/${topic}`, async () => {
      const { messages } = await this.#once(Messages, `topics/${topic}/messages?limit=1`);
      if (messages.length > 0) throw this.#failure(`answered 404 for topic ${topic}, whose messages it has`);
      return undefined;
    });
  }

  /** What a transaction did, if the mirror has seen it succeed. */
  async success(id: string, kind: 'topic' | 'message'): Promise<TransactionReceipt | undefined> {
    const listed = await this.#get(Transactions, `transactions/${id.replace(/@(\d+)\./, '-$1-')}`, async () => {
      // This 404 would have a transaction paid for again, so the route must first find one that does exist.
      const known = (await this.#latest()).transaction_id;
      if (known) await this.#once(Transactions, `transactions/${encodeURIComponent(known)}`);
      return { transactions: [] };
    });
    const done = listed.transactions.find(({ result }) => result === 'SUCCESS');
    if (!done) return undefined;
    if (kind === 'topic') return { status: done.result, topic: done.entity_id ?? undefined, topicSequence: 0 };
    const message = await this.#get(Message, `topics/messages/${done.consensus_timestamp}`);
    return { status: done.result, topic: undefined, topicSequence: message.sequence_number };
  }

  /** A topic's messages, page by page, each checked against the running hash. An unknown topic has none. */
  async *pages(topic: string, after = { sequence: 0, hash: FIRST_RUNNING_HASH }): AsyncGenerator<TopicMessage[]> {
    let { hash } = after;
    for (let next = after.sequence + 1; ; ) {
      const page = await this.#get(Messages, `topics/${topic}/messages?order=asc&limit=100&sequencenumber=gte:${next}`);
      yield page.messages.map((served) => {
        const { consensus_timestamp: time, payer_account_id: payer, message: bytes } = served;
        if (served.running_hash_version !== RUNNING_HASH_VERSION)
          throw new PetriError('environment', `Topic ${topic} uses a newer running hash. Upgrade Petri.`);
        const first = served.chunk_info?.initial_transaction_id;
        const transaction = first?.account_id === payer ? `${payer}@${first.transaction_valid_start}` : time;
        const message = { topic, payer, time, sequence: next++, bytes, transaction };
        hash = runningHash(hash, message);
        if (served.sequence_number === message.sequence && toHex(hash) === toHex(served.running_hash))
          return { ...message, hash };
        throw new PetriError(
          'integrity',
          `The mirror at ${this.origin} has altered or left out message ${message.sequence} of topic ${topic}: the running hash does not follow. That says nothing of the host. Set HEDERA_MIRROR_URL to another mirror.`,
        );
      });
      if (!page.links.next || page.messages.length === 0) return;
    }
  }
}
