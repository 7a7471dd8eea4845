import { beforeEach, expect, test, vi } from 'vitest';
import { BODIES, plant } from '../../../tests/kits/host.ts';
import { startRig, useRigClock } from '../../ledger/testing/rig.ts';
import { submit } from '../../ledger/testing/story.ts';
import { queueOf } from '../../platform/messages.ts';
import { noteWaiting, runSideBySide } from './side-by-side.ts';

useRigClock();

let rig;

beforeEach(async () => {
  rig = await startRig();
  for (const tree of ['slow', 'other']) await plant(rig, { tree });
});

/** Submits a version, and gives the message for it, which the queue delivers to nobody. */
async function waiting(tree, body) {
  const id = await submit(rig.client, tree, body);
  await rig.step(tree, (ledger) => ledger.tick());
  const message = rig.queue.pop();
  await noteWaiting(rig.platform.db, message);
  return { message, isChecked: async () => (await rig.client.version(tree, id)).code !== 'UNCHECKED' };
}

/** The runs of a harness that holds this mark go on only once the test lets them. */
function holdRuns(mark) {
  const held = { count: 0, ...Promise.withResolvers() };
  rig.around = async (point, run, job) => {
    if (point === 'sandbox' && job.attempts && JSON.stringify(job).includes(mark)) {
      held.count++;
      await held.promise;
    }
    return run();
  };
  return held;
}

/** Makes whatever runs a long part, and waits for what the consumer does at its next looks. */
function passTimeUntil(check) {
  vi.setSystemTime(Date.now() + 5000);
  return vi.waitFor(async () => expect(await check()).toBe(true), { timeout: 60_000 });
}

test("a consumer that is held by one long task checks another tree's version meanwhile, and its own tree's", async () => {
  const held = holdRuns('A long task');
  const long = await waiting('slow', `// A long task\n${BODIES.tie}`);
  const invocation = runSideBySide(rig.platform, long.message);
  await passTimeUntil(() => held.count === 1);
  for (const tree of ['other', 'slow']) await passTimeUntil((await waiting(tree, BODIES.win)).isChecked);
  expect(await long.isChecked()).toBe(false);
  held.resolve();
  await invocation;
  expect(await long.isChecked()).toBe(true);
});

test('a part that ends in its usual time leaves other messages to other consumers', async () => {
  const [first, second] = [await waiting('slow', BODIES.tie), await waiting('other', BODIES.tie)];
  await runSideBySide(rig.platform, first.message);
  expect([await first.isChecked(), await second.isChecked()]).toEqual([true, false]);
});

test("no more parts run together than D1's queries for one invocation allow", async () => {
  const held = holdRuns('A long task');
  const long = (n) => waiting('slow', `// A long task, ${n}\n${BODIES.tie}`);
  const invocation = runSideBySide(rig.platform, (await long(1)).message);
  await passTimeUntil(() => held.count === 1);
  for (const n of [2, 3]) {
    await long(n);
    await passTimeUntil(() => held.count === n);
  }
  await long(4);
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(rig.rows("select name from notes where name like 'waiting/%'")).toEqual([{ name: 'waiting/slow' }]);
  held.resolve();
  await invocation;
});

test("the cron's work goes on a queue of its own", () => {
  const messages = [{ tree: 'slow', id: 1 }, { job: 'anchor' }, { job: 'sweep' }, { job: 'verify' }, { job: 'move' }];
  expect(messages.map(queueOf)).toEqual(['checks', 'jobs', 'jobs', 'jobs', 'jobs']);
});
