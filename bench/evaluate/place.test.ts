import { expect, it } from 'vitest';
import { nodeSandbox } from '../../sandbox/testing/direct.ts';
import { harnessOf } from '../../sandbox/testing/jobs.ts';
import { DEFAULT_BUDGET, defaultPolicy } from '../../schema/settings.ts';
import { loadTasks } from '../files/tasks.ts';
import { taskFolder } from '../testing/task-files.ts';
import { placeSamples } from './place.ts';

const settings = { tree: 't', model: 'm', engine: 3, runs: 3, budget: DEFAULT_BUDGET, policy: defaultPolicy(2, 3) };
const evaluator = { sandbox: nodeSandbox(), replies: async () => [], settings };
const [a, b] = loadTasks([...taskFolder('a'), ...taskFolder('b')], 'bench').map(({ task }) => task);
const asking = (content, before = '') =>
  harnessOf(
    `${before} await ctx.model.complete({ messages: [{ role: 'user', content: ${content} }] }); return { files: [] };`,
  );
const place = (harness, first, second = '') =>
  placeSamples(
    evaluator,
    harness,
    new Map([
      [a, [...first]],
      [b, [...second]],
    ]),
  );

it('deals samples across the runs, and puts the highest repeats first', async () => {
  const { replies } = await place(asking('task.taskId'), 'ABCD', 'wxyz');
  expect(replies.map(({ text, run, repeat }) => `${text}${run}${repeat}`).join(' ')).toBe(
    'D01 z01 A00 B10 C20 w00 x10 y20',
  );
  expect(replies[0]).toMatchObject({ inputTokens: 1, outputTokens: 1, estimated: true });
});

it("files a sample under its own run's request", async () => {
  const { replies } = await place(asking('String(ctx.rng())'), 'ABC');
  expect(new Set(replies.map(({ request }) => request)).size).toBe(3);
});

it('counts a slot as filled when two tasks send the same request', async () => {
  expect(await place(asking('task.prompt'), 'A', 'wx')).toMatchObject({
    filled: 1,
    replies: [{ text: 'A' }, { text: 'x' }],
  });
});

it('counts the samples of a task that the harness never asks about', async () => {
  const harness = asking('task.prompt', "if (task.taskId === 'a') throw new Error('no');");
  expect(await place(harness, 'AB', 'w')).toMatchObject({ unasked: 2, replies: [{ text: 'w' }] });
});
