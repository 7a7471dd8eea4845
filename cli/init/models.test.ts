import { expect, it } from 'vitest';
import { addModelFlag, addPriceFlag, chooseModels, fixPrices } from './models.ts';

const parsed = (texts, add) => texts.reduce((before, text) => add(text, before), []);
const choose = (models, prices = [], kept = undefined) =>
  chooseModels({ model: parsed(models, addModelFlag), price: parsed(prices, addPriceFlag) }, kept);

it('needs no price for one model, whatever roles it has', () => {
  expect(choose([])).toEqual({ model: 'claude-sonnet-5-5' });
  expect(choose(['openai:qwen3:0.6b', 'judge=openai:qwen3:0.6b'])).toEqual({
    model: 'openai:qwen3:0.6b',
    models: [{ role: 'judge', model: 'openai:qwen3:0.6b' }],
  });
});

it('keeps prices exactly, in thousandths of a dollar, however they are typed', () => {
  expect(choose(['cheap = small', 'big'], ['cheap=.075, 1.0050', '$3,$15']).prices).toEqual([
    { model: 'big', input: 3000, output: 15_000 },
    { model: 'small', input: 75, output: 1005 },
  ]);
});

it('takes what is not given from the other tree, and never a price for another model', async () => {
  const kept = choose(['big', 'cheap=small'], ['3,15', 'cheap=1,2']);
  expect(choose([], [], kept)).toEqual(kept);
  await expect(fixPrices(choose(['cheap=tiny'], [], kept), {})).rejects.toThrow('Add --price cheap=IN,OUT for tiny.');
});

it.each([
  [['x=a', 'x=b'], [], 'both a and b as the role x'],
  [['x=a', 'x=b'], [], 'both a and b as the role x'],
  [['Cheap=a'], [], 'lowercase'],
  [['=a'], [], 'A role'],
  [['cheap='], [], 'must be a model id'],
  [['openai:'], [], 'name a model after openai:'],
  [['a', 'x=b'], [], 'Add --price IN,OUT for a, and --price x=IN,OUT for b.'],
  [['a'], ['x=1,2'], 'no --model x=ID'],
  [['a', 'x=a'], ['1,2', 'x=1,3'], 'two prices'],
  [['a'], ['3'], 'IN,OUT'],
  [['a'], ['0,5,1,5'], 'IN,OUT'],
  [['a'], ['-1,2'], 'IN,OUT'],
  [['a'], ['1,10001'], 'from 0 to 10000'],
  [['a'], ['0.0375,1'], 'three decimals'],
])('refuses the models %j with the prices %j', async (models, prices, message) => {
  await expect(async () => fixPrices(choose(models, prices), {})).rejects.toThrow(message);
});

it("fixes the table's cache rates for a known model, and leaves a stated price of an unknown one as it is", async () => {
  const [listed] = await fixPrices(choose([]), {});
  expect(listed.cacheRead).toBeLessThan(listed.input);
  expect(await fixPrices(choose(['big']), {})).toBeUndefined();
  expect(await fixPrices(choose(['big'], ['3,15']), {})).toEqual([{ model: 'big', input: 3000, output: 15_000 }]);
});

it('of two default models the last one stands', () => {
  expect(chooseModels({ model: addModelFlag('b', addModelFlag('a')) }).model).toBe('b');
});
