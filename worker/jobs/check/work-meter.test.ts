import { expect, test } from 'vitest';
import { meterWork, PART_QUERIES } from './work-meter.ts';

const meterOver = (result, calls = 8) =>
  meterWork({ sandbox: { solve: async () => [result] }, replies: async () => [], settings: { budget: { calls } } });

async function solvesUntilFull(result) {
  const { evaluator, load } = meterOver(result);
  let solves = 0;
  for (; load([{}]) < 1; solves++) await evaluator.sandbox.solve({});
  return solves;
}

test('a run that starts again counts in full each time, and one that resumes only for what is new', async () => {
  expect(await solvesUntilFull({ fuel: 1e8 })).toBe(3);
  expect(await solvesUntilFull({ fuel: 1e8, fuelBefore: 9e7 })).toBe(30);
});

test('a part ends while a task that makes every call would still fit in the queries', async () => {
  const { evaluator, load } = meterOver({ fuel: 0 }, 200);
  let queries = 0;
  let tasks = 0;
  for (; load(Array(tasks).fill({})) < 1; tasks++)
    for (let call = 0; call < 30; call++, queries++) await evaluator.replies([]);
  expect(tasks).toBeGreaterThan(1);
  // The last task began with room for 200 calls, and made 30.
  expect(queries + tasks + 170).toBeLessThan(PART_QUERIES);
});
