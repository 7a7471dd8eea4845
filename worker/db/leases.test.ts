import { afterEach, expect, test, vi } from 'vitest';
import { LEASE_MS, takeLease, withLease } from './leases.ts';
import { memoryDatabase } from './testing/memory.ts';

afterEach(() => vi.useRealTimers());

test('the lease of a holder that died runs out', async () => {
  const { db } = await memoryDatabase();
  expect(await takeLease(db, 'job', 'dead', 0)).toBe(true);
  expect(await takeLease(db, 'job', 'next', LEASE_MS - 1)).toBe(false);
  expect(await takeLease(db, 'job', 'next', LEASE_MS)).toBe(true);
  expect(await takeLease(db, 'job', 'dead', LEASE_MS + 1)).toBe(false);
});

test('long work keeps its lease, and work that throws gives it up', async () => {
  const { db } = await memoryDatabase();
  vi.useFakeTimers();
  const work = withLease(db, 'job', async () => {
    await vi.advanceTimersByTimeAsync(LEASE_MS * 3);
    throw new Error(`A rival got ${await withLease(db, 'job', async () => 'in')}.`);
  });
  await expect(work).rejects.toThrow('A rival got undefined.');
  expect(await withLease(db, 'job', async () => 'in')).toBe('in');
});
