// Passes a provider's answer to the command as it arrives, with no key in it. An error and a stream's last event are
// held back until the proxy has judged the call, so that the command never takes a provider's fault for an ending.
import type { ServerResponse } from 'node:http';
import type { EventSourceMessage } from 'eventsource-parser';
import { isRecord } from '../../schema/parse.ts';
import { type Endpoint, withoutKey } from '../endpoint.ts';
import type { Tap } from '../exchange.ts';
import type { Head } from '../server-error.ts';
import type { Mend } from './dialects.ts';
import type { Told } from './http.ts';
import type { Json } from './json.ts';

/** The key, and any other that a gateway's header holds. A local server's placeholder is none. */
export function secretsOf({ key, headers }: Endpoint): string[] {
  const others = Object.entries(headers).flatMap(([name, value]) =>
    /auth|key|token|secret/.test(name) ? value.slice(value.lastIndexOf(' ') + 1) : [],
  );
  return [...new Set([key, ...others])].filter((secret) => withoutKey(secret, secret) !== secret);
}

/** The fields whose pieces a client joins. */
export const JOINED = /^(text|content|delta|partial_json|arguments|thinking|reasoning(_content)?|refusal)$/;

function piecesIn(value: unknown, key = ''): string {
  if (typeof value === 'string') return JOINED.test(key) ? value : '';
  if (typeof value !== 'object' || value === null) return '';
  return Object.entries(value).reduce((text, [field, inner]) => text + piecesIn(inner, field), '');
}

/** Text that ends with this much of a key is held back until the next piece shows whether it is the key. */
const TELLING_START = 4;

function endsWithStartOf(text: string, secret: string): boolean {
  const start = secret.slice(0, TELLING_START);
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1))
    if (secret.startsWith(text.slice(at))) return true;
  return false;
}

/** One try's answer. */
export class Relay implements Tap {
  /** Whether the command has had a byte, after which the call cannot be tried again. */
  begun = false;
  /** Whether the stream spelled a key out over several events. The command gets no more of it. */
  leaked = false;
  /** All that the command has been given. */
  readonly told: Told = { status: 200, contentType: 'text/event-stream', reply: '' };
  /** The events that the command was not given, and that its bill rests on. */
  withheld = '';
  readonly #response: ServerResponse;
  readonly #secrets: readonly string[];
  readonly #mend: Mend;
  #held = '';
  #holding = false;
  #joined = '';

  /** `mend` hears each event of a stream, or a whole reply. */
  constructor(response: ServerResponse, secrets: readonly string[], mend: Mend) {
    this.#response = response;
    this.#secrets = secrets;
    this.#mend = mend;
  }

  /** Whether a stream has begun and has not said that it is over. */
  get open(): boolean {
    return this.begun && !this.#holding;
  }

  hide(text: string): string {
    return this.#secrets.reduce(withoutKey, text);
  }

  /** A refusal may be followed by the request in another form, so each answer starts afresh. */
  onHead({ status }: Head, isStream: boolean): void {
    Object.assign(this.told, { status, contentType: isStream ? 'text/event-stream' : 'application/json' });
    this.#held = '';
    this.#holding = false;
  }

  onWhole(text: string, value: unknown): void {
    if (isRecord(value)) this.#mend(value);
    this.#held = this.hide(text);
  }

  /** It keeps the command's connection alive, but is no reason to give up on another try. */
  onComment(comment: string): void {
    if (this.begun && this.#held === '') this.#write(this.hide(`: ${comment}\n\n`));
  }

  onEvent({ event, id, data }: EventSourceMessage, value: unknown, last: boolean): void {
    const mended: Json | undefined = isRecord(value) ? this.#mend(value) : undefined;
    if (isRecord(value) && !mended) {
      if (value.usage) this.withheld += this.hide(`data: ${JSON.stringify({ usage: value.usage })}\n\n`);
      return;
    }
    const lines = (mended && mended !== value ? JSON.stringify(mended) : data).split('\n');
    const fields = [event && `event: ${event}`, id && `id: ${id}`, ...lines.map((line) => `data: ${line}`)];
    this.#held += this.hide(`${fields.filter(Boolean).join('\n')}\n\n`);
    this.#holding ||= last;
    if (!this.#maySpellKey(value) && !this.#holding) this.#flush();
  }

  #maySpellKey(value: unknown): boolean {
    if (this.#secrets.length === 0) return false;
    const joined = this.#joined + this.hide(piecesIn(value));
    this.leaked ||= this.#secrets.some((secret) => joined.includes(secret));
    this.#joined = joined.slice(-Math.max(...this.#secrets.map(({ length }) => length)));
    return this.leaked || this.#secrets.some((secret) => endsWithStartOf(this.#joined, secret));
  }

  #flush(): void {
    if (!this.begun) this.#response.writeHead(this.told.status, { 'content-type': this.told.contentType });
    this.begun = true;
    this.#write(this.#held);
    this.#held = '';
  }

  #write(text: string): void {
    this.told.reply += text;
    this.#response.write(text);
  }

  /** Gives the command what was held back, and ends its answer. */
  release(): void {
    this.#flush();
    this.#response.end();
  }
}
