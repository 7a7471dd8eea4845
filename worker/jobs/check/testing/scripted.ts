// A sandbox that runs nothing, and answers as a comment in the harness says. The engines' own evaluators drive it.
import { vi } from 'vitest';
import { addReplies, addTask, addTasks, plant, requestFor } from '../../../../tests/kits/host.ts';
import { startRig } from '../../../ledger/testing/rig.ts';
import { sandboxOf } from '../../../ledger/testing/sandbox.ts';
import { submit } from '../../../ledger/testing/story.ts';
import { simulate } from './consumers.ts';

const FUEL_PER_MS = 1e5;

/** `steps` has an item for each task in turn, and starts over when it runs out. */
const stepOf = ({ harness, task }) => {
  const steps = JSON.parse(/\/\/ (\[.*\])/.exec(harness.map(({ contents }) => contents).at(-1))?.[1] ?? '[{}]');
  return steps[Number(task.taskId.slice('add-'.length)) % steps.length];
};

/** A run uses `waiting` fuel until it has its reply, and `fuel` when it starts again with it. */
function solved(job, { run, empty }) {
  const { fuel = 1000, waiting = 0, end = 'pass' } = stepOf(job);
  const { prompt, entryFile: path } = job.task;
  const slot = { request: requestFor('sample', end === 'missing' ? `${prompt}?` : prompt), run, repeat: 0 };
  const spent = { tokens: 0, used: [], events: [] };
  if (empty) return { ...spent, fuel: 0, end: 'solved', files: [{ path, contents: end === 'leak' ? 'pass' : '' }] };
  if (!job.replies.some((reply) => reply.run === run))
    return { ...spent, fuel: waiting, end: 'missing', missing: [{ ...slot, call: { messages: [], maxTokens: 1 } }] };
  return { ...spent, fuel, used: [slot], end: 'solved', files: [{ path, contents: end }] };
}

/** As in the engines, nothing more is run once the fuel is gone. */
function within(fuelLeft, items, run) {
  let spent = 0;
  return items.flatMap((item) => {
    if (spent > fuelLeft) return [];
    const result = run(item);
    spent += result.fuel;
    return [result];
  });
}

const tested = ({ files }) => ({ outcome: files[0].contents === 'pass' ? 'pass' : 'fail', output: '', fuel: 10 });

const OPERATIONS = {
  typecheck: () => ({}),
  solve: (job) => within(job.fuelLeft, job.attempts, (attempt) => solved(job, attempt)),
  test: (jobs) => jobs.map(({ fuelLeft, solutions }) => within(fuelLeft, solutions, tested)),
};

export async function ringDue(rig) {
  while ([...rig.alarms.values()].some((time) => time <= Date.now())) await rig.fireAlarm();
}

/** A rig with one tree on that sandbox. `options` are those of `createTree`, but `tasks` is a count. */
export async function plantScripted({ tasks, runs = 1, settings, ...options }) {
  const rig = await startRig(settings);
  const spent = { fuel: 0 };
  const sandbox = sandboxOf(async (operation, job) => {
    const results = OPERATIONS[operation](job);
    if (operation === 'solve') for (const { fuel } of results) spent.fuel += fuel;
    return results;
  });
  rig.platform.sandbox = sandbox;
  const replies = addReplies({ tasks, runs, repeats: 1, text: (n) => addTask(n).id });
  const planted = await plant(rig, { tasks: addTasks(tasks), runs, replies, ...options });
  let posted = 0;

  /** Time passes with the fuel. `onTime` is called with it at each step. */
  function drain(consumers, onTime = () => {}) {
    const start = Date.now();
    const ring = async (now) => {
      vi.setSystemTime(start + Math.round(now));
      await onTime(now);
      await ringDue(rig);
    };
    return simulate({ ...rig, ring, workMs: () => spent.fuel / FUEL_PER_MS }, consumers);
  }

  const post = (steps, by) => submit(rig.client, planted.tree, `// ${JSON.stringify(steps)} ${++posted}`, by);
  return { ...planted, rig, sandbox, replies, spent, post, drain };
}
