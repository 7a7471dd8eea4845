import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { passAtK } from './score.ts';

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
