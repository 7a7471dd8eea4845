import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fewestGains, meanIntervalBp, signTestBp } from '../../stats/statistics.ts';
import { BY_SIGNS, sideOf } from '../testing/memory-tree.ts';
import { intervalBp, measure, scoreSide } from './measure.ts';

const byRun = (counts, options) => sideOf((task, run) => task < counts[run], { runs: counts.length, ...options });

test('a score is the median of the runs, each rounded down', () => {
  expect(scoreSide(byRun([1, 2, 0], { tasks: 3, tokens: 7 }), BY_SIGNS)).toEqual({
    passed: [1, 2, 0],
    scoreBp: 3333,
    tokensPerTask: 7,
  });
});

test('the delta is the median of the paired differences, and not the difference of the medians', () => {
  const numbers = measure(byRun([10, 2, 6], { tasks: 10 }), byRun([1, 3, 7], { tasks: 10 }), BY_SIGNS);
  expect(numbers).toMatchObject({ candMedianBp: 6000, parentMedianBp: 3000, deltaMedianBp: -1000, spreadBp: 10_000 });
});

test("a root's parent side passes nothing and uses no tokens", () => {
  expect(measure(sideOf(7), [], BY_SIGNS)).toMatchObject({
    parentMedianBp: 0,
    deltaMedianBp: 3500,
    gained: 7,
    lost: 0,
    tokenDeltaBp: 0,
  });
});

test('the change in tokens is truncated toward zero', () => {
  const delta = (ours, theirs) =>
    measure(sideOf(0, { tokens: ours }), sideOf(0, { tokens: theirs }), BY_SIGNS).tokenDeltaBp;
  expect([delta(2, 3), delta(4, 3), delta(5, 0)]).toEqual([-3333, 3333, 0]);
});

test('the results hash changes with any outcome, solution or token count of either side', () => {
  const hashes = [{}, { outcome: 'timeout' }, { solution: '1'.repeat(64) }, { tokens: 1 }].flatMap((change) =>
    [0, 1].map((changed) => {
      const sides = [sideOf(3, { tasks: 150 }), sideOf(3, { tasks: 150 })];
      Object.assign(sides[changed][149].runs[4], change);
      return measure(...sides, BY_SIGNS).results;
    }),
  );
  expect(new Set(hashes).size).toBe(7);
});

test('swapping the sides swaps gains and losses, and negates the delta', async () => {
  const side = fc
    .array(fc.boolean(), { minLength: 21, maxLength: 21 })
    .map((grid) => sideOf((task, run) => grid[task * 3 + run], { tasks: 7, runs: 3 }));
  await fc.assert(
    fc.property(side, side, (a, b) => {
      const [there, back] = [measure(a, b, BY_SIGNS), measure(b, a, BY_SIGNS)];
      expect([there.gained, there.lost, there.deltaMedianBp + back.deltaMedianBp]).toEqual([back.lost, back.gained, 0]);
    }),
  );
});

test('the sign test equals a count of every way that the coins can fall', async () => {
  await fc.assert(
    fc.property(fc.nat(6), fc.nat(6), (wins, losses) => {
      const all = 2 ** (wins + losses);
      const extreme = [...Array(all).keys()].filter(
        (throws) => throws.toString(2).replaceAll('0', '').length >= wins,
      ).length;
      expect(signTestBp(wins, losses)).toBe(Math.ceil((10_000 * extreme) / all));
    }),
  );
  expect([signTestBp(1000, 0), signTestBp(500, 500)]).toEqual([1, 5127]);
  expect([500, 313, 312, 10_000].map(fewestGains)).toEqual([5, 5, 6, 0]);
});

test('the interval is the t interval over tasks', () => {
  // Five tasks of twenty gained: a mean of 2500, a standard error of 993.4, and t = 2.093.
  expect(intervalBp(sideOf(10), sideOf(5))).toEqual([421, 4579]);
  expect(meanIntervalBp([0, 1000, 2000])).toEqual([-1484, 3484]);
  expect(meanIntervalBp([10_000])).toEqual([-10_000, 10_000]);
});
