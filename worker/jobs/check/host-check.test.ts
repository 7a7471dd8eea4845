import { beforeEach, expect, test, vi } from 'vitest';
import { postReplies } from '../../../client/owner.ts';
import { BODIES, keyNamed, plant } from '../../../tests/kits/host.ts';
import { LedgerStorage } from '../../db/ledger-storage.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { MAX_ATTEMPTS } from '../../ledger/schedule/job.ts';
import { failAt, startRig, useRigClock } from '../../ledger/testing/rig.ts';
import { repliesFor, submit, TWO_CHUNKS, useSmallChunks } from '../../ledger/testing/story.ts';
import * as processes from '../../platform/process-id.ts';
import { runCheck } from './host-check.ts';

useRigClock();
useSmallChunks();

const tree = 'checks';
let rig;
let planted;

beforeEach(async () => {
  rig = await startRig();
  planted = await plant(rig, { tree, ...TWO_CHUNKS, replies: repliesFor() });
});

async function checksOf(node) {
  const bodies = (await rig.audit(tree)).lines.map((line) => JSON.parse(line).envelope.body);
  return bodies.filter((body) => body.type === 'NodeChecked' && body.node === node).map((body) => body.outcome);
}

async function runUntilChecked(node) {
  while ((await checksOf(node)).length === 0)
    await (rig.queue.length > 0 ? runCheck(rig.platform, rig.queue.shift()) : rig.fireAlarm());
}

const record = (prefix) => postReplies(rig.client, planted.owner, planted.settings, repliesFor({ prefix }), 'sample');

/** Submits a version, and takes its message out of the queue. The message then names it, as release 0.1's did. */
async function sent(body) {
  const node = await submit(rig.client, tree, body);
  await rig.fireAlarm();
  return { ...rig.queue.pop(), node, tapes: 1 };
}

/** The times at which the sandbox is given a job that holds `text`. With `failing`, each such job fails. */
function watchSandbox(text, failing = false) {
  const times = [];
  rig.around = (point, run, job) => {
    if (point !== 'sandbox' || !JSON.stringify(job).includes(text)) return run();
    times.push(Date.now());
    if (failing) throw new Error('The isolate died.');
    return run();
  };
  return times;
}

test('a message that the queue loses is sent again, each time after a longer wait', async () => {
  const { node } = await sent(BODIES.win);
  const times = [Date.now()];
  while (times.length < 4) {
    await rig.fireAlarm();
    if (rig.queue.pop()) times.push(Date.now());
  }
  expect(times.slice(1).map((time, i) => time - times[i])).toEqual([30_000, 60_000, 120_000]);
  await rig.settle();
  expect(await checksOf(node)).toEqual(['ok']);
});

test('a message that is delivered three times at once runs each task once', async () => {
  const message = await sent(BODIES.win);
  const runs = watchSandbox('"test":"require');
  await Promise.all([1, 2, 3].map(() => runCheck(rig.platform, message)));
  rig.queue.push(message, message);
  await rig.settle();
  expect([runs.length, await checksOf(message.node)]).toEqual([TWO_CHUNKS.tasks.length, ['ok']]);
});

test('a message that comes after its check, or names no tree, does nothing', async () => {
  const message = await sent(BODIES.notScored);
  await rig.settle();
  const jobs = watchSandbox('');
  rig.queue.push(message, { tree, node: planted.root.id, tapes: 1 }, { ...message, tree: 'gone' });
  await rig.settle();
  expect([jobs, await checksOf(message.node)]).toEqual([[], ['not-scored']]);
});

test('a version is checked again only for a tape that holds a reply it missed', async () => {
  const { id } = await planted.propose(BODIES.notScored);
  await record('Unrelated: ');
  expect((await rig.client.checked(tree, id)).checkDue).toBe(false);
  expect(await checksOf(id)).toEqual(['not-scored']);
  await record('Please: ');
  await rig.settle();
  expect(await checksOf(id)).toEqual(['not-scored', 'ok']);
});

test('a ledger that wakes searches no tape again', async () => {
  const { id } = await planted.propose(BODIES.notScored);
  await record('Unrelated: ');
  await rig.settle();
  rig.crash();
  const statements = [];
  rig.around = (point, run, queries) => {
    if (point === 'read') statements.push(queries[0].sql);
    return run();
  };
  await rig.client.tree(tree);
  expect([rig.alarms.size, statements.filter((sql) => sql.includes('"replies"'))]).toEqual([0, []]);
  await record('Please: ');
  await rig.settle();
  expect(await checksOf(id)).toEqual(['not-scored', 'ok']);
});

test("a verifier's report sets no alarm and writes nothing of the schedule", async () => {
  await planted.propose(BODIES.notScored);
  const { id } = await planted.propose(BODIES.win);
  const put = vi.spyOn(LedgerStorage.prototype, 'put');
  expect((await planted.verify(id)).status).toBe('accepted');
  expect([rig.alarms.size, put.mock.calls.filter(([key]) => key.startsWith('checks/'))]).toEqual([0, []]);
  put.mockRestore();
});

