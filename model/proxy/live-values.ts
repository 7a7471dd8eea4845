// A model copies what it was shown: a temporary path, a session's id, a commit's hash. Those differ in a replay, so a
// recorded reply is given with the live value in place of each recorded one.

import { isRecord } from '../../schema/parse.ts';
import { jsonIn } from '../history.ts';
import { areDraws, changedWords, type Difference, wordsIn } from './drift.ts';
import type { Told } from './http.ts';
import type { Json } from './json.ts';
import { JOINED } from './relay.ts';

const NAMES_A_HANDLE = /(\b|_)(id|pid|port|session|job|process)(\b|_)/i;
const IN_TEMPORARY = /(\/|\b)(tmp|temp)/i;
/** A number as short as a process's is put in only after words that take one. */
const TAKES_A_HANDLE = /(\b(kill( -\w+)?|wait|pid|proc)|(\b|_)id|\s-p|localhost|127\.0\.0\.1)[\s"':=/\\]+$/i;
const SHORT_NUMBER = /^\d{1,3}$/;
const HASH = /^[\da-f]{7,}$/;

const isRound = (digits: string): boolean => digits.endsWith('000') || Number.isInteger(Math.log2(Number(digits)));

/** Whether a word that differs names something. A count or a duration does not, and the model may write its like by chance. */
function isValue(was: string, now: string, line: string): boolean {
  if (now === '' || /^[\d.]*\.\d+[a-z]{0,2}$|^\d+[a-z]{1,2}$/i.test(was)) return areDraws(was, now) && HASH.test(was);
  if (/^\d+$/.test(was))
    return (
      /^\d+$/.test(now) &&
      (NAMES_A_HANDLE.test(line) || (!isRound(was) && (was.length >= 6 || wordsIn(line).length <= 2)))
    );
  if (was.length < 6) return false;
  const isNamed = was.length === now.length && (IN_TEMPORARY.test(line) || NAMES_A_HANDLE.test(line));
  return isNamed || areDraws(was, now) || (/\d/.test(was) && /\d/.test(now));
}

/** Matches any of these words where it stands whole, or straight after an escaped line break. */
const patternOf = (words: readonly string[]): RegExp =>
  new RegExp(`(?<=^|[^A-Za-z0-9]|\\\\[nrt])(?:${words.join('|')})(?![A-Za-z0-9])`, 'g');

const escaped = (word: string): string => word.replaceAll('.', '\\.');

/** One string of a reply, which can be written back. */
interface Piece {
  text: string;
  write(text: string): void;
}

/** These hold a tool's arguments, which a whole reply may give as an object. */
const ARGUMENTS = /^(input|arguments|action|operation)$/;
const NOT_WRITTEN = /(^|_)(id|type|model|signature|encrypted_content)$/;

/** Sorts an event's strings into texts. The fragments that a client joins are one text, and any other string is its own. */
function gather(holder: Json, place: string, texts: Map<unknown, Piece[]>): void {
  for (const [key, value] of Object.entries(holder)) {
    const here = `${place}/${key}`;
    if (typeof value === 'string' && !NOT_WRITTEN.test(key)) {
      const name = JOINED.test(key) && /\/delta(\/|$)/.test(here) ? here : Symbol();
      if (!texts.has(name)) texts.set(name, []);
      texts.get(name)?.push({ text: value, write: (text) => (holder[key] = text) });
    } else if (isRecord(value) && ARGUMENTS.test(key)) {
      texts.set(Symbol(), [{ text: JSON.stringify(value), write: (text) => (holder[key] = jsonIn(text) ?? value) }]);
    } else if (isRecord(value)) gather(value, here, texts);
    else if (Array.isArray(value))
      for (const [i, item] of value.entries()) if (isRecord(item)) gather(item, `${here}/${item.index ?? i}`, texts);
  }
}

/** The proxy writes each event's JSON after `data: `, on as many lines as the server did. */
const DATA = /^data: .*(\ndata: .*)*/gm;
const dataIn = (lines: string): unknown => jsonIn(lines.replace(/^data: /gm, ''));
const isStream = ({ contentType }: Told): boolean => contentType === 'text/event-stream';

/** The JSON of each event of a recorded stream, or of a whole reply. */
export const eventsIn = (told: Told): unknown[] =>
  isStream(told)
    ? (told.reply.replace(/[\u2028\u2029]/g, asEscape).match(DATA) ?? []).map(dataIn)
    : [jsonIn(told.reply)];

/** JSON may hold these two as they are, and a pattern would take them for the end of a line. */
const asEscape = (separator: string): string => `\\u${separator.charCodeAt(0).toString(16)}`;

export class LiveValues {
  /** Each recorded value's live one. */
  readonly #live = new Map<string, string>();
  /** Both forms of each value that a reply has held. */
  readonly #copied = new Set<string>();

  /** `request` is all of the live request. A word that it holds too is no value, since the model may mean that one. */
  learn(differences: readonly Difference[], request: string): void {
    for (const { was: recorded, now: live } of differences) {
      if (recorded === undefined || live === undefined) continue;
      for (const { was, now } of changedWords(recorded, live)) {
        // The model may use one part of a name, as the id in `ID.output`.
        const [parts, liveParts] = [was.split(/[.-]/), now.split(/[.-]/)];
        const inner = parts.length === liveParts.length ? parts.map((part, i) => [part, liveParts[i]]) : [];
        for (const [from = '', to = ''] of [[was, now], ...inner.filter(([part = '']) => part.length >= 6)]) {
          if (from === to || !isValue(from, to, live)) continue;
          const isShown =
            !SHORT_NUMBER.test(from) && request.includes(from) && patternOf([escaped(from)]).test(request);
          if (!isShown) this.#live.set(from, to);
        }
      }
    }
  }

  /** A model's turn with its copied values blanked, which is the same in the record and in the replay. */
  blank(text: string): string {
    const copied = [...this.#copied].sort((a, b) => b.length - a.length);
    return copied.length > 0 ? text.replace(patternOf(copied.map(escaped)), '0') : text;
  }

  /** A recorded reply with live values. One that holds no recorded value is given byte for byte. */
  into(told: Told): Told {
    if (this.#live.size === 0) return told;
    const events = eventsIn(told);
    const texts = new Map<unknown, Piece[]>();
    for (const event of events.filter(isRecord)) {
      const { type, index, output_index, content_index, summary_index } = event;
      gather(event, [type, index, output_index, content_index, summary_index].join(), texts);
    }
    const values = [...this.#live.keys()].sort((a, b) => b.length - a.length);
    const pattern = patternOf([...values.map(escaped), '[\\da-f]{7,}']);
    if ([...texts.values()].filter((pieces) => this.#rewrite(pieces, pattern)).length === 0) return told;
    if (!isStream(told)) return { ...told, reply: JSON.stringify(events[0]) };
    const reply = told.reply.replace(/[\u2028\u2029]/g, asEscape).replace(DATA, (lines) => {
      const event = events.shift();
      return isRecord(event) ? `data: ${JSON.stringify(event)}` : lines;
    });
    return { ...told, reply };
  }

  #liveFor(was: string, before: string): string | undefined {
    if (SHORT_NUMBER.test(was) && !TAKES_A_HANDLE.test(before)) return undefined;
    if (this.#live.has(was)) return this.#live.get(was);
    // git takes the start of a hash.
    for (const [whole, now] of this.#live)
      if (HASH.test(whole) && whole.startsWith(was)) return now.slice(0, was.length);
    return undefined;
  }

  /** A value may be cut across fragments. Its live form goes into the one where it began. Says whether there was any. */
  #rewrite(pieces: readonly Piece[], pattern: RegExp): boolean {
    const joined = pieces.map(({ text }) => text).join('');
    const found = [...joined.matchAll(pattern)].flatMap(({ 0: was, index }) => {
      const now = this.#liveFor(was, joined.slice(Math.max(0, index - 40), index));
      return now === undefined ? [] : { was, now, index };
    });
    if (found.length === 0) return false;
    const units = joined.split('');
    for (const { was, now, index } of found) {
      units.fill('', index, index + was.length)[index] = now;
      this.#copied.add(was).add(now);
    }
    let from = 0;
    for (const { text, write } of pieces) {
      write(units.slice(from, from + text.length).join(''));
      from += text.length;
    }
    return true;
  }
}
