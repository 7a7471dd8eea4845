import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { firstObjects } from '../../tree/audit/batched-source.ts';
import { absentObjects, bucketStore } from './object-store.ts';

vi.spyOn(console, 'error').mockImplementation(() => {});

/** As R2 does, it refuses a write to a key that has just been written. */
function strictBucket() {
  const files = new Map();
  const written = new Set();
  const bucket = {
    get: async (key) => files.get(key),
    has: async (key) => files.has(key),
    async put(key, bytes) {
      if (written.has(key)) throw new Error('Reduce your concurrent request rate for the same object. (10058)');
      written.add(key);
      files.set(key, bytes);
    },
  };
  return { files, written, store: bucketStore(bucket) };
}

test('any text comes back byte for byte', async () => {
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'binary' }), fc.nat(300), async (text, times) => {
      const { store } = strictBucket();
      const body = `{${text.repeat(times)}}`;
      await store.put([{ id: 'a', body }]);
      expect(await store.get('a')).toBe(body);
    }),
    { seed: 1 },
  );
});

test('writers of one object all succeed, together or in turn, and it is kept compressed', async () => {
  const { store, files } = strictBucket();
  const object = { id: 'a', body: 'The same report. '.repeat(1000) };
  await Promise.all([store.put([object, object]), store.put([object])]);
  await store.put([object]);
  expect([...files.values()].map(({ length }) => length < 100)).toEqual([true]);
  expect(await absentObjects(store, ['a', 'b', 'b'])).toEqual(['b']);
});

test('a file that is cut short counts as missing, and the next put mends it', async () => {
  const { store, files, written } = strictBucket();
  const object = { id: 'a', body: 'Some text that is long enough to cut.' };
  await store.put([object]);
  files.set('a.br', files.get('a.br').subarray(0, 9));
  expect(await store.get('a')).toBeUndefined();
  await expect(store.put([object])).rejects.toMatchObject({ code: 'unavailable' });
  written.clear();
  await store.put([object]);
  expect(await store.get('a')).toBe(object.body);
});

test('an answer holds the objects in order, and stops at 4 MB', async () => {
  const { store } = strictBucket();
  await store.put([{ id: 'a', body: '語'.repeat(300_000) }]);
  const bodies = await firstObjects(store.get, ['none', ...Array(9).fill('a')]);
  expect(bodies.map((body) => body?.length)).toEqual([undefined, ...Array(4).fill(300_000)]);
});
