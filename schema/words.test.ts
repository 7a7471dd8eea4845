import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { intervalText, percent, percentChange, points, pointsBetween, signedPoints } from './words.ts';

test('scores are percent, changes are points, and neither some nor nearly all is rounded away', () => {
  expect([0, 3, 6250, 8333, 9997, 10_000].map(percent)).toEqual(['0%', '0.03%', '62.5%', '83.3%', '99.97%', '100%']);
  expect([-100, -4, 0, 1250].map(signedPoints)).toEqual(['-1 point', '-0.04 points', '0 points', '+12.5 points']);
  expect([points(500), percentChange(-3000), percentChange(0)]).toEqual(['5 points', '-30%', '0%']);
  expect([intervalText([-211, 801]), intervalText([4, 90])]).toEqual(['-2.2 to +8.1', '+0.04 to +0.9']);
});

test('two scores and their change add up as they are shown', async () => {
  const score = fc.integer({ min: 0, max: 10_000 });
  await fc.assert(
    fc.asyncProperty(score, score, async (from, to) => {
      const [a = 0, b = 0, change = 0] = [percent(from), percent(to), pointsBetween(from, to)].map(Number.parseFloat);
      expect(a + change).toBeCloseTo(b, 5);
      expect(Math.abs(100 * change - (to - from))).toBeLessThanOrEqual(10);
    }),
    { seed: 1, numRuns: 500 },
  );
});
