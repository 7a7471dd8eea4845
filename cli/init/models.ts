// `--model` and `--price`.

import { InvalidArgumentError } from 'commander';
import type { Environment } from '../../model/endpoint.ts';
import { priceOf } from '../../model/prices.ts';
import { PetriError } from '../../schema/errors.ts';
import { ModelId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { DEFAULT_MODEL, type Models, modelFor, modelsOf, type Price, Role } from '../../schema/settings.ts';
import { readPrice } from '../live/prices.ts';
import { warn } from '../print/output.ts';

/** What a flag says of one role, or with no role of the default model. */
interface ForRole<T> {
  role?: string;
  value: T;
}

export type ModelFlag = ForRole<string>;
export type PriceFlag = ForRole<Omit<Price, 'model'>>;

const MOST_DOLLARS = 10_000;

function splitRole(text: string): ForRole<string> {
  const at = text.indexOf('=');
  const value = text.slice(at + 1).trim();
  return at < 0 ? { value } : { role: parseShape(Role, text.slice(0, at).trim(), 'A role'), value };
}

export function addModelFlag(text: string, before: ModelFlag[] = []): ModelFlag[] {
  const { role, value } = splitRole(text);
  if (value === 'openai:') throw new InvalidArgumentError('It must name a model after openai:.');
  return [...before, { role, value: parseShape(ModelId, value, '--model') }];
}

export function addPriceFlag(text: string, before: PriceFlag[] = []): PriceFlag[] {
  const { name, rates } = readPrice(text);
  // A signed message holds no fractions.
  if (!Object.values(rates).every((rate) => Number.isInteger(rate) && rate <= MOST_DOLLARS * 1000))
    throw new InvalidArgumentError(`A price must be from 0 to ${MOST_DOLLARS} dollars, with at most three decimals.`);
  return [...before, { role: name && parseShape(Role, name, 'A role'), value: rates }];
}

function rolesOf(flags: readonly ModelFlag[]): Map<string | undefined, string> {
  const chosen = new Map<string | undefined, string>();
  for (const { role, value } of flags) {
    const other = chosen.get(role) ?? value;
    if (other !== value) {
      if (role)
        throw new PetriError('bad-input', `--model names both ${other} and ${value} as the role ${role}. Keep one.`);
      warn(
        `The default model is ${value}, and ${other} is left out. To keep both, give one a role: --model ROLE=${other}.`,
      );
    }
    chosen.set(role, value);
  }
  return chosen;
}

function pricesOf(models: Models, flags: readonly PriceFlag[], kept: readonly Price[]): Price[] | undefined {
  const given = new Map<string, Price>();
  for (const { role, value } of flags) {
    if (role && !models.models?.some((named) => named.role === role))
      throw new PetriError('bad-input', `--price names the role ${role}, and no --model ${role}=ID does.`);
    const model = modelFor(models, role);
    const other = given.get(model) ?? value;
    if (other.input !== value.input || other.output !== value.output)
      throw new PetriError('bad-input', `--price gives ${model} two prices. A model has one, whatever its roles.`);
    given.set(model, { model, ...value });
  }

  const prices = modelsOf(models).flatMap(
    (model) => given.get(model) ?? kept.find((price) => price.model === model) ?? [],
  );
  return prices.length > 0 ? prices : undefined;
}

/**
 * The prices that a new tree fixes for good. The table gives those that are not stated, and the cache rates and tiers
 * of those that are. One model needs no price, and its cost is then weighed in tokens.
 */
export async function fixPrices(models: Models, env: Environment): Promise<Price[] | undefined> {
  const missing: string[] = [];
  const prices: Price[] = [];
  for (const model of modelsOf(models)) {
    const role = model === models.model ? undefined : models.models?.find((named) => named.model === model)?.role;
    const given = models.prices?.find((price) => price.model === model);
    const price = (await priceOf(model, { env, role })) ? await priceOf(model, { env, role, given }) : given;
    if (price) prices.push(price);
    else missing.push(`--price ${role ? `${role}=` : ''}IN,OUT for ${model}`);
  }
  if (missing.length === 0) return prices;
  if (modelsOf(models).length === 1) return undefined;
  throw new PetriError(
    'bad-input',
    `A tree with several models weighs cost by price, in dollars for a million tokens. Add ${missing.join(', and ')}.`,
  );
}

/** What the flags leave out is taken from `kept`. */
export function chooseModels(
  flags: { model?: readonly ModelFlag[]; price?: readonly PriceFlag[] },
  kept: Models = { model: DEFAULT_MODEL },
): Models {
  const roles = new Map([
    ...(kept.models ?? []).map(({ role, model }) => [role, model] as const),
    ...rolesOf(flags.model ?? []),
  ]);
  const named = [...roles].flatMap(([role, model]) => (role ? [{ role, model }] : []));
  const models = { model: roles.get(undefined) ?? kept.model, models: named.length > 0 ? named : undefined };
  return { ...models, prices: pricesOf(models, flags.price ?? [], kept.prices ?? []) };
}
