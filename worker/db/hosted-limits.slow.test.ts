// Local D1 enforces only one of hosted D1's limits. The rig refuses a statement or a parameter that is too large, and
// these tests add the limits on a row and on an invocation, for the largest things that a tree can hold.
import { beforeAll, expect, test } from 'vitest';
import { createTree } from '../../client/owner.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { LIMITS } from '../../schema/limits.ts';
import { pack } from '../../schema/objects.ts';
import { childRequest, tapeRequest } from '../../tests/api/calls.ts';
import { everyRun, reportOn } from '../../tests/api/reports.ts';
import { addTask, addTasks, keyNamed, plant } from '../../tests/kits/host.ts';
import { runCheck } from '../jobs/check/host-check.ts';
import { startRig, useRigClock } from '../ledger/testing/rig.ts';

const D1 = { queries: 1000, rowBytes: 2_000_000 };

useRigClock();

const upTo = (count) => [...Array(count).keys()];
const slotOf = (run, call) => ({ request: String(run * 100 + call).padStart(64, '0'), run, repeat: 0 });
const wanted = (run, call) => ({ ...slotOf(run, call), call: { messages: [], maxTokens: 1 } });
const replyAt = (slot, text = '') => ({ ...slot, text, stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 });

/** In place of the engine, the harness that costs the database most: it spends every call, one at a time, and fails. */
function greediest(job) {
  if (!job.attempts) return {};
  return job.attempts.map(({ run }) => {
    const spent = { fuel: 1, tokens: 1, used: [], events: [] };
    const answered = job.replies.filter((reply) => reply.run === run).length;
    if (answered < job.budget.calls) return { ...spent, end: 'missing', missing: [wanted(run, answered)] };
    const large = /^\d\D/.test(job.task.taskId);
    const events = large ? [{ type: 'log', kind: `Run ${run}`, data: '"'.repeat(LIMITS.traceBytes) }] : [];
    return { ...spent, events, end: 'failed', outcome: 'harness-error', error: '"'.repeat(200) };
  });
}

let rig;
let owner;

async function counted(invocation) {
  const before = rig.queries;
  const result = await invocation();
  expect(rig.queries - before).toBeLessThanOrEqual(D1.queries);
  return result;
}

beforeAll(async () => {
  [rig, owner] = await Promise.all([startRig(), keyNamed('owner')]);
  rig.around = (point, run, detail) => {
    if (point === 'sandbox') return greediest(detail);
    if (Array.isArray(detail)) for (const { sql } of detail) expect.assert(!/^\s*(begin|savepoint)/i.test(sql), sql);
    return run();
  };
  rig.settle = async () => {
    while (rig.queue.length + rig.alarms.size > 0)
      await counted(() => (rig.queue.length > 0 ? runCheck(rig.platform, rig.queue.shift()) : rig.fireAlarm()));
  };
});

function expectWithinLimits() {
  expect(rig.mostQueries).toBeLessThanOrEqual(D1.queries);
  for (const { name } of rig.rows("select name from sqlite_master where type = 'table'")) {
    const sizes = rig
      .rows('select name from pragma_table_info(?)', name)
      .map((column) => `ifnull(octet_length("${column.name}"), 0)`);
    const [{ bytes }] = rig.rows(`select ifnull(max(${sizes.join(' + ')}), 0) as bytes from "${name}"`);
    expect(bytes, name).toBeLessThanOrEqual(D1.rowBytes);
  }
}

function plantGreedy(count, runs, calls) {
  const tasks = upTo(count).map((n) => ({ ...addTask(n), id: String(n).padEnd(128, '語') }));
  const replies = upTo(runs).flatMap((run) => upTo(calls).map((call) => replyAt(slotOf(run, call))));
  return plant(rig, { tasks, runs, replies, budget: { calls, tokens: 1000, sandboxRuns: 0 } });
}

test('the most tasks and runs are checked, shown and reported on', async () => {
  const { tree, root, propose } = await plantGreedy(LIMITS.benchTasks, LIMITS.runs, 1);
  const child = await propose('// A child.');
  expect([root.failures.length, child.failures.length]).toEqual([1000, 1000]);
  await rig.client.append(await keyNamed('first'), ...(await reportOn(rig, child, everyRun('pass'))));
  for (const path of [`/t/${tree}`, `/t/${tree}/v/${child.id}`, `/v1/trees/${tree}/digest?at=6`])
    expect((await rig.request(path)).status).toBe(200);
  expectWithinLimits();
});

test.each([
  [130, 8],
  [25, 64],
])('%d tasks that each make %d calls in turn are checked', async (tasks, calls) => {
  expect((await plantGreedy(tasks, 3, calls)).root.failures).toHaveLength(tasks);
  expectWithinLimits();
});

test('8 MB of objects are stored at once, whatever their size and however much of them needs escaping', async () => {
  for (const [count, char, bytes] of [
    [7, '"', 2],
    [7, '語', 3],
    [50, '\\', 2],
    [999, '\0', 6],
  ]) {
    const room = Math.min(LIMITS.objectBytes, 7.5e6 / count) - 500;
    const tasks = addTasks(count).map((task) => ({ ...task, prompt: char.repeat(room / bytes) }));
    await rig.client.connection.text('/v1/admin/objects', { objects: tasks });
    await createTree(rig.client, owner, { tree: `full-${count}-${bytes}`, tasks });
    const { id, body } = pack(tasks.at(-1));
    expect(await rig.client.objects(id)).toBe(body);
  }
  expectWithinLimits();
});

test('a long tape is indexed, and more waiting versions than an invocation has queries are all checked', async () => {
  // A wake reads every waiting job, and a ledger as busy as this one is never evicted.
  rig.evicts = false;
  const planted = await plantGreedy(1, 1, 1);
  const post = async (request) => rig.client.post((await request).envelope, (await request).objects);
  // From here on the harness asks for a reply that is not on tape.
  const { around } = rig;
  const waiting = { fuel: 1, tokens: 0, used: [], events: [], end: 'missing', missing: [wanted(0, 99)] };
  rig.around = (point, run, job) => (job?.attempts ? job.attempts.map(() => waiting) : around(point, run, job));
  for (const _ of upTo(D1.queries + 1)) await post(childRequest(planted, owner));
  await rig.settle();

  const replies = upTo(5000).map((n) => replyAt({ request: sha256Hex(String(n)), run: 0, repeat: 0 }));
  await post(tapeRequest(planted, owner, replies));
  await rig.settle();
  expect(
    rig.rows('select count(*) as count from slots join tape_lists on id = list where name = ?', planted.tree),
  ).toEqual([{ count: 5001 }]);
  const versions = await rig.client.versions(planted.tree);
  expect(versions.filter(({ code, checkDue }) => code === 'NOT_SCORED' && !checkDue)).toHaveLength(1001);
  expectWithinLimits();
});
