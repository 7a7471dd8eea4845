import { expect, test } from 'vitest';
import { parsePrice } from './prices.ts';
import { liveModel } from './spending.ts';

const TREE = {
  model: 'big',
  models: [{ role: 'fast', model: 'openai:small' }],
  prices: [
    { model: 'big', input: 3000, output: 15_000 },
    { model: 'openai:small', input: 75, output: 300 },
  ],
};

async function pricesWith(...flags) {
  const price = flags.reduce((earlier, flag) => parsePrice(flag, earlier), []);
  return [...(await liveModel({ price }, TREE)).cap.prices.values()];
}
const ratesWith = async (...flags) => (await pricesWith(...flags)).map(({ input, output }) => [input, output].join());

test("a price for one model comes before one for all, and that before the tree's", async () => {
  expect(await ratesWith()).toEqual(['3000,15000', '75,300']);
  expect(await ratesWith('openai:small=0,0')).toEqual(['3000,15000', '0,0']);
  expect(await ratesWith(' fast = $1, $2', '5,6')).toEqual(['5000,6000', '1000,2000']);
});

test("--price can give the cache's rates, in either order", async () => {
  expect(await pricesWith('2,10, write = 3,read=.022', 'fast=4,8')).toEqual([
    { input: 2000, output: 10_000, cacheRead: 22, cacheWrite: 3000 },
    { input: 4000, output: 8000, cacheWrite: 5000 },
  ]);
});

test.each([
  ['3', /such as 2,10/],
  ['0,0', /Name the free one/],
  ['fast=1,2,3', /such as 2,10/],
  ['0,5,1,5', /such as 2,10/],
  ['1,2,read=', /such as 2,10/],
  ['=1,2', /such as 2,10/],
  ['slow=1,2', /names slow, and this command calls only big, openai:small/],
])('--price %s is refused', async (flag, message) => {
  await expect(ratesWith(flag)).rejects.toThrow(message);
});

test('a command harness may call a model that only --price names, and one with no price stops a cap in dollars', async () => {
  const live = await liveModel({ price: parsePrice('openai:mine=1,2'), maxUsd: 1, anyModel: true }, TREE);
  await live.requirePrices(['openai:mine']);
  expect(live.cap.prices.get('openai:mine')).toMatchObject({ input: 1000, output: 2000 });
  await expect(live.requirePrices(['openai:other'])).rejects.toThrow('--price openai:other=IN,OUT');
});
