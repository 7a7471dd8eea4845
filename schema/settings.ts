import { z } from 'zod';
import { Count } from './fields.ts';
import * as v1 from './format1/messages.ts';
import * as v2 from './format2/messages.ts';
import { LIMITS } from './limits.ts';

export { modelFor, type PatchLimits, patchLimits, rolesOf } from './derived.ts';

export const { TreeKeys } = v1;

export const { Budget, Role, RoleModel } = v2;

export const Policy = v2.Policy.extend({ patchFiles: z.int().min(1).max(LIMITS.folderFiles).optional() });

const Rates = z.strictObject({
  input: v2.Rate,
  output: v2.Rate,
  cacheRead: v2.Rate.optional().describe(
    "For input that the provider's cache held. Absent, it costs as other input does.",
  ),
  cacheWrite: v2.Rate.optional().describe('For input that is written to the cache, likewise'),
});

export const Price = v2.Price.extend({
  ...Rates.shape,
  tiers: z
    .array(Rates.extend({ above: Count }))
    .min(1)
    .max(8)
    .optional()
    .describe('The rates of a call that has more input tokens than `above`'),
});

export type Budget = z.infer<typeof Budget>;
export type Policy = z.infer<typeof Policy>;
export type RoleModel = z.infer<typeof RoleModel>;
export type Price = z.infer<typeof Price>;
export type TreeKeys = z.infer<typeof TreeKeys>;

export const DEFAULT_BUDGET: Budget = { calls: 8, tokens: 120_000, sandboxRuns: 32 };
export const DEFAULT_RUNS = 5;
export const DEFAULT_MODEL = 'claude-sonnet-5-5';
export const SAMPLE_MODEL = 'sample';
/** Stands for the model of a command that is given none, and names its own. */
export const OWN_MODEL = 'its-own';

export function defaultPolicy(
  tasks: number,
  runs: number,
  budget = DEFAULT_BUDGET,
  rule: 'signs' | 'rounds' = 'rounds',
): Policy {
  // A larger budget gets fuel in proportion, so that a loop which fits the budget is not too costly.
  const scale = Math.max(1, ...Budget.keyof().options.map((limit) => budget[limit] / DEFAULT_BUDGET[limit]));
  return {
    verifications: 2,
    marginBp: rule === 'rounds' ? 500 : Math.floor(20_000 / tasks),
    maxPBp: 500,
    tokenMarginBp: 1000,
    fuel: Math.ceil(scale) * Math.max(2e9, 2e7 * tasks * runs),
  };
}

/** The models of a tree, or of anything else that runs a harness. */
export interface Models {
  model: string;
  models?: RoleModel[];
  /** Its replies are taped and capped, and are no part of a harness's cost. */
  judge?: string;
  prices?: Price[];
}

/** Each model once, the default one first. */
export const modelsOf = ({ model, models = [] }: Models): string[] => [
  ...new Set([model, ...models.map((named) => named.model)]),
];

/** The models whose replies a tree's tapes may hold. */
export const tapedModels = (settings: Models): string[] => [
  ...new Set([...modelsOf(settings), ...(settings.judge ? [settings.judge] : [])]),
];
