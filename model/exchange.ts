// One request over HTTP, and the reading of what comes back.
// It uses `node:http`, because `fetch` takes several times the processor time for each call.
import * as http from 'node:http';
import * as https from 'node:https';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { jsonIn } from './history.ts';
import type { ReplyReader } from './protocol.ts';
import { type Head, holdsError, ServerError } from './server-error.ts';

/** A model may think for minutes before its first word. */
export const SILENCE_MS = 290_000;

/** A stream is read past its last event for this long, since a connection that is left early cannot be used again. */
const CLOSING_MS = 200;

/** Takes an answer's text as it arrives. Both methods throw on an error that the answer holds. */
export interface Intake {
  feed(text: string): void;
  close(): void;
  /** Whether the stream has said that it is over. */
  readonly ended: boolean;
  /** An error that `close` will throw. A stream that is passed on is read past it, since clients act on what follows. */
  readonly failure?: ServerError | undefined;
}

/** Hears an answer as it is read, to pass it on. */
export interface Tap {
  /** Whether it has passed anything on. */
  readonly begun: boolean;
  onHead(head: Head, isStream: boolean): void;
  /** `last` says that the event ends the stream, well or badly. Only a bad end is followed by more. */
  onEvent(message: EventSourceMessage, value: unknown, last: boolean): void;
  onComment(comment: string): void;
  onWhole(text: string, value: unknown): void;
}

function streamInto(reader: ReplyReader, headers: Head['headers'], tap?: Tap): Intake {
  let ended = false;
  let failure: ServerError | undefined;
  function read({ event, data }: EventSourceMessage): unknown {
    ended = data.trim() === '[DONE]';
    if (ended || !data || event === 'ping') return undefined;
    const value = event === 'error' ? jsonIn(data) : JSON.parse(data);
    if (event === 'error' || holdsError(value)) throw new ServerError(value, data, { headers });
    reader.readEvent(value);
    ended = reader.ended;
    return value;
  }
  const parser = createParser({
    onComment: (comment) => tap?.onComment(comment),
    onEvent(message) {
      // What a gateway adds after the end need not be JSON.
      if (ended) return;
      try {
        const value = failure ? undefined : read(message);
        tap?.onEvent(message, value, ended);
      } catch (error) {
        if (!(tap && error instanceof ServerError)) throw error;
        failure = error;
        tap.onEvent(message, undefined, true);
      }
    },
  });
  return {
    feed: (text) => parser.feed(text),
    close() {
      // Some servers leave out the blank line after their last event.
      parser.feed('\n\n');
      if (failure) throw failure;
    },
    get failure() {
      return failure;
    },
    get ended() {
      return ended;
    },
  };
}

/** Some servers and proxies ignore `stream`, and some of those report an error with status 200. */
function wholeInto(reader: ReplyReader, { status, headers }: Head, tap?: Tap): Intake {
  let whole = '';
  return {
    feed(text) {
      whole += text;
    },
    close() {
      const body = jsonIn(whole);
      tap?.onWhole(whole, body);
      const noReply = new ServerError(body, whole || 'an empty body', { status, headers });
      if (status !== 200 || holdsError(body)) throw noReply;
      try {
        reader.readWhole(body);
      } catch (error) {
        throw error instanceof ServerError ? error : noReply;
      }
    },
    ended: false,
  };
}

const isStream = ({ status, headers }: Head): boolean =>
  status === 200 && /event-stream/i.test(String(headers['content-type']));

function intakeOf(head: Head, reader: ReplyReader, tap?: Tap): Intake {
  tap?.onHead(head, isStream(head));
  return isStream(head) ? streamInto(reader, head.headers, tap) : wholeInto(reader, head, tap);
}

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

/** It follows no redirect, which would carry the key and the prompt to a server that nobody chose. */
function post({ url, headers, body }: Posted): http.ClientRequest {
  const bytes = Buffer.from(JSON.stringify(body));
  const own = { 'user-agent': 'petri', 'content-type': 'application/json', 'accept-encoding': 'identity' };
  const { request } = url.startsWith('https:') ? https : http;
  return request(url, {
    method: 'POST',
    headers: { ...own, ...headers, 'content-length': bytes.length },
  }).end(bytes);
}

/** Gives up when no byte comes for `silenceMs`. Pings and comments count as bytes. */
export async function exchange(posted: Posted, reader: ReplyReader, silenceMs: number, tap?: Tap): Promise<Exchanged> {
  const request = post(posted);
  const failed = Promise.withResolvers<never>();
  request.on('error', failed.reject);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let silent = false;
  function allow(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      silent = true;
      failed.reject(new Error(`it was silent for ${ms / 1000} s`));
    }, ms);
  }

  let head: Head | undefined;
  let intake: Intake | undefined;
  async function read(): Promise<Exchanged> {
    const response = await new Promise<http.IncomingMessage>((resolve) => request.on('response', resolve));
    allow(silenceMs);
    head = { status: response.statusCode ?? 0, headers: response.headers };
    intake = intakeOf(head, reader, tap);
    for await (const text of response.setEncoding('utf8')) {
      if (intake.ended) continue;
      intake.feed(text);
      allow(intake.ended || intake.failure ? CLOSING_MS : silenceMs);
    }
    intake.close();
    return { began: true, closed: intake.ended || !isStream(head) };
  }

  try {
    allow(silenceMs);
    return await Promise.race([read(), failed.promise]);
  } catch (error) {
    request.destroy();
    if (intake?.ended) return { began: true, closed: true };
    const began = head ? isStream(head) || (head.status === 200 && !(error instanceof ServerError)) : silent;
    return { error: intake?.failure ?? error, began, closed: false };
  } finally {
    clearTimeout(timer);
  }
}
