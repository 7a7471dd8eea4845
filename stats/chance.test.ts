import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chanceOfClearing, chanceOfGain, normalReach, normalTail } from './chance.ts';
import { permutationTest } from './permutation.ts';
import { sum } from './statistics.ts';
import { mean, seeded, times } from './testing/populations.ts';

const SEEDED = { seed: 20, numRuns: 200 };

function byBruteForce(changes) {
  const signed = (signs) => sum(changes.map((change, i) => (signs & (1 << i) ? -change : change)));
  return mean(times(2 ** changes.length, (signs) => +(signed(signs) >= sum(changes))));
}

function inWholeNumbers(changes) {
  const { ways, of } = permutationTest(changes);
  return Number((ways * 10n ** 30n) / of) / 1e30;
}

describe('the chance of a gain', () => {
  test('is the share of all the ways to sign the changes, whatever their unit', async () => {
    const changes = fc.array(fc.integer({ min: -100, max: 100 }), { maxLength: 9 });
    await fc.assert(
      fc.property(changes, fc.constantFrom(1, 625, 10_000), (steps, unit) => {
        expect(chanceOfGain(steps.map((step) => step * unit))).toBe(byBruteForce(steps));
      }),
      SEEDED,
    );
  });

  test('agrees with a count in whole numbers on 1,000 tasks', () => {
    const random = seeded(1);
    const changes = times(1000, () => Math.round(16 * random() - 7.7));
    expect(chanceOfGain(changes) / inWholeNumbers(changes)).toBeCloseTo(1, 10);
  });

  test('moves by less than a tenth when partial scores are rounded to fit the table', () => {
    const random = seeded(2);
    for (const tasks of [15, 30, 60]) {
      const changes = times(tasks, () => Math.round(1000 * random() - 380));
      expect(Math.abs(chanceOfGain(changes) / inWholeNumbers(changes) - 1)).toBeLessThan(0.1);
    }
  });

  test('errs a little high past 1,000 changed tasks', () => {
    const random = seeded(3);
    const changes = times(1500, () => Math.round(8 * random() - 3.85) || 1);
    const ratio = chanceOfGain(changes) / inWholeNumbers(changes);
    expect(ratio).toBeGreaterThanOrEqual(1);
    expect(ratio).toBeLessThan(1.3);
  });

  test('is not made small by one huge change among thousands that cancel', () => {
    expect(chanceOfGain([1e9, ...times(3000, (i) => (i % 2 ? 1 : -1))])).toBeCloseTo(0.5, 3);
  });
});

describe('the chance of clearing a floor', () => {
  test('is the chance of a gain over the floor', () => {
    expect(chanceOfClearing([0, 0, 0, 0, 20, -20, 0], -5)).toBe(byBruteForce([5, 5, 5, 5, 25, -15, 5]));
  });

  test('counts tasks on the floor as above it only when none is below', () => {
    expect([chanceOfClearing([0, 0, 0, 7], 0), chanceOfClearing([0, 0, -1, 7], 0)]).toEqual([1 / 16, 1 / 2]);
  });

  test.each([200, 900])('is about a half when the mean of %i tasks is on the floor', (count) => {
    const changes = times(count, (i) => [10_000, -10_000, -1332, 0][i % 4]);
    expect(Math.abs(chanceOfClearing(changes, -333) - 0.5)).toBeLessThan(0.1);
  });
});

test.each([
  [0, 0.5],
  [1.644854, 0.05],
  [1.959964, 0.025],
  [3.090232, 0.001],
])('a normal deviate is above %d with the chance %d', (z, tail) => {
  expect(normalTail(z)).toBeCloseTo(tail, 6);
  expect(normalTail(-z)).toBeCloseTo(1 - tail, 6);
  expect(normalReach(tail)).toBeCloseTo(z, 3);
});
