import { z } from 'zod';
import { Count, ModelId } from './fields.ts';
import * as v1 from './format1/messages.ts';
import { LIMITS } from './limits.ts';

export { modelFor, type PatchLimits, patchLimits } from './derived.ts';

export const { TreeKeys } = v1;

export const Budget = v1.Budget.extend({
  calls: z.int().min(1).max(LIMITS.calls),
  sandboxRuns: z.int().min(0).max(LIMITS.sandboxRuns),
});

/** A limit on a patch that is left out is format 1's. */
export const Policy = v1.Policy.extend({
  patchFiles: z.int().min(1).max(LIMITS.harnessFiles).optional(),
  patchLines: z.int().min(1).max(LIMITS.mostPatchLines).optional(),
});

export const Role = z.string().regex(/^[a-z][a-z0-9-]{0,31}$/, 'must be up to 32 lowercase letters, digits or hyphens');

/** A model that a request can name in place of the tree's default one. */
export const RoleModel = z.strictObject({ role: Role, model: ModelId });

const Rate = Count.max(1e7).describe('Thousandths of a dollar for a million tokens');

export const Price = z.strictObject({ model: ModelId, input: Rate, output: Rate });

export type Budget = z.infer<typeof Budget>;
export type Policy = z.infer<typeof Policy>;
export type RoleModel = z.infer<typeof RoleModel>;
export type Price = z.infer<typeof Price>;
export type TreeKeys = z.infer<typeof TreeKeys>;

export const DEFAULT_BUDGET: Budget = { calls: 8, tokens: 120_000, sandboxRuns: 32 };
export const DEFAULT_RUNS = 5;
export const DEFAULT_MODEL = 'claude-sonnet-5';
export const SAMPLE_MODEL = 'sample';

export function defaultPolicy(tasks: number, runs: number, budget = DEFAULT_BUDGET): Policy {
  // A larger budget gets fuel in proportion, so that a loop which fits the budget is not too costly.
  const scale = Math.max(1, ...Budget.keyof().options.map((limit) => budget[limit] / DEFAULT_BUDGET[limit]));
  return {
    verifications: 2,
    marginBp: Math.floor(20_000 / tasks),
    maxPBp: 500,
    tokenMarginBp: 1000,
    fuel: Math.ceil(scale) * Math.max(2e9, 2e7 * tasks * runs),
  };
}

/** The models of a tree, or of anything else that runs a harness. */
export interface Models {
  model: string;
  models?: RoleModel[];
  prices?: Price[];
}

/** Each model once, the default one first. */
export const modelsOf = ({ model, models = [] }: Models): string[] => [
  ...new Set([model, ...models.map((named) => named.model)]),
];
