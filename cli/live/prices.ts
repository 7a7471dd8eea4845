// The prices that a command's cap and bill are weighed by.
import { InvalidArgumentError } from 'commander';
import type { DollarPrice } from '../../model/cap.ts';
import { PetriError } from '../../schema/errors.ts';
import { type Models, modelsOf } from '../../schema/settings.ts';

export interface GivenPrice extends DollarPrice {
  /** A role or a model. Without one, the price is that of every model. */
  name?: string;
}

const amount = (text: string): number => Number(/^\s*\$?(\d+\.?\d*|\.\d+)\s*$/.exec(text)?.[1]);

export function parseDollars(text: string): number {
  if (amount(text) > 0) return amount(text);
  throw new InvalidArgumentError('It must be an amount over 0, such as 2.50.');
}

export function parsePrice(text: string, earlier: GivenPrice[] = []): GivenPrice[] {
  const [, name, rates = ''] = /^(?:\s*([^=\s]+)\s*=)?(.*)$/s.exec(text) ?? [];
  const [input = Number.NaN, output = Number.NaN, ...rest] = rates.split(',').map(amount);
  // One of several models may be a local one, which is free.
  if (rest.length === 0 && (name ? input + output >= 0 : input + output > 0))
    return [...earlier, { name, input, output }];
  throw new InvalidArgumentError(
    'It must be the dollars for a million input tokens and output tokens, such as 3,15, or fast=1,5 for one role or model.',
  );
}

/** A price for one model comes first, then one for all, and then the tree's. */
export function pricesOf(settings: Models, given: readonly GivenPrice[] = []): Map<string, DollarPrice> {
  const models = modelsOf(settings);
  const prices = new Map<string, DollarPrice>(
    settings.prices?.map(({ model, input, output }) => [model, { input: input / 1000, output: output / 1000 }]),
  );
  const general = given.findLast(({ name }) => name === undefined);
  if (general) for (const model of models) prices.set(model, general);
  for (const { name, ...price } of given) {
    if (name === undefined) continue;
    const model = settings.models?.find(({ role }) => role === name)?.model ?? name;
    if (!models.includes(model))
      throw new PetriError('bad-input', `--price names ${name}, and this command calls only ${models.join(', ')}.`);
    prices.set(model, price);
  }
  return prices;
}
