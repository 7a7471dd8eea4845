import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { passAtK, scoreSamples } from './score.ts';

const resultsOf = (taskId, passes) => passes.map((passed) => ({ taskId, outcome: passed ? 'pass' : 'timeout' }));

it('weighs every task the same, and stops at the fewest samples that one has', () => {
  const results = [...resultsOf('a', [1]), ...resultsOf('b', [0, 0, 0, 0, 1])];
  expect(passAtK(results)).toEqual([{ k: 1, bp: 6000 }]);
});

it('gives the share of all sets of k samples that hold a pass', async () => {
  await fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 5, maxLength: 9 }), (passes) => {
      const subsets = Array.from({ length: 2 ** passes.length }, (_, bits) => passes.filter((_, i) => bits & (1 << i)));
      const counted = [1, 5].map((k) => {
        const sets = subsets.filter((set) => set.length === k);
        return { k, bp: Math.round((10_000 * sets.filter((set) => set.includes(true)).length) / sets.length) };
      });
      expect(passAtK(resultsOf('a', passes))).toEqual(counted);
    }),
  );
});

const TASKS = ['a', 'b', 'c'].map((id) => ({ id, prompt: '', entry: 'solution.js' }));
const SAMPLES = Array.from({ length: 1000 }, (_, i) => ({
  task: TASKS[i % 3],
  kind: 'solution',
  text: i % 7 === 0 ? 'pass' : 'fail',
}));

/** Gives each solution's text as its outcome. */
const echoAfter = (ms) => ({
  test: vi.fn(async (jobs) => {
    await sleep(ms);
    return jobs.map(({ solutions }) => solutions.map(({ files }) => ({ outcome: files[0].contents })));
  }),
});

it("shares samples among sandboxes, and keeps the file's order whichever answers first", async () => {
  const sandboxes = [echoAfter(20), echoAfter(0)];
  expect(await scoreSamples(sandboxes, SAMPLES)).toEqual(
    SAMPLES.map(({ task, text }) => ({ taskId: task.id, outcome: text })),
  );
  for (const { test } of sandboxes) expect(test).toHaveBeenCalled();
});

it('gives no score when one of the sandboxes fails', async () => {
  const broken = { test: () => Promise.reject(new Error('The worker died.')) };
  await expect(scoreSamples([echoAfter(0), broken], SAMPLES)).rejects.toThrow('The worker died.');
});
