// The stand-in network's state. It lives in memory, and consensus is immediate.
import { timeOf } from '../../verifier/hedera/time.ts';
import { NO_HASH, nextHash, type Posted } from './running-hash.ts';

export interface StoredMessage extends Posted {
  hash: Uint8Array;
  chunk?: { transaction: string; number: number; total: number };
}

export interface StoredTopic {
  id: string;
  memo: string;
  /** Each as a protobuf, in hex. */
  adminKey?: string;
  submitKey?: string;
  time: string;
  messages: StoredMessage[];
}

/** A transaction that reached consensus, and so was paid for. */
export interface Paid {
  id: string;
  kind: 'topic' | 'message';
  status: 'SUCCESS' | 'INVALID_TOPIC_ID';
  time: string;
  topic: string;
  message?: StoredMessage;
}

export class LocalNetwork {
  readonly topics = new Map<string, StoredTopic>();
  readonly paid = new Map<string, Paid>();
  #last = 0n;
  /** It starts from the time, so that a stand-in which is started again gives out none of its old ids. */
  #nextTopic = Date.now();

  /** A new consensus time, later than every one before it. */
  tick(): bigint {
    const now = BigInt(Date.now()) * 1_000_000n;
    this.#last = now > this.#last ? now : this.#last + 1n;
    return this.#last;
  }

  createTopic(fields: Pick<StoredTopic, 'memo' | 'adminKey' | 'submitKey'>): StoredTopic {
    const topic = { ...fields, id: `0.0.${this.#nextTopic++}`, time: timeOf(this.tick()), messages: [] };
    this.topics.set(topic.id, topic);
    return topic;
  }

  /** Gives nothing when there is no such topic. */
  post(topic: string, payer: string, bytes: Uint8Array, chunk?: StoredMessage['chunk']): StoredMessage | undefined {
    const messages = this.topics.get(topic)?.messages;
    if (!messages) return undefined;
    const fields = { topic, payer, bytes, time: timeOf(this.tick()), sequence: messages.length + 1 };
    const message = { ...fields, chunk, hash: nextHash(messages.at(-1)?.hash ?? NO_HASH, fields) };
    messages.push(message);
    return message;
  }
}
