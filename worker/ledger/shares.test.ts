import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortfallOf } from './shares.ts';

/** A pool that takes one place at a time. A key's address is its first letter. */
function poolOf(limit, listed = []) {
  const held = [];
  const spentBy = (key) => held.filter((other) => other === key).length;
  function take(key) {
    const neighbours = [...new Set(held)].filter((other) => other !== key && other[0] === key[0]);
    const pool = { limit, adding: 1, total: held.length, spentBy };
    const shortfall = shortfallOf(pool, { key, neighbours, listed: new Set(listed) });
    if (!shortfall) held.push(key);
    return shortfall?.of;
  }
  function flood(keyOf) {
    for (let taken = 0; ; taken++) {
      const refusal = take(keyOf(taken));
      if (refusal) return [taken, refusal];
    }
  }
  return { held, take, flood };
}

test('a key or an address gets a quarter, and a listed key half', () => {
  expect(poolOf(100).flood(() => 'a')).toEqual([25, 'key']);
  expect(poolOf(100).flood((n) => `a${n}`)).toEqual([25, 'address']);
  expect(poolOf(100, ['L']).flood(() => 'L')).toEqual([50, 'key']);
});

test('the last quarter is kept only on a tree that lists keys', () => {
  const anywhere = (n) => String.fromCodePoint(0x100 + n);
  expect(poolOf(100).flood(anywhere)).toEqual([100, 'tree']);
  expect(poolOf(100, ['L']).flood(anywhere)).toEqual([75, 'reserve']);
});

test('whatever strangers and a greedy listed key do, a listed key gets its quarter and the limit holds', async () => {
  const writes = fc.array(fc.constantFrom('a1', 'a2', 'b1', 'c1', 'd1', 'd2', 'Greedy'), { size: 'large' });
  const property = fc.property(fc.integer({ min: 4, max: 60 }), writes, (limit, keys) => {
    const { held, take, flood } = poolOf(limit, ['Greedy', 'Listed']);
    const [greedy] = flood(() => 'Greedy');
    expect(greedy).toBeLessThan(limit);
    for (const key of keys) take(key);
    expect(flood(() => 'Listed')[0]).toBeGreaterThanOrEqual(Math.floor(limit / 4));
    expect(held.length).toBeLessThanOrEqual(limit);
  });
  await fc.assert(property);
});
