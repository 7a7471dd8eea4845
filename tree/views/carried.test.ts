import { expect, test } from 'vitest';
import { carriedBy, carriedText } from './carried.ts';

const versions = [];
function version(status, parent, more = {}) {
  const made = { id: `id-${versions.length}`, index: versions.length, status, code: 'REGRESSION', parent, ...more };
  versions.push(made);
  return made;
}

const root = version('pending');
const terse = version('rejected', root, { baseline: root, about: { motif: 'terse' } });
const units = version('rejected', terse, { baseline: root, about: { motif: 'units' }, code: 'UNDECIDED' });
const winner = version('accepted', units, { baseline: root });
const next = version('accepted', winner, { baseline: winner });
const aside = version('rejected', terse, { baseline: root });
const merge = version('accepted', aside, { merges: winner, baseline: winner });

const carried = (one, comparesWith = 'baseline') => carriedBy({ format: { comparesWith } }, one);
const numbers = (...args) => carried(...args)?.map(({ number }) => number);

test('a winner carries each rejected or undecided ancestor back to its baseline, the oldest first', () => {
  expect(carriedText({ carries: carried(winner) })).toMatch(/^n001 \(terse, rejected\), n002 \(units, undecided\)\./);
  expect([root, terse, next].map((one) => numbers(one))).toEqual([undefined, undefined, undefined]);
});

test("a merge carries its other side's edits, but not those that its baseline already holds", () => {
  expect(numbers(merge)).toEqual(['n005']);
});

test('in format 1, where the parent is the baseline, a rejected parent is still carried', () => {
  expect(numbers({ ...winner, baseline: units }, 'parent')).toEqual(['n001', 'n002']);
});
