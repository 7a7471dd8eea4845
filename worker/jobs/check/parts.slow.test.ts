import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { contentId } from '../../../schema/ids.ts';
import { BODIES, keyNamed, plant } from '../../../tests/kits/host.ts';
import { rerunChecks } from '../../../verifier/rerun-checks.ts';
import { failAt, startRig, useRigClock } from '../../ledger/testing/rig.ts';
import { submit } from '../../ledger/testing/story.ts';
import { startHeld } from './testing/consumers.ts';
import { plantScripted, ringDue } from './testing/scripted.ts';
import * as workMeter from './work-meter.ts';

useRigClock();

/** Each move picks a consumer or a message, and what befalls it. When they run out, the host is left in peace. */
async function play(rig, moves) {
  const running = [];
  const take = (items, pick) => items.splice(pick % items.length, 1)[0];
  for (const [move, pick] of moves) {
    await ringDue(rig);
    if (move === 'finish' && running.length > 0) await take(running, pick)();
    else if (move === 'stall' && rig.alarms.size > 0) await rig.fireAlarm();
    else if (move === 'lose' && rig.queue.length > 0) take(rig.queue, pick);
    else if (move === 'repeat' && rig.queue.length > 0) rig.queue.push(rig.queue[pick % rig.queue.length]);
    else if (rig.queue.length > 0) running.push(await startHeld(rig.platform, take(rig.queue, pick)));
    else if (running.length > 0) await take(running, pick)();
  }
  // These outlast their leases, and some outlast their check.
  await rig.settle();
  for (const finish of running) await finish();
  await rig.settle();
}

const weighted = (...choices) =>
  fc.oneof(...choices.map(([weight, value]) => ({ weight, arbitrary: fc.constant(value) })));

const moves = fc.array(
  fc.tuple(weighted([12, 'start'], [6, 'finish'], [1, 'lose'], [1, 'repeat'], [1, 'stall']), fc.nat(100)),
  { minLength: 20, maxLength: 40 },
);

const TASKS = 10;
const step = fc.record({
  fuel: weighted([4, 1e6], [8, 2.5e7], [4, 5e7], [1, 1.7e8]),
  waiting: weighted([12, 0], [1, 2e8]),
  end: weighted([30, 'pass'], [20, 'fail'], [1, 'leak'], [2, 'missing']),
});

/** The outcomes of the tree's checks, once a verifier has made each of them again in order. */
async function verifiedOutcomes({ rig, tree, sandbox }) {
  const { state } = await rig.audit(tree);
  expect((await rerunChecks(state, rig.client.objects, sandbox)).problems).toEqual([]);
  expect(rig.rows('select node from work')).toEqual([]);
  return [...state.versions, ...state.replications.values()].slice(1).map(({ check }) => check?.outcome);
}

async function replicate({ rig, tree, replies }, node, by = 'stranger') {
  const tape = { protocol: 'petri/tape/1', model: 'sample', replies };
  const body = { type: 'ReplicationRecorded', tree, node, model: 'sample', tape: contentId(tape), last: true };
  await rig.client.append(await keyNamed(by), body, [tape]);
}

