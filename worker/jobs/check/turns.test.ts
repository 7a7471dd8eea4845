import { expect, test } from 'vitest';
import { contentId } from '../../../schema/ids.ts';
import { keyNamed } from '../../../tests/kits/host.ts';
import { useRigClock } from '../../ledger/testing/rig.ts';
import { plantScripted } from './testing/scripted.ts';

useRigClock();

/** Time passes at 1e5 fuel a millisecond, so this takes 22 s to reach the limit of 2e9. */
const LOOP = [{ fuel: 2e8 }];
const LOOP_MS = 22_000;

/** Two seconds for the tree's 20 tasks. */
const GOOD = [{ fuel: 1e7 }];

const plantOpen = (options) =>
  plantScripted({ tasks: 20, settings: { PETRI_MAX_WAITING: '400', PETRI_REPLICATIONS_PER_DAY: '400' }, ...options });

/** Posts a version once the consumers have been busy for a while, and gives the time until its check. */
async function timeToCheck({ rig, tree, post, drain }, consumers, steps, whileWaiting = () => {}) {
  let posted;
  const waited = await drain(consumers, async (now) => {
    if (now < 3000) return;
    posted ??= { at: now, id: await post(steps, 'honest') };
    whileWaiting();
    if (!(await rig.client.version(tree, posted.id)).checkDue) throw now - posted.at;
  }).catch((thrown) => thrown);
  expect((await rig.client.version(tree, posted.id)).scoreBp).toBe(10_000);
  return waited;
}

test.each([1, 8])(
  "with %d consumers, a good version waits for less than one of another key's 49 endless loops",
  async (consumers) => {
    const host = await plantOpen();
    for (let i = 0; i < 49; i++) await host.post(LOOP, 'flooder');
    let longestQueue = 0;
    const watchQueue = () => {
      longestQueue = Math.max(longestQueue, host.rig.queue.length);
    };
    expect(await timeToCheck(host, consumers, GOOD, watchQueue)).toBeLessThan(LOOP_MS / 2);
    expect(longestQueue).toBeLessThanOrEqual(consumers + 1);
  },
);

test('a check in many parts gets half of the time, however long the parts of the other key are', async () => {
  const host = await plantOpen({ policy: { fuel: 1e11 } });
  await host.post([{ fuel: 1e9 }], 'flooder');
  // It needs 20 s, and each part of the other needs 10 s.
  expect(await timeToCheck(host, 1, [{ fuel: 1e8 }])).toBeLessThanOrEqual(2 * 20_000 + 10_000);
});

test("a replication uses the turns of the key that posted it, and not those of the version's author", async () => {
  const host = await plantOpen();
  const { rig, tree, replies } = host;
  const node = await host.post([{ fuel: 9e7 }], 'honest');
  await rig.settle();
  for (const model of ['sample', 'second', 'third']) {
    const tape = { protocol: 'petri/tape/1', model, replies };
    const body = { type: 'ReplicationRecorded', tree, node, model, tape: contentId(tape), last: true };
    await rig.client.append(await keyNamed('flooder'), body, [tape]);
  }
  expect(await timeToCheck(host, 1, GOOD)).toBeLessThan(LOOP_MS / 2);
});

test('a stream of fresh keys does not starve a key that was there before them', async () => {
  const host = await plantOpen();
  let fresh = 0;
  const arrive = () => host.post(GOOD, `fresh ${fresh++}`);
  // They alone would keep the consumer busy, and each needs a third of the time that this does.
  const id = await host.post([{ fuel: 3e7 }], 'honest');
  await host.drain(1, async (now) => {
    const { checkDue } = await host.rig.client.version(host.tree, id);
    while (checkDue && fresh < 30 && fresh <= now / 2000 + 1) await arrive();
  });
  expect(fresh).toBeLessThan(25);
});

test('a key at its share of the waiting places is told about how long a check takes', async () => {
  const { rig, post, drain } = await plantScripted({ tasks: 20, settings: { PETRI_MAX_WAITING: '4' } });
  for (let i = 0; i < 8; i++) {
    await post(LOOP, 'flooder');
    await drain(1);
  }
  await post(LOOP, 'flooder');
  const refusals = [];
  rig.around = async (point, run) => {
    const answer = await run();
    if (point === 'call append') refusals.push(answer);
    return answer;
  };
  await expect(post(LOOP, 'flooder')).rejects.toThrow('waiting for their check');
  expect(refusals[0].retryAfter * 1000).toSatisfy((ms) => ms > 0.8 * LOOP_MS && ms <= LOOP_MS);
});
