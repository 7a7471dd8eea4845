import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPlainData, marshal } from './marshal.ts';

const bytes = (text) => Buffer.from(text, 'latin1');

test('what the host writes is plain data, and is not once its last text is cut', async () => {
  const atom = fc.oneof(fc.string({ unit: 'binary' }), fc.boolean(), fc.integer(), fc.uint8Array());
  await fc.assert(
    fc.property(fc.array(fc.oneof(atom, fc.array(atom))), fc.integer({ min: 1, max: 8 }), (items, cut) => {
      const message = marshal([...items, 'last']);
      expect([isPlainData(message), isPlainData(message.subarray(0, -cut))]).toEqual([true, false]);
    }),
    { seed: 1 },
  );
});

test('a text may be referred to again', () => {
  expect(isPlainData(bytes('\xa9\x02\xfa\x01ar\x01\0\0\0'))).toBe(true);
});

test.each([
  ['a tuple that holds itself', '\xa9\x01r\0\0\0\0'],
  ['a reference to nothing', 'r\0\0\0\0'],
  ['a flagged None, which would shift the references', ')\x03\xce\xa9\x01r\0\0\0\0'],
  ['code', 'c'],
  ['a dict', '{0'],
  ['a set', '<\0\0\0\0'],
  ['a negative length', 's\xff\xff\xff\xff'],
])('%s is refused', (_, message) => {
  expect(isPlainData(bytes(message))).toBe(false);
});