describe.each([1, 3])('in format %d', (format) => {
  test("a check is a verifier's, whatever the order of its parts and whichever messages are lost or repeated", async () => {
    const host = await plantScripted({ format, tasks: TASKS, runs: 3, policy: { fuel: 1.5e9 } });
    const cases = fc.tuple(fc.array(step, { minLength: TASKS, maxLength: TASKS }), moves, moves);
    for (const [steps, first, second] of await fc.sample(cases, { seed: 2, numRuns: 12 })) {
      const id = await host.post(steps, 'owner');
      await play(host.rig, first);
      if (format === 1 || (await host.rig.client.version(host.tree, id)).scoreBp === undefined) continue;
      await replicate(host, id, 'owner');
      await play(host.rig, second);
    }
    expect(new Set(await verifiedOutcomes(host))).toEqual(new Set(['ok', 'not-scored', 'too-costly', 'answer-leak']));
  });

  test('a run that passes the limit only while it waits for a reply is too costly, though it ran ahead', async () => {
    const host = await plantScripted({ format, tasks: 4, policy: { fuel: 4e9 } });
    await host.post([{ fuel: 3e8 }, { fuel: 3.3e9 }, { waiting: 5e8 }, {}]);
    await host.drain(4);
    expect(await verifiedOutcomes(host)).toEqual(['too-costly']);
  });

  test('the real sandbox gives a check in parts as it does in one piece', async () => {
    const rig = await startRig();
    const { tree } = await plant(rig, { format, runs: 1 });
    const { meterWork } = workMeter;
    const meter = vi.spyOn(workMeter, 'meterWork');
    meter.mockImplementation((evaluator) => ({ ...meterWork(evaluator), load: (tasks) => tasks.length / 2 }));
    onTestFinished(() => meter.mockRestore());
    await submit(rig.client, tree, BODIES.tie);
    const saves = failAt(rig, 'work', Number.POSITIVE_INFINITY);
    await play(rig, [...Array(5).fill(['start', 0]), ...Array(8).fill(['finish', -1])]);
    expect([saves.met > 2, await verifiedOutcomes({ rig, tree, sandbox: rig.sandbox })]).toEqual([true, ['ok']]);
  });
});

test("a task past engine 2's own limit is named, as it is in order", async () => {
  const host = await plantScripted({ tasks: 4, policy: { fuel: 1e11 } });
  const id = await host.post([{ fuel: 3e8 }, { fuel: 1e9 }, { fuel: 2e10 }, { fuel: 2e10 }]);
  await host.drain(4);
  expect(await verifiedOutcomes(host)).toEqual(['too-costly']);
  expect((await host.rig.client.version(host.tree, id)).reason).toContain('"add-2"');
});

test.each([
  ['every task', [{ fuel: 2e8 }]],
  ['all but the first tasks', [...Array(4).fill({ fuel: 1.5e7 }), ...Array(46).fill({ fuel: 2e8 })]],
])('a harness that loops on %s costs a few times the limit, however many consumers are free', async (_which, steps) => {
  const host = await plantScripted({ tasks: 50, runs: 5, policy: { fuel: 5e9 } });
  await host.post(steps);
  await host.drain(100);
  expect(host.spent.fuel).toBeLessThan(1.25e10);
  expect(await verifiedOutcomes(host)).toEqual(['too-costly']);
});

test('with consumers to spare, a check or a replication of 80 tasks ends as soon as one of 20', async () => {
  const times = [];
  for (const tasks of [20, 80]) {
    // The limit is above engine 2's for one task, as it is on a large bench.
    const host = await plantScripted({ tasks, policy: { fuel: tasks * 1e9 } });
    const id = await host.post([{ fuel: 3e7 }]);
    const check = await host.drain(100);
    await replicate(host, id);
    times.push([check, await host.drain(100)].map(Math.round));
    expect(await verifiedOutcomes(host)).toEqual(['ok', 'ok']);
  }
  expect(times[1]).toEqual(times[0]);
});

test('a small check takes one message, and saves nothing', async () => {
  const host = await plantScripted({ tasks: 20 });
  await host.post([{}]);
  const points = [];
  host.rig.around = (point, run) => points.push(point) && run();
  await host.rig.settle();
  expect(points.filter((point) => ['enqueue', 'work'].includes(point))).toEqual(['enqueue']);
});

test('parts that fail together count as one attempt', async () => {
  const host = await plantScripted({ tasks: 30 });
  await host.post([{ fuel: 3e8 / 5 }]);
  failAt(host.rig, 'work', 2, 'lost', { times: 10 });
  await host.drain(100);
  await host.rig.settle();
  expect(await verifiedOutcomes(host)).toEqual(['ok']);
});
