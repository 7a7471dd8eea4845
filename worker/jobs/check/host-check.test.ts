import { beforeEach, expect, test, vi } from 'vitest';
import { postReplies } from '../../../client/owner.ts';
import { BODIES, keyNamed, plant } from '../../../tests/kits/host.ts';
import { failAt, startRig, useRigClock } from '../../ledger/testing/rig.ts';
import { repliesFor, submit, TWO_CHUNKS, useSmallChunks } from '../../ledger/testing/story.ts';
import { MAX_ATTEMPTS, runCheck } from './host-check.ts';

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

const record = (prefix) => postReplies(rig.client, planted.owner, planted.settings, repliesFor({ prefix }), 'sample');

/** Submits a version, and takes its message out of the queue. */
async function sent(body) {
  await submit(rig.client, tree, body);
  await rig.fireAlarm();
  return rig.queue.pop();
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

test('a message that comes after its check, or names no version, does nothing', async () => {
  const message = await sent(BODIES.notScored);
  await rig.settle();
  const jobs = watchSandbox('');
  const late = [message, { ...message, node: planted.root.id }, { ...message, node: '0'.repeat(64) }];
  rig.queue.push(...late, { ...message, tree: 'gone' });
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

test.each(['lost', 'stored'])(
  'a ledger that wakes searches no tape again, even if its note was once %s',
  async (how) => {
    const { id } = await planted.propose(BODIES.notScored);
    const fault = failAt(rig, 'notes', 1, how);
    await record('Unrelated: ');
    await rig.settle();
    rig.crash();
    const statements = [];
    rig.around = (point, run, queries) => {
      if (point === 'read') statements.push(queries[0].sql);
      return run();
    };
    await rig.client.tree(tree);
    await rig.settle();
    expect([fault.fired, statements.filter((sql) => sql.includes('"replies"'))]).toEqual([1, []]);
    await record('Please: ');
    await rig.settle();
    expect(await checksOf(id)).toEqual(['not-scored', 'ok']);
  },
);

test('a tape that arrives between two chunks is not mixed into their check', async () => {
  const message = await sent(BODIES.notScored);
  await runCheck(rig.platform, message);
  await record('Please: ');
  await rig.settle();
  expect(await checksOf(message.node)).toEqual(['not-scored', 'ok']);
});

test('a version that is withdrawn while a chunk runs gets no check, and leaves no work behind', async () => {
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
  expect(rig.rows('select 1 from work')).not.toEqual([]);
  await rig.settle();
  expect([await checksOf(message.node), rig.rows('select 1 from work')]).toEqual([[], []]);
});

test('a sandbox that keeps failing is retried with back-off, then left, with no verdict and no one held up', async () => {
  const tries = watchSandbox('Only a comment', true);
  const [unlucky, other] = [await submit(rig.client, tree, BODIES.tie), await submit(rig.client, tree, BODIES.win)];
  await rig.fireAlarm();
  while (rig.queue.length > 0) await runCheck(rig.platform, rig.queue.shift());
  expect([tries.length, await checksOf(other)]).toEqual([1, ['ok']]);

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
  expect(await rig.ledger(tree).claim(message, 'silent')).toMatchObject({ tapes: 1 });
  await rig.settle();
  expect(await checksOf(message.node)).toEqual(['ok']);
});

test('the alarm outlasts a database that is down for hours', async () => {
  const node = await submit(rig.client, tree, BODIES.win);
  rig.crash();
  const [start, fault] = [Date.now(), failAt(rig, 'read', 1, 'lost', { times: 15 })];
  const tick = vi.spyOn(rig.ledger(tree), 'tick');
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
