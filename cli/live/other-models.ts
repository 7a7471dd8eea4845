// A tree's settings with other models in place of its own, for a live run.

import { priceOf } from '../../model/prices.ts';
import { PetriError } from '../../schema/errors.ts';
import { type Models, modelsOf } from '../../schema/settings.ts';
import { type GivenPrice, pricingsOf } from './prices.ts';

/** A model for one role, or with no role the default model. */
export interface ChosenModel {
  role?: string;
  value: string;
}

/** What is not chosen stays. Cost is weighed in dollars only when every model has a price. */
export async function withModels(
  tree: Models,
  chosen: readonly ChosenModel[],
  given?: readonly GivenPrice[],
): Promise<Models> {
  const roles = tree.models?.map(({ role }) => role) ?? [];
  const byRole = new Map<string | undefined, string>();
  for (const { role, value } of chosen) {
    if (role !== undefined && !roles.includes(role)) {
      const known = roles.length > 0 ? `its roles are ${roles.join(', ')}` : 'it has no roles';
      throw new PetriError('bad-input', `The tree has no role ${role}: ${known}.`);
    }
    const other = byRole.get(role) ?? value;
    if (other !== value)
      throw new PetriError('bad-input', `--model names both ${other} and ${value} for one place. Try one at a time.`);
    byRole.set(role, value);
  }
  const models = {
    model: byRole.get(undefined) ?? tree.model,
    models: tree.models?.map(({ role, model }) => ({ role, model: byRole.get(role) ?? model })),
  };

  const all = pricingsOf({ ...models, judge: tree.judge, prices: tree.prices }, given);
  const pricings = [...all].filter(([model]) => modelsOf(models).includes(model));
  const prices = await Promise.all(pricings.map(([model, pricing]) => priceOf(model, pricing)));
  return { ...models, prices: prices.every((price) => price !== undefined) ? prices : undefined };
}
