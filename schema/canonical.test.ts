import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical } from './canonical.ts';

const key = fc.stringMatching(/^[a-z][A-Za-z0-9]{0,5}$/);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.boolean(),
    fc.maxSafeInteger(),
    fc.string({ unit: 'binary' }),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

const reversed = (item) => {
  if (Array.isArray(item)) return item.map(reversed);
  if (typeof item !== 'object') return item;
  return Object.fromEntries(
    Object.entries(item)
      .reverse()
      .map(([name, member]) => [name, reversed(member)]),
  );
};

test('it reads back as the value that was written', async () => {
  await fc.assert(fc.property(value, (item) => void expect(JSON.parse(canonical(item))).toEqual(item)));
});

test('the order in which keys were set makes no difference', async () => {
  await fc.assert(fc.property(value, (item) => void expect(canonical(reversed(item))).toBe(canonical(item))));
});

test('text is written as JSON writes it', async () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.stringMatching(/^[\w./-]*[\n"\\]?$/));
  await fc.assert(fc.property(text, (item) => void expect(canonical(item)).toBe(JSON.stringify(item))));
});

test('keys sort by code unit, with no spaces and only the escapes that JSON needs', () => {
  expect(canonical({ b: [1, -0], aa: 'é\n\u001f\u2028"', aZ: true, gone: undefined })).toBe(
    '{"aZ":true,"aa":"é\\n\\u001f\u2028\\"","b":[1,0]}',
  );
});

test.each([
  ['null', null],
  ['the number 0.5', 0.5],
  ['the number NaN', Number.NaN],
  ['the number 9007199254740992', 2 ** 53],
  ['a lone surrogate', '\ud800'],
  ['the key "Key"', { Key: 1 }],
  ['the key "__proto__"', JSON.parse('{"__proto__":1}')],
  ['undefined', new Array(1)],
  ['bigint', 1n],
  ['anything but plain data', new Map()],
])('it refuses %s', (what, item) => {
  expect(() => canonical({ nested: [item] })).toThrow(`cannot hold ${what}`);
});
