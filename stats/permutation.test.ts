import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../schema/settings.ts';
import { judgeLook } from '../tree/rules/sign-rule.ts';
import { chanceBp, permutationTest } from './permutation.ts';
import { signTestBp, sum } from './statistics.ts';

/** Counts the sums of every choice of signs. */
function counted(changes) {
  let sums = new Map([[0, 1n]]);
  for (const change of changes.filter(Boolean)) {
    const next = new Map();
    for (const [total, ways] of sums)
      for (const to of [total + change, total - change]) next.set(to, (next.get(to) ?? 0n) + ways);
    sums = next;
  }
  const waysOf = (kept) => [...sums].reduce((all, [total, ways]) => (kept(total) ? all + ways : all), 0n);
  return { ways: waysOf((total) => total >= sum(changes)), of: waysOf(() => true) };
}

describe('the permutation test', () => {
  test('counts exactly the sign choices whose sum is at least the one seen', () =>
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -25, max: 25 }), { maxLength: 40, size: 'max' }), (changes) => {
        expect(permutationTest(changes)).toEqual(counted(changes));
      }),
      { seed: 1, numRuns: 150 },
    ));

  test('gives the published vectors', () => {
    const { permutation } = JSON.parse(readFileSync('docs/vectors.json', 'utf8'));
    expect(permutation.length).toBeGreaterThan(4);
    for (const { changes, ways, of, pBp } of permutation) {
      const chance = permutationTest(changes);
      expect([String(chance.ways), String(chance.of), chanceBp(chance)]).toEqual([ways, of, pBp]);
    }
  });

  test('is the sign test at 1,000 tasks that all move alike', () => {
    const changes = Array.from({ length: 1000 }, (_, task) => (task < 530 ? 15 : -15));
    expect(chanceBp(permutationTest(changes))).toBe(signTestBp(530, 470));
  });

  test('has two tails that cover everything at 1,000 tasks of 25 runs with an odd sum', () => {
    const changes = Array.from({ length: 1000 }, (_, task) => (task % 2 ? 1 : -1) * (1 + ((task >> 1) % 25)));
    changes[0] = 0;
    // The sum is 1, no choice gives 0, and the distribution is symmetric.
    const { ways, of } = permutationTest(changes);
    expect([2n * ways, of]).toEqual([2n ** 999n, 2n ** 999n]);
  });
});

describe('a look', () => {
  const terms = { policy: defaultPolicy(20, 5), sealed: { tasks: 40, runs: 15, looks: 20 } };
  const side = (passes) => Array.from({ length: 40 }, (_, task) => passes(task));
  const head = side((task) => (task < 20 ? 15 : 0));
  const judge = (passes, metric = 'score', tokenDeltaBp = 0, given = terms) =>
    judgeLook({ candidate: side(passes), head, tokenDeltaBp }, metric, given);
  const first = (count) => (task) => (task < count ? 15 : 0);

  test("is tested at its share of the tree's p", () => {
    expect(judge(first(28))).toBeUndefined();
    expect(judge(first(29))).toEqual({
      scoreBp: 7250,
      headScoreBp: 5000,
      gained: 9,
      lost: 0,
      pBp: 20,
      tokenDeltaBp: 0,
    });
    expect(judge(first(25), 'score', 0, { ...terms, sealed: { ...terms.sealed, looks: 1 } })).toBeDefined();
  });

  test('weighs a task by the runs that it moves', () => {
    expect(judge((task) => (task < 3 ? 14 : first(32)(task)))).toMatchObject({ gained: 12, lost: 3 });
    expect(judge((task) => (task < 3 ? 0 : first(32)(task)))).toBeUndefined();
  });

  test('on cost needs the saving, and proof that the score is within the margin', () => {
    expect(judge(first(20), 'tokens', -1000)).toMatchObject({ gained: 0, lost: 0, tokenDeltaBp: -1000 });
    expect(judge(first(40), 'tokens', -999)).toBeUndefined();
    // A loss of 750bp is inside the margin of 1000bp, but three tasks of forty do not show that the true one is.
    expect(judge(first(17), 'tokens', -5000)).toBeUndefined();
  });

  test('publishes cost coarsely, so that a harness cannot write in it', () => {
    expect(judge(first(40), 'score', 1299).tokenDeltaBp).toBe(1200);
    expect(judge(first(40), 'score', 987_654_321).tokenDeltaBp).toBe(100_000);
  });
});
