// What each protocol supplies, so that the rest of a call is written once.
import type { ModelCall, ToolCall } from '../schema/tape.ts';
import type { Endpoint } from './endpoint.ts';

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
}

/** Gathers one reply. It trusts nothing to be well formed, and throws on what is not. */
export interface ReplyReader {
  readEvent(value: unknown): void;
  readWhole(value: unknown): void;
  /** Whether the stream has said that it is over. */
  readonly ended: boolean;
  readonly received: Received;
}

/** What an SDK gives for a request that streams. */
export interface Opened {
  data: AsyncIterable<unknown>;
  response: Response;
}

/** An error that a server sent, with a status of its own or inside a 200. */
export class ServerError extends Error {
  readonly status: number;
  readonly body: unknown;
  readonly headers: Headers | undefined;

  constructor({ status = 200, error, message, headers }: Reported) {
    super(message);
    this.status = status;
    this.body = error;
    this.headers = headers;
  }
}

/** The fields that the errors of both SDKs have. */
interface Reported {
  status?: number;
  error?: unknown;
  message: string;
  headers?: Headers;
}

export interface Client {
  /** Always a stream: a long reply that comes whole can outlast the connection, and be billed but never seen. */
  open(model: string, call: ModelCall): Promise<Opened>;
  reader(call: ModelCall): ReplyReader;
  /** Nothing for an error that no server sent, such as a lost connection. */
  serverError(error: unknown): ServerError | undefined;
}

/** The options that both SDKs take. The caller retries, so that it can count every try and stop between tries. */
export function clientOptions({ url, key, headers }: Endpoint, fetch: typeof globalThis.fetch) {
  return { apiKey: key, baseURL: url, defaultHeaders: headers, fetch, maxRetries: 0, logLevel: 'off' } as const;
}
