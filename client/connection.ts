import type { z } from 'zod';
import { isErrorCode, messageOf, PetriError } from '../schema/errors.ts';
import { oneLine } from '../schema/text.ts';

export interface Call {
  method: 'GET' | 'POST';
  headers: Record<string, string>;
  body?: string;
}

/**
 * Where a client's server is.
 * @example const options: ClientOptions = { url: 'https://petri.example.com', token: process.env.PETRI_READ_TOKEN };
 */
export interface ClientOptions {
  url: string;
  /** A private server's read token, or an admin token. */
  token?: string;
  /** Sends a call in place of `fetch`. `path` starts with a slash. */
  send?: (path: string, call: Call) => Promise<Response>;
}

/** Every write is safe to repeat, so every call is retried when it may not have arrived. */
const PAUSES_MS = [100, 500, 1500];

const LONGEST_WAIT_SECONDS = 60;

/** An audit makes many reads, and waits out a rate limit rather than lose those that it has made. */
function pauseAfter({ code, status, retryAfter = 0 }: PetriError, { method }: Call, tries: number): number | undefined {
  const pause = PAUSES_MS[tries];
  if (pause === undefined) return undefined;
  // Any 503 asks for a second. A longer wait is that of a database that is overloaded.
  if (status >= 500)
    return code === 'unavailable' && retryAfter > 1 ? Math.min(retryAfter, LONGEST_WAIT_SECONDS) * 1000 : pause;
  const waits = code === 'rate-limited' && method === 'GET' && retryAfter > 0 && retryAfter <= LONGEST_WAIT_SECONDS;
  return waits ? retryAfter * 1000 : undefined;
}

/** An upload of many requests waits out a rate limit, since to start again would only meet it again. */
export async function patiently(post: () => Promise<unknown>): Promise<void> {
  for (let tries = 0; ; tries++) {
    try {
      return void (await post());
    } catch (error) {
      const seconds = error instanceof PetriError && error.code === 'rate-limited' && error.retryAfter;
      if (!seconds || seconds > LONGEST_WAIT_SECONDS || tries === 3) throw error;
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    }
  }
}

function refusalOf({ status, headers }: Response, text: string, url: string): PetriError {
  const retryAfter = Number(headers.get('retry-after')) || undefined;
  try {
    const { code, detail } = JSON.parse(text);
    if (isErrorCode(code) && typeof detail === 'string') return new PetriError(code, oneLine(detail, 2000), retryAfter);
  } catch {
    // It is not a Petri server's answer.
  }
  return new PetriError('network', `${url} answered ${status}, and not as a Petri server does. Check the URL.`);
}

/** HTTP to one server. A refusal becomes the `PetriError` that the server raised. */
export class Connection {
  readonly url: string;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.url = options.url.replace(/\/+$/, '');
    this.#options = options;
  }

  async #once(path: string, call: Call): Promise<string | PetriError> {
    try {
      const response = await (this.#options.send?.(path, call) ?? fetch(this.url + path, call));
      const text = new TextDecoder('utf-8', { fatal: false, ignoreBOM: true }).decode(await response.arrayBuffer());
      return response.ok ? text : refusalOf(response, text, this.url);
    } catch (error) {
      if (error instanceof PetriError) return error;
      const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error);
      return new PetriError(
        'network',
        `Could not reach ${this.url}${cause && `: ${cause}`}. Check the URL, and that the server is up.`,
      );
    }
  }

  /** GET, or POST when there is a body. */
  async text(path: string, body?: unknown): Promise<string> {
    const { token } = this.#options;
    const headers: Call['headers'] = token ? { authorization: `Bearer ${token}` } : {};
    const call: Call =
      body === undefined
        ? { method: 'GET', headers }
        : { method: 'POST', headers: { ...headers, 'content-type': 'application/json' }, body: JSON.stringify(body) };
    for (let tries = 0; ; tries++) {
      const answer = await this.#once(path, call);
      if (typeof answer === 'string') return answer;
      const pause = pauseAfter(answer, call, tries);
      if (pause === undefined) throw answer;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  async json<T>(schema: z.ZodType<T>, path: string, body?: unknown): Promise<T> {
    const text = await this.text(path, body);
    try {
      return schema.parse(JSON.parse(text));
    } catch {
      throw new PetriError(
        'network',
        `${this.url}${path.split('?')[0]} did not answer as a Petri server does. Check the URL.`,
      );
    }
  }
}
