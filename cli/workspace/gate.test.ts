import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { outcomeOfScore } from '../../schema/report.ts';
import { defaultPolicy } from '../../schema/settings.ts';
import { judge } from '../../tree/rules/acceptance.ts';
import { measure, taskRows } from '../../tree/rules/measure.ts';
import { judgeGate } from './gate.ts';

/** A side is one word for each task, with a mark for each run: a pass, a failure, or a score in tenths. */
const sideOf = (marks) =>
  marks.split(' ').map((runs, i) => ({
    task: `t${i}`,
    runs: [...runs].map((mark) => ({
      ...outcomeOfScore({ '+': 10_000, '-': 0 }[mark] ?? 1000 * mark),
      solution: '',
      tokens: 1,
    })),
  }));

function gateFor(before, after, rules = {}) {
  const [other, ours] = [before, after].map(sideOf);
  const policy = defaultPolicy(ours.length, ours[0].runs.length);
  const numbers = measure(ours, other, { tree: 't', format: 3, policy, metric: 'score' });
  const { candMedianBp: scoreBp, deltaMedianBp: deltaBp, gained, lost } = numbers;
  const preview = { outcome: 'scored', average: 'mean', scoreBp, deltaBp, gained, lost, tasks: taskRows(ours, other) };
  return { ...judgeGate(preview, policy, { gate: true, ...rules }), verdict: judge(numbers, 'score', policy).code };
}

const times = (count, runs) => Array(count).fill(runs).join(' ');

test.each([
  ['the same results', '+++ ---', '+++ ---', 'PASSED'],
  ['one run lost to sampling', '+++ +++ +++', '++- +++ +++', 'PASSED'],
  ['one task traded for another', '+++ --- +++', '--- +++ +++', 'PASSED'],
  ['a fall of two tasks that no test can prove', '++- ++- ++-', '--- --- ---', 'REGRESSED'],
  ['one task broken outright', times(20, '+++'), `--- ${times(19, '+++')}`, 'REGRESSED'],
  ['the only task broken', '+++', '---', 'REGRESSED'],
  ['a small loss that is beyond chance', times(6, '+++++'), times(6, '++++-'), 'REGRESSED'],
  ['a loss of partial scores that is beyond chance', times(8, '9'), times(8, '8'), 'REGRESSED'],
])('%s: %s to %s is %s', (_, before, after, code) => {
  expect(gateFor(before, after).code).toBe(code);
});

test('--max-drop replaces the rules, and --min-score adds to them', () => {
  const dropping = (rules) => gateFor(times(4, '+'), '- - + +', rules).code;
  expect([4999, 5000].map((maxDrop) => dropping({ maxDrop }))).toEqual(['REGRESSED', 'PASSED']);
  expect(dropping({ maxDrop: 5000, minScore: 5001 })).toBe('UNDER_MIN_SCORE');
  expect(dropping({ gate: false, minScore: 5000 })).toBe('PASSED');
});

test('whatever the tree calls a regression fails the gate, whatever it calls a win passes, and a side passes against itself', async () => {
  const side = fc.array(fc.stringMatching(/^[+-]{3}$/), { minLength: 8, maxLength: 8 }).map((runs) => runs.join(' '));
  let regressions = 0;
  const holds = (before, after) => {
    const { verdict, passed } = gateFor(before, after);
    regressions += Number(verdict === 'REGRESSION');
    return verdict !== (passed ? 'REGRESSION' : 'WIN') && gateFor(after, after).passed;
  };
  await fc.assert(fc.property(side, side, holds), { seed: 14, numRuns: 300 });
  expect(regressions).toBeGreaterThan(0);
});
