// `--price`, and the prices that a command's cap and bill are weighed by.
import { InvalidArgumentError } from 'commander';
import { type Pricing, rateOf } from '../../model/prices.ts';
import type { Rates } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import { type Models, rolesOf, tapedModels } from '../../schema/settings.ts';

export interface GivenPrice {
  /** A role or a model. Without one, the price is that of every model. */
  name?: string;
  rates: Rates;
}

const amount = (text: string): number => Number(/^\s*\$?(\d+\.?\d*|\.\d+)\s*$/.exec(text)?.[1]);

export function parseDollars(text: string): number {
  if (amount(text) > 0) return amount(text);
  throw new InvalidArgumentError('It must be an amount over 0, such as 2.50.');
}

const PRICE = /^(?:\s*([^=,\s]*)\s*=)?([^,]*),([^,]*)((?:,\s*(?:read|write)\s*=[^,]*)*)$/;

/** The cache's rates are named, so that `0,5,1,5` with decimal commas is never taken for four rates. */
export function readPrice(text: string): GivenPrice {
  const [, name, input = '', output = '', more = ''] = PRICE.exec(text) ?? [];
  const rates: Rates = { input: rateOf(amount(input)), output: rateOf(amount(output)) };
  for (const [, kind, rate = ''] of more.matchAll(/(read|write)\s*=([^,]*)/g))
    rates[kind === 'read' ? 'cacheRead' : 'cacheWrite'] = rateOf(amount(rate));
  if (name !== '' && Object.values(rates).every((rate) => rate >= 0)) return { name, rates };
  throw new InvalidArgumentError(
    'It must be IN,OUT in dollars for a million tokens, such as 2,10. For the cache add ,read=0.1,write=2.5, and for one role or model write fast=1,5.',
  );
}

export function parsePrice(text: string, earlier: GivenPrice[] = []): GivenPrice[] {
  const { name, rates } = readPrice(text);
  if (name || rates.input + rates.output > 0) return [...earlier, { name, rates }];
  throw new InvalidArgumentError(
    'A price of 0 for every model would leave --max-usd with no effect. Name the free one: MODEL=0,0.',
  );
}

/** A price for one model comes before one for all. */
export function givenFor(model: string, given: readonly GivenPrice[] = []): Rates | undefined {
  return (given.findLast(({ name }) => name === model) ?? given.findLast(({ name }) => !name))?.rates;
}

/** What is known of each model's price, beside the table. With `anyModel`, a price may name one that `settings` do not. */
export function pricingsOf(
  settings: Models,
  given: readonly GivenPrice[] = [],
  anyModel = false,
): Map<string, Pricing> {
  const models = tapedModels(settings);
  const modelNamed = (name: string): string => rolesOf(settings).find(({ role }) => role === name)?.model ?? name;
  const stray = given.find(({ name }) => name && !models.includes(modelNamed(name)));
  if (stray && !anyModel)
    throw new PetriError('bad-input', `--price names ${stray.name}, and this command calls only ${models.join(', ')}.`);
  const byModel = given.map(({ name, rates }) => ({ name: name && modelNamed(name), rates }));
  const pricingOf = (model: string): Pricing => ({
    env: process.env,
    role: model === settings.model ? undefined : rolesOf(settings).find((named) => named.model === model)?.role,
    given: givenFor(model, byModel),
    fixed: settings.prices?.find((price) => price.model === model),
  });
  return new Map(models.map((model) => [model, pricingOf(model)]));
}
