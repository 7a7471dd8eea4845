import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Gate } from './gate.ts';

/** Each trial spends its tokens one at a time, and fails if the cap stops it. */
async function spend(costs, tokens, atOnce) {
  const live = { cap: { tokens }, spent: { inputTokens: 0, outputTokens: 0 } };
  const gate = new Gate(live, atOnce);
  const together = [];
  const trial = (cost) => async () => {
    together.push(gate.underWay + 1);
    for (let i = 0; i < cost; i++) {
      await Promise.resolve();
      if (live.spent.inputTokens === tokens) throw new Error('Cut short.');
      live.spent.inputTokens++;
    }
    return cost;
  };
  const costOf = (inputTokens) => ({ inputTokens, outputTokens: 0 });
  const ends = await Promise.allSettled(costs.map((cost) => gate.run(trial(cost), costOf)));
  return { ends, together, spent: live.spent.inputTokens };
}

test('the cap cuts no trial short, while none costs over half as much again as the first', async () => {
  const costs = fc.array(fc.integer({ min: 0, max: 30 }), { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(
      costs,
      fc.integer({ min: 20, max: 400 }),
      fc.integer({ min: 1, max: 8 }),
      async (rest, cap, atOnce) => {
        const { ends, spent } = await spend([20, ...rest], cap, atOnce);
        expect(ends.reduce((kept, { value = 0 }) => kept + value, 0)).toBe(spent);
        expect(ends.filter(({ reason }) => reason && reason.code !== 'cap-reached')).toEqual([]);
        expect(ends[0].value).toBe(20);
      },
    ),
  );
});

test('the first trial runs alone, and later ones run as many at once as are allowed', async () => {
  const { together } = await spend(Array(20).fill(100), 1e6, 4);
  expect([together.slice(0, 3), Math.max(...together)]).toEqual([[1, 1, 2], 4]);
});

test('after a trial fails, no other starts', async () => {
  const { ends, together } = await spend([9, 1, 1], 5, 4);
  expect([ends.map(({ reason }) => reason.message), together]).toEqual([Array(3).fill('Cut short.'), [1]]);
});
