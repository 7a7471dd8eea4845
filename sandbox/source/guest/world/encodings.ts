// The ways in which a `Buffer` turns text into bytes and back.
import { bytesOf } from './kinds.ts';
import { charactersOf, TextDecoder, TextEncoder } from './text.ts';

interface Encoding {
  bytes(text: string): ArrayLike<number>;
  text(bytes: Uint8Array): string;
}

const codesOf = (text: string): number[] => Array.from({ length: text.length }, (_, i) => text.charCodeAt(i));

/** As in Node, it skips what is not base64, and stops at the padding. */
function fromBase64(text: string): number[] {
  const digits = text
    .replace(/=.*|[^\w+/-]/gs, '')
    .replaceAll('-', '+')
    .replaceAll('_', '/');
  return codesOf(atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits));
}

const toBase64 = (bytes: Uint8Array): string => btoa(charactersOf(bytes));

const ENCODINGS: Record<string, Encoding> = {
  utf8: {
    bytes: (text) => new TextEncoder().encode(text),
    text: (bytes) => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes),
  },
  latin1: { bytes: codesOf, text: charactersOf },
  ascii: { bytes: codesOf, text: (bytes) => charactersOf(bytes.map((byte) => byte & 127)) },
  utf16le: {
    bytes: (text) => bytesOf(Uint16Array.from(codesOf(text))),
    text: (bytes) => charactersOf(new Uint16Array(bytes.slice(0, bytes.length & ~1).buffer)),
  },
  hex: {
    bytes: (text) => (text.match(/[\da-f]{2}/giy) ?? []).map((pair) => Number.parseInt(pair, 16)),
    text: (bytes) => Array.from(bytes, (byte) => (byte + 256).toString(16).slice(1)).join(''),
  },
  base64: { bytes: fromBase64, text: toBase64 },
  base64url: {
    bytes: fromBase64,
    text: (bytes) => toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', ''),
  },
};

function find(name: unknown): Encoding | undefined {
  const usual = String(name).toLowerCase().replace('-', '').replace('binary', 'latin1').replace('ucs2', 'utf16le');
  return Object.hasOwn(ENCODINGS, usual) ? ENCODINGS[usual] : undefined;
}

export const isEncoding = (name: unknown): boolean => find(name) !== undefined;

export function encodingNamed(name: unknown = 'utf8'): Encoding {
  const encoding = find(name);
  if (!encoding) throw new TypeError(`Unknown encoding: ${String(name)}`);
  return encoding;
}
