// How every view words a tree's models, its budget and what a version spends.

import { type Models, modelsOf, OWN_MODEL } from '../../schema/settings.ts';
import type { TreeView } from '../../schema/views.ts';
import { percent, plural } from '../../schema/words.ts';

/** From billionths of a dollar. A task often costs less than a cent, so small sums keep three significant digits. */
export function dollars(billionths: number): string {
  const digits =
    billionths >= 1e9 ? { minimumFractionDigits: 2, maximumFractionDigits: 2 } : { maximumSignificantDigits: 3 };
  return `$${(billionths / 1e9).toLocaleString('en-US', digits)}`;
}

/** One line for each model. A tree with no roles and no prices has nothing to add to its model's name. */
export function modelLines(tree: Models): string[] {
  if (!tree.models && !tree.prices) return [];
  return modelsOf(tree).map((model) => {
    const roles = (tree.models ?? []).filter((named) => named.model === model).map(({ role }) => `role ${role}`);
    const uses = [...(model === tree.model ? ['default'] : []), ...roles].join(', ');
    const price = tree.prices?.find((listed) => listed.model === model);
    const rates = price ? `, $${price.input / 1000} in and $${price.output / 1000} out for a million tokens` : '';
    return `${uses}: ${modelName({ model })}${rates}`;
  });
}

/** What one trial may use. A command sets its own limits, and a prompt makes one call. */
export function budgetText({ budget, kind = 'wasm' }: Pick<TreeView, 'budget' | 'kind'>): string {
  if (kind === 'command') return 'the limits that harness.json sets';
  const tokens = plural(budget.tokens, 'token');
  if (kind === 'prompt') return `one call and ${tokens}`;
  return `${plural(budget.calls, 'call')}, ${tokens} and ${plural(budget.sandboxRuns, 'sandbox run')}`;
}

/** A tree's model, for a title. */
export const modelName = ({ model }: Pick<Models, 'model'>): string =>
  model === OWN_MODEL ? "each command's own model" : model;

/** What a version that aims at cost must save. */
export const savingText = (tokenMarginBp: number, { prices }: Pick<Models, 'prices'>): string =>
  `${percent(tokenMarginBp)} ${prices ? 'lower cost' : 'fewer tokens'}`;

export const refusedText = (refusedCalls: number): string =>
  `${plural(refusedCalls, 'call was', 'calls were')} refused as too long or by a content filter`;

/** To follow a score, which those calls have lowered. */
export const refusedNote = ({ refusedCalls }: { refusedCalls?: number } = {}): string =>
  refusedCalls ? ` (${refusedText(refusedCalls)})` : '';
