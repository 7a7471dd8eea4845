import { utf8 } from './bytes.ts';

/** Control characters, line separators and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text as it is hashed: no BOM, LF line ends and well-formed Unicode. */
export function cleanText(text: string): string {
  return text
    .replace(/^\ufeff+/, '')
    .replace(/(?<!\r)\r+\n/g, '\n')
    .toWellFormed();
}

/** Someone else's text, with its lines and tabs kept and nothing left that a terminal would act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => (char === '\n' || char === '\t' ? char : escaped(char)));
}

/** Someone else's text as one printable line of at most `max` characters. */
export function oneLine(text: string, max = Number.POSITIVE_INFINITY): string {
  const line = printable(text.replace(/\s+/g, ' ').trim());
  return line.length <= max ? line : `${line.slice(0, max - 1).toWellFormed()}…`;
}

export function isOneLine(text: string): boolean {
  return text.search(UNPRINTABLE) < 0;
}

/** At most `max` bytes of the text, with a note when some was cut. */
export function cutText(text: string, max: number): string {
  const bytes = utf8(text);
  if (bytes.length <= max) return text.toWellFormed();
  const note = '\n[cut]';
  const kept = new TextDecoder().decode(bytes.subarray(0, Math.max(0, max - note.length)), { stream: true });
  return kept + note;
}
