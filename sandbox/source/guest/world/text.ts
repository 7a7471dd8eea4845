import { bytesOf } from './kinds.ts';

const TAIL = '[\\x80-\\xbf]';
const THREE = '\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|[\\xe1-\\xec\\xee\\xef][\\x80-\\xbf]';
const FOUR = '\\xf0[\\x90-\\xbf]|\\xf4[\\x80-\\x8f]|[\\xf1-\\xf3][\\x80-\\xbf]';
const WHOLE = `[\\xc2-\\xdf]${TAIL}|(?:${THREE})${TAIL}|(?:${FOUR})${TAIL}{2}`;
const STARTED = `${THREE}|(?:${FOUR})${TAIL}?|[\\xc2-\\xf4]`;

// These match UTF-8 in a string that has one character for each byte.
const SEQUENCE = new RegExp(`(${WHOLE})|${STARTED}|[\\x80-\\xff]`, 'g');
const UNFINISHED = new RegExp(`(?:${STARTED})$`);

export function charactersOf(codes: Uint8Array | Uint16Array): string {
  let text = '';
  for (let at = 0; at < codes.length; at += 4096)
    text += Reflect.apply(String.fromCharCode, undefined, codes.subarray(at, at + 4096));
  return text;
}

export class TextEncoder {
  get encoding(): string {
    return 'utf-8';
  }

  encode(text: unknown = ''): Uint8Array {
    const binary = unescape(encodeURIComponent(String(text).toWellFormed()));
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
  }
}

export class TextDecoder {
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held = '';
  #started = false;

  constructor(label = 'utf-8', { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(label)) throw new RangeError(`The engine decodes only UTF-8, and not ${label}.`);
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  get encoding(): string {
    return 'utf-8';
  }

  decode(input: ArrayBuffer | ArrayBufferView = new ArrayBuffer(0), { stream = false } = {}): string {
    const binary = this.#held + charactersOf(bytesOf(input));
    this.#held = (stream && UNFINISHED.exec(binary.slice(-3))?.[0]) || '';

    const text = binary
      .slice(0, binary.length - this.#held.length)
      .replace(new RegExp(SEQUENCE), (_, whole?: string) => {
        if (whole) return decodeURIComponent(escape(whole));
        if (this.fatal) throw new TypeError('The bytes are not valid UTF-8.');
        return '\ufffd';
      });
    const dropMark = !this.#started && !this.ignoreBOM && text.startsWith('\ufeff');
    this.#started = stream && (this.#started || text !== '');
    return dropMark ? text.slice(1) : text;
  }
}
