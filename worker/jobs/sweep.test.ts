import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createTree } from '../../client/owner.ts';
import { CRON_MS } from '../../schema/limits.ts';
import { addTasks, keyNamed, seedNamed } from '../../tests/kits/host.ts';
import { startRig, useRigClock } from '../ledger/testing/rig.ts';
import { consume } from './consumer.ts';
import { lastHeartbeat } from './heartbeat.ts';
import { startHedera } from './hedera/testing/kit.ts';
import { runScheduled } from './scheduled.ts';

useRigClock();
const NAMES = Array.from({ length: 160 }, (_, n) => `t-${String(n).padStart(3, '0')}`);
const hedera = await startHedera();
let rig;

beforeAll(async () => {
  rig = await startRig({
    ...hedera.settings,
    PETRI_VERIFIER_KEY: seedNamed('first'),
    PETRI_UPSTREAM: 'http://upstream.invalid',
  });
  vi.stubGlobal('fetch', (url, { headers }) => rig.request(url.replace('http://upstream.invalid', ''), { headers }));
  const owner = await keyNamed('owner');
  for (const tree of NAMES) {
    rig.address = tree;
    vi.setSystemTime(Date.now() + 1000);
    await createTree(rig.client, owner, { tree, tasks: addTasks(1), runs: 1, model: 'sample' });
  }
});
afterAll(() => {
  vi.unstubAllGlobals();
  return hedera.stop();
});

/** Takes every message. Gives them, and the most queries that one cost. */
async function drain() {
  const messages = [];
  let mostQueries = 0;
  while (rig.queue.length > 0) {
    const before = rig.queries;
    messages.push(rig.queue.shift());
    await consume(rig.platform, messages.at(-1));
    mostQueries = Math.max(mostQueries, rig.queries - before);
  }
  const treesOf = (job) => messages.flatMap((message) => (message.job === job ? message.tree : [])).sort();
  return { treesOf, mostQueries };
}

const retry = async (query = '') => JSON.parse(await rig.client.connection.text(`/v1/admin/retry${query}`, {}));

function watchRetries() {
  const calls = vi.spyOn(rig.platform, 'callLedger').mockClear();
  return () => calls.mock.calls.flatMap(([tree, method]) => (method === 'retry' ? tree : [])).sort();
}

test('the cron only enqueues, and then each tree has a message of its own with few queries', async () => {
  const before = rig.queries;
  await runScheduled(rig.platform);
  expect([rig.queries - before, rig.queue.map(({ job, of }) => `${job} ${of}`).sort()]).toEqual([
    2,
    ['sweep anchor', 'sweep verify'],
  ]);
  expect(await lastHeartbeat(rig.platform.db, 'cron')).toBe(Date.now());
  const { treesOf, mostQueries } = await drain();
  expect([treesOf('anchor'), treesOf('verify')]).toEqual([NAMES, NAMES]);
  expect(mostQueries).toBeLessThan(20);

  await runScheduled(rig.platform);
  expect((await drain()).treesOf('anchor')).toEqual([]);
});

test('a message that a later tick has overtaken is dropped', async () => {
  const before = rig.queries;
  for (const job of ['anchor', 'verify'])
    await consume(rig.platform, { job, tree: NAMES[0], sentAt: Date.now() - CRON_MS - 1 });
  expect(rig.queries).toBe(before);
});

test('a retry with no cursor wakes one page, and every other tree from the queue', async () => {
  const retried = watchRetries();
  expect(await retry()).toEqual({ trees: NAMES.length });
  expect(retried()).toEqual(NAMES.slice(0, 50));
  await drain();
  expect(retried()).toEqual(NAMES);
});

test('a retry with a cursor goes a page at a time', async () => {
  const retried = watchRetries();
  const pages = [];
  for (let after = ''; after !== undefined; after = pages.at(-1).next) pages.push(await retry(`?after=${after}`));
  expect([pages.map(({ trees }) => trees), retried(), rig.queue]).toEqual([[50, 50, 50, 10], NAMES, []]);
});

test('a ledger that does not answer a retry holds up no other, and is left to the queue', async () => {
  const retried = watchRetries();
  rig.platform.callLedger.mockRejectedValueOnce(new Error('It is restarting.'));
  await retry('?after=');
  expect([retried(), (await drain()).treesOf('retry')]).toEqual([NAMES.slice(0, 50), [NAMES[0]]]);
});
