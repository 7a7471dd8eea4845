import { afterEach, expect, test, vi } from 'vitest';
import { millisOf } from '../../tree/rules/chain.ts';
import { memoryTree } from '../../tree/testing/memory-tree.ts';
import { readConfig } from '../platform/config.ts';
import { requireQuota } from './quota.ts';
import { addUsage, DAY_MS, noUsage } from './usage.ts';

const { quotas } = readConfig({});

afterEach(() => vi.useRealTimers());

const lastSubmission = ({ lines }) =>
  lines.map((line) => JSON.parse(line)).findLast(({ envelope }) => envelope.body.type === 'NodeSubmitted');

/** Whether a new key's version gets in, `later` milliseconds after the tree's last one did. */
function admitting(tree, usage, later = 0) {
  const { envelope, consensusNanos } = lastSubmission(tree);
  vi.setSystemTime(millisOf(consensusNanos) + later);
  const write = { envelope: { ...envelope, pub: 'a new key' }, charge: 4096, neighbours: [] };
  return () => requireQuota(tree.state, usage, write, quotas);
}

test('the defaults are those that the limits name', () => {
  expect(quotas).toEqual({
    requestsPerAddress: 6000,
    badRequestsPerAddress: 300,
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
  for (let i = 0; i < 49; i++) await tree.submit({ by: `author ${i % 4}` });
  expect(admitting(tree, noUsage())).not.toThrow();
  const last = await tree.submit();
  expect(admitting(tree, noUsage(), DAY_MS - 1000)).toThrow('50 versions waiting');
  expect(admitting(tree, noUsage(), DAY_MS)).not.toThrow();
  await tree.check(last, 'not-scored');
  expect(admitting(tree, noUsage())).not.toThrow();
});

test.each([
  [500, 4096, '500 versions a day'],
  [100, 1024 * 1024, '100 MB a day'],
])('%d versions of %d bytes fill a day, and the next day starts empty', async (count, bytes, limit) => {
  const tree = await memoryTree();
  await tree.submit();
  const usageOf = (versions) =>
    Array(versions)
      .fill(lastSubmission(tree))
      .reduce((usage, entry) => addUsage(usage, tree.state, entry, bytes), noUsage());
  expect(admitting(tree, usageOf(count - 1))).not.toThrow();
  expect(admitting(tree, usageOf(count))).toThrow(limit);
  expect(admitting(tree, usageOf(count), DAY_MS)).not.toThrow();
});

test("the host's check counts towards the share of the version's author", async () => {
  const tree = await memoryTree();
  const version = await tree.submit();
  await tree.check(version, 'typecheck-failed');
  const { byKey } = addUsage(noUsage(), tree.state, JSON.parse(tree.lines.at(-1)), 5000);
  expect(byKey).toEqual({ [version.author]: { versions: 0, bytes: 5000 } });
});