test('a check goes on from the work that release 0.1 saved for it', async () => {
  const message = await sent(BODIES.win);
  await runCheck(rig.platform, message);
  rig.rows("update work set summary = json_remove(summary, '$.peakFuel')");
  rig.storage(tree).clear('checks/');
  const runs = watchSandbox('"test":"require');
  await runCheck(rig.platform, { tree, node: message.node, tapes: 1 });
  expect([runs.length, await checksOf(message.node)]).toEqual([1, ['ok']]);
});

test.each([
  ['in the queue', () => {}],
  ['claimed', (message) => rig.ledger(tree).claim(message, { id: 'gone', process: processes.processId() })],
])('a server that restarts with a check %s goes on with it at once', async (_when, before) => {
  const message = await sent(BODIES.win);
  await before(message);
  const start = Date.now();
  rig.crash();
  const restarted = vi.spyOn(processes, 'processId').mockReturnValue('the next process');
  await rig.client.tree(tree);
  await runUntilChecked(message.node);
  restarted.mockRestore();
  expect(Date.now() - start).toBeLessThanOrEqual(1000);
});

test('a reset of the attempts that wakes no ledger is found when one next wakes', async () => {
  watchSandbox('Only a comment', true);
  const { id, actor } = await planted.propose(BODIES.tie);
  watchSandbox('');
  await rig.client.connection.text('/v1/admin/retry?wake=false', {});
  expect([actor, rig.alarms.size, (await rig.client.version(tree, id)).checkDue]).toEqual(['operator', 0, true]);
  await rig.settle();
  expect(await checksOf(id)).toEqual(['ok']);
});

test('a tape that arrives between two parts is not mixed into their check', async () => {
  const message = await sent(BODIES.notScored);
  await runCheck(rig.platform, message);
  await record('Please: ');
  await rig.settle();
  expect(await checksOf(message.node)).toEqual(['not-scored', 'ok']);
});

test('a version that is withdrawn while a part runs gets no check, and leaves no work behind', async () => {
  const message = await sent(BODIES.win);
  const withdrawal = {
    type: 'StatusChanged',
    tree,
    node: message.node,
    status: 'withdrawn',
    reason: '',
    verifiers: [],
  };
  rig.around = async (point, run) => {
    if (point === 'sandbox') await rig.client.append(await keyNamed('author'), withdrawal);
    return run();
  };
  await runCheck(rig.platform, message);
  await rig.settle();
  expect([await checksOf(message.node), rig.rows('select 1 from work')]).toEqual([[], []]);
});

test('a sandbox that keeps failing is retried with back-off, then left, with no verdict and no one held up', async () => {
  const tries = watchSandbox('Only a comment', true);
  const [unlucky, other] = [await submit(rig.client, tree, BODIES.tie), await submit(rig.client, tree, BODIES.win)];
  await runUntilChecked(other);
  expect(tries).toHaveLength(1);

  await rig.settle();
  expect(tries.slice(1).map((time, i) => (time - tries[i]) / 1000)).toEqual([1, 2, 4, 8, 16, 32, 64]);
  const stuck = { code: 'UNCHECKED', checkDue: false, actor: 'operator' };
  expect(await rig.client.version(tree, unlucky)).toMatchObject(stuck);

  rig.crash();
  await rig.client.tree(tree);
  expect(await rig.client.checked(tree, unlucky)).toMatchObject(stuck);
  expect([tries.length, await checksOf(unlucky)]).toEqual([MAX_ATTEMPTS, []]);

  watchSandbox('');
  await rig.client.connection.text('/v1/admin/retry', {});
  await rig.settle();
  expect(await checksOf(unlucky)).toEqual(['ok']);
});

test('a check that kills its process every time is bounded too', async () => {
  const node = await submit(rig.client, tree, BODIES.win);
  const fault = failAt(rig, 'sandbox', 1, 'lost', { crash: true, times: 100 });
  await rig.settle();
  expect([fault.fired, await checksOf(node)]).toEqual([MAX_ATTEMPTS, []]);
});

test('a consumer that goes silent loses its claim', async () => {
  const message = await sent(BODIES.win);
  expect(await rig.ledger(tree).claim(message, { id: 'silent', process: 'another' })).toMatchObject({ attempt: 1 });
  await rig.settle();
  expect(await checksOf(message.node)).toEqual(['ok']);
});

test('the alarm outlasts a database that is down for hours', async () => {
  const node = await submit(rig.client, tree, BODIES.win);
  rig.crash();
  const [start, fault] = [Date.now(), failAt(rig, 'read', 1, 'lost', { times: 15 })];
  const tick = vi.spyOn(Ledger.prototype, 'tick');
  await rig.settle();
  expect(tick.mock.settledResults.filter(({ type }) => type === 'rejected')).toEqual([]);
  expect([fault.fired, Date.now() - start > 3 * 3600_000, await checksOf(node)]).toEqual([15, true, ['ok']]);
});

test('an alarm that rings just before a version is stored is set again', async () => {
  let alarmsLeft;
  rig.around = async (point, run) => {
    if (point !== 'alarm') return run();
    rig.around = (_point, next) => next();
    run();
    await rig.fireAlarm();
    alarmsLeft = rig.alarms.size;
  };
  await submit(rig.client, tree, BODIES.win);
  expect(alarmsLeft).toBe(1);
});
