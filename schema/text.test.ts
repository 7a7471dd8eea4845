import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { byteLength, compareUtf8 } from './bytes.ts';
import { parseJson } from './parse.ts';
import { cleanText, cutText, isOneLine, oneLine, printable } from './text.ts';

const odd = fc.constantFrom(
  '\r',
  '\n',
  '\r\n',
  '\ufeff',
  '\ud800',
  '\u001b[2J',
  '\u009b',
  '\u2028',
  '\u202e',
  '😀',
  ' ',
);
const text = fc.array(fc.oneof(odd, fc.string({ unit: 'binary', maxLength: 3 }))).map((parts) => parts.join(''));

test('text saved with a BOM and CRLF is the same as clean text, and cleaning twice changes nothing', async () => {
  await fc.assert(
    fc.property(text.map(cleanText), (clean) => {
      expect(cleanText(clean)).toBe(clean);
      expect(cleanText(`\ufeff${clean.replaceAll('\n', '\r\n')}`)).toBe(clean);
    }),
  );
});

test('one line holds nothing that starts a row, moves a cursor or reorders text', async () => {
  await fc.assert(
    fc.property(
      text,
      fc.integer({ min: 1, max: 30 }),
      (any, max) => isOneLine(oneLine(any, max)) && oneLine(any, max).length <= max,
    ),
  );
  expect(oneLine('a\r\n## b\u001b[2J\u202e')).toBe('a ## b\\u001b[2J\\u202e');
});

test('printable JSON is still the same JSON', async () => {
  await fc.assert(fc.property(text, (any) => JSON.parse(printable(JSON.stringify(any))) === any));
});

test('cut text fits its bytes and splits no character', async () => {
  await fc.assert(
    fc.property(
      text,
      fc.integer({ min: 6, max: 40 }),
      (any, max) => byteLength(cutText(any, max)) <= max && cutText(any, max).isWellFormed(),
    ),
  );
  expect(cutText('😀😀😀😀', 13)).toBe('😀\n[cut]');
});

test('paths sort as their UTF-8 bytes do', async () => {
  const path = fc.string({ unit: 'binary', maxLength: 3 });
  await fc.assert(
    fc.property(path, path, (a, b) => Math.sign(compareUtf8(a, b)) === Buffer.compare(Buffer.from(a), Buffer.from(b))),
  );
});

test('JSON may nest 32 levels, and brackets inside a string do not count', () => {
  const nested = (levels, inner = '') => '['.repeat(levels) + inner + ']'.repeat(levels);
  expect(parseJson(nested(32, '"\\"[[["'), 'it')).toBeInstanceOf(Array);
  expect(() => parseJson(nested(33), 'it')).toThrow('limit of 32 levels');
});
