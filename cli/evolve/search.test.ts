import { expect, test } from 'vitest';
import { chooseMoves, NO_LEADS } from './search.ts';

const specialists = (shares) => Object.entries(shares).map(([id, shareBp]) => ({ id, shareBp }));
const pair = (parent, merges) => ({ parent: { id: parent }, merges: { id: merges } });
const names = (moves) => moves.map(({ parent, merges }) => (merges ? `${parent}+${merges}` : parent)).join(' ');

test('with no leads every round builds on the head', () => {
  expect(names(chooseMoves(NO_LEADS, 'head', [], 3))).toBe('head head head');
});

test('the head gets every second change, and the rest go by share of the tasks and children so far', () => {
  const leads = { specialists: specialists({ head: 3000, wide: 5000, narrow: 2000 }), merges: [] };
  expect(names(chooseMoves(leads, 'head', [], 6))).toBe('head wide head wide head narrow');
});

test('each pair is merged once, and never straight after another', () => {
  const leads = { specialists: [], merges: [pair('a', 'b'), pair('a', 'c'), pair('b', 'c')] };
  expect(names(chooseMoves(leads, 'a', [{ parent: 'a', merges: 'c' }], 6))).toBe('a a+b a b+c a a');
});
