import { afterEach, expect, test, vi } from 'vitest';
import { millisOf } from '../../tree/rules/chain.ts';
import { memoryTree } from '../../tree/testing/memory-tree.ts';
import { readConfig } from '../platform/config.ts';
import { addUsage, NO_USAGE, requireQuota } from './quota.ts';

const DAY_MS = 86_400_000;
const { quotas } = readConfig({});

afterEach(() => vi.useRealTimers());

/** Whether one more version like the tree's last gets in, `later` milliseconds after that one did. */
function admitting({ state, lines }, usage, later = 0) {
  const { envelope, consensusNanos } = lines
    .map((line) => JSON.parse(line))
    .findLast(({ envelope }) => envelope.body.type === 'NodeSubmitted');
  vi.setSystemTime(millisOf(consensusNanos) + later);
  return () => requireQuota(state, usage, envelope, 4096, quotas);
}

test('the defaults are those that the limits name', () => {
  expect(quotas).toEqual({
    writesPerKey: 60,
    writesPerAddress: 300,
    waiting: 50,
    versionsPerDay: 500,
    mbPerDay: 100,
    replicationsPerDay: 20,
  });
});

test("50 versions may wait, not counting the owner's, those that have a check, or those a day old", async () => {
  const tree = await memoryTree();
  await tree.submit({ by: 'owner' });
  for (let i = 0; i < 49; i++) await tree.submit({ by: `author ${i % 3}` });
  expect(admitting(tree, NO_USAGE)).not.toThrow();
  const last = await tree.submit();
  expect(admitting(tree, NO_USAGE, DAY_MS - 1000)).toThrow('50 versions waiting');
  expect(admitting(tree, NO_USAGE, DAY_MS)).not.toThrow();
  await tree.check(last, 'not-scored');
  expect(admitting(tree, NO_USAGE)).not.toThrow();
});

test.each([
  [500, 4096, '500 versions a day'],
  [100, 1024 * 1024, '100 MB a day'],
])('%d versions of %d bytes fill a day, and the next day starts empty', async (count, bytes, limit) => {
  const tree = await memoryTree();
  await tree.submit();
  const entry = JSON.parse(tree.lines.at(-1));
  const usageOf = (versions) =>
    Array(versions)
      .fill()
      .reduce((usage) => addUsage(usage, entry, bytes), NO_USAGE);
  expect(admitting(tree, usageOf(count - 1))).not.toThrow();
  expect(admitting(tree, usageOf(count))).toThrow(limit);
  expect(admitting(tree, usageOf(count), DAY_MS)).not.toThrow();
});
