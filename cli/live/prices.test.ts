import { expect, test } from 'vitest';
import { parsePrice, pricesOf } from './prices.ts';

const TREE = {
  model: 'big',
  models: [{ role: 'fast', model: 'openai:small' }],
  prices: [
    { model: 'big', input: 3000, output: 15_000 },
    { model: 'openai:small', input: 75, output: 300 },
  ],
};

function ratesWith(...flags) {
  const given = flags.reduce((earlier, flag) => parsePrice(flag, earlier), []);
  return [...pricesOf(TREE, given).values()].map(({ input, output }) => [input, output].join());
}

test("a price for one model comes before one for all, and that before the tree's", () => {
  expect(ratesWith()).toEqual(['3,15', '0.075,0.3']);
  expect(ratesWith('openai:small=0,0')).toEqual(['3,15', '0,0']);
  expect(ratesWith(' fast = $1, $2', '5,6')).toEqual(['5,6', '1,2']);
});

test.each([
  ['3', /such as 3,15/],
  ['0,0', /such as 3,15/],
  ['fast=1,2,3', /such as 3,15/],
  ['=1,2', /such as 3,15/],
  ['slow=1,2', /names slow, and this command calls only big, openai:small/],
])('--price %s is refused', (flag, message) => {
  expect(() => ratesWith(flag)).toThrow(message);
});
