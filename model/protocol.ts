// What each protocol supplies, so that the rest of a call is written once.
import { z } from 'zod';
import { type ModelCall, Reply, type ToolCall } from '../schema/tape.ts';

/** Fields of a server's JSON, which may be null or missing. */
export const Words = z.string().nullish();
export const Tokens = Reply.shape.inputTokens.nullish();

/** A count is zero when the server gave none. The cached tokens are parts of `input`. */
export interface Counts {
  input: number;
  output: number;
  cacheRead: number;
  cacheWritten: number;
}

/** As much of a reply as has arrived, in the server's own words. */
export interface Received {
  text: string;
  thinking: string;
  calls: ToolCall[];
  /** What must go back with the turn, if its text and calls are not all of it. */
  turn?: object;
  stopReason?: string;
  served?: string;
  counts: Counts;
  /** Why the server kept some of the chat's earlier thinking from the model, if it did. */
  dropped?: string;
}

/** Gathers one reply. It trusts nothing to be well formed, and throws on what is not. */
export interface ReplyReader {
  readEvent(value: unknown): void;
  readWhole(value: unknown): void;
  /** Whether an event has said that the stream is over. */
  readonly ended: boolean;
  readonly received: Received;
}

export interface Protocol {
  /** It follows the base URL. */
  path: string;
  /**
   * Ways in which a server may differ from the protocol, each with the words of the refusal that shows it. None of
   * them changes what the model is asked.
   */
  quirks: Record<string, RegExp>;
  /** It always asks for a stream: a long reply that comes whole can outlast the connection, and be billed but never seen. */
  request(
    model: string,
    call: ModelCall,
    quirks: ReadonlySet<string>,
  ): { body: object; headers?: Record<string, string> };
  reader(): ReplyReader;
}
