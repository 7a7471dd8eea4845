// One request over HTTP, and the reading of what comes back.
import { createParser } from 'eventsource-parser';
import { jsonIn } from './history.ts';
import type { ReplyReader } from './protocol.ts';
import { holdsError, ServerError } from './server-error.ts';

/** Just under the five minutes after which Node's own fetch gives up on a silent server. */
export const SILENCE_MS = 290_000;

/** A stream is read past its last event for this long, since a connection that is left early cannot be used again. */
const CLOSING_MS = 200;

export class Silence extends Error {}

/** Takes an answer's text as it arrives. Both methods throw on an error that the answer holds. */
export interface Intake {
  feed(text: string): void;
  close(): void;
  /** Whether the stream has said that it is over. */
  readonly ended: boolean;
}

function streamInto(reader: ReplyReader, headers: Headers): Intake {
  let ended = false;
  const parser = createParser({
    onEvent({ event, data }) {
      // What a gateway adds after the end need not be JSON.
      ended ||= data.trim() === '[DONE]';
      if (ended || !data || event === 'ping') return;
      const value = event === 'error' ? jsonIn(data) : JSON.parse(data);
      if (event === 'error' || holdsError(value)) throw new ServerError(value, data, { headers });
      reader.readEvent(value);
      ended = reader.ended;
    },
  });
  return {
    feed: (text) => parser.feed(text),
    // Some servers leave out the blank line after their last event.
    close: () => parser.feed('\n\n'),
    get ended() {
      return ended;
    },
  };
}

/** Some servers and proxies ignore `stream`, and some of those report an error with status 200. */
function wholeInto(reader: ReplyReader, { ok, status, headers }: Response): Intake {
  let whole = '';
  return {
    feed(text) {
      whole += text;
    },
    close() {
      const body = jsonIn(whole);
      const noReply = new ServerError(body, whole || 'an empty body', { status, headers });
      if (!ok || holdsError(body)) throw noReply;
      try {
        reader.readWhole(body);
      } catch (error) {
        throw error instanceof ServerError ? error : noReply;
      }
    },
    ended: false,
  };
}

const isStream = ({ ok, headers }: Response): boolean => ok && /event-stream/i.test(headers.get('content-type') ?? '');

export const intakeOf = (response: Response, reader: ReplyReader): Intake =>
  isStream(response) ? streamInto(reader, response.headers) : wholeInto(reader, response);

export interface Exchanged {
  /** What was thrown, if the answer could not be read to its end. */
  error?: unknown;
  /** Whether the server may have set to work, and so may bill. */
  began: boolean;
  /** Whether the server said that its answer was all there. */
  closed: boolean;
}

interface Posted {
  url: string;
  headers: Record<string, string>;
  body: object;
}

/** Gives up when no byte comes for `silenceMs`. Pings and comments count as bytes. */
export async function exchange(
  { url, headers, body }: Posted,
  reader: ReplyReader,
  silenceMs: number,
): Promise<Exchanged> {
  const waiting = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  function allow(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => waiting.abort(new Silence(`it was silent for ${ms / 1000} s`)), ms);
  }

  let response: Response | undefined;
  let intake: Intake | undefined;
  try {
    allow(silenceMs);
    response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
      // A redirect would carry the key and the prompt to a server that nobody chose.
      redirect: 'manual',
      signal: waiting.signal,
    });
    allow(silenceMs);
    intake = intakeOf(response, reader);
    const decoder = new TextDecoder();
    for await (const bytes of response.body ?? []) {
      if (intake.ended) continue;
      intake.feed(decoder.decode(bytes, { stream: true }));
      allow(intake.ended ? CLOSING_MS : silenceMs);
    }
    intake.close();
    return { began: true, closed: intake.ended || !isStream(response) };
  } catch (error) {
    if (intake?.ended) return { began: true, closed: true };
    const began = response
      ? isStream(response) || (response.ok && !(error instanceof ServerError))
      : error instanceof Silence;
    return { error, began, closed: false };
  } finally {
    clearTimeout(timer);
  }
}
