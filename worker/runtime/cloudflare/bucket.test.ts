import { createHash } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { r2Bucket } from './bucket.ts';

const BYTES = new Uint8Array([1, 2, 3]);

test('a write that comes too soon after another to its key is sent again a second later, with its hash', async () => {
  const times = [];
  const put = vi.fn(async () => {
    if (times.push(performance.now()) === 1)
      throw new Error('put: Reduce your concurrent request rate for the same object. (10058)');
  });
  await r2Bucket({ put }).put('key', BYTES);
  expect(times[1] - times[0]).toBeGreaterThan(1000);
  expect(Buffer.from(put.mock.lastCall[2].sha256)).toEqual(createHash('sha256').update(BYTES).digest());
});

test("any other failure is the caller's at once", async () => {
  const put = vi.fn(() => Promise.reject(new Error('put: We encountered an internal error. (10001)')));
  await expect(r2Bucket({ put }).put('key', BYTES)).rejects.toThrow('10001');
  expect(put).toHaveBeenCalledOnce();
});
