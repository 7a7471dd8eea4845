import { z } from 'zod';
import { Bp, Key } from './fields.ts';

export const Budget = z.strictObject({
  calls: z.int().min(1).max(64),
  tokens: z.int().min(1),
  sandboxRuns: z.int().min(0).max(256),
});

export const Policy = z.strictObject({
  verifications: z.int().min(2).max(64),
  /** Over 10000 on a bench of one task, where no win is possible. */
  marginBp: z.int().min(1).max(20_000),
  maxPBp: Bp.min(1),
  tokenMarginBp: Bp.min(1),
  /** The most fuel that one version's evaluation may use. */
  fuel: z.int().min(1),
});

const KeyList = z.array(Key).max(256);

/** An empty list of verifiers or authors admits any key. The owner may always propose and record. */
export const TreeKeys = z.strictObject({ host: Key, verifiers: KeyList, recorders: KeyList, authors: KeyList });

export type Budget = z.infer<typeof Budget>;
export type Policy = z.infer<typeof Policy>;
export type TreeKeys = z.infer<typeof TreeKeys>;

export const DEFAULT_BUDGET: Budget = { calls: 8, tokens: 120_000, sandboxRuns: 32 };
export const DEFAULT_RUNS = 5;
export const DEFAULT_MODEL = 'claude-sonnet-5';
export const SAMPLE_MODEL = 'sample';

export function defaultPolicy(tasks: number, runs: number): Policy {
  return {
    verifications: 2,
    marginBp: Math.floor(20_000 / tasks),
    maxPBp: 500,
    tokenMarginBp: 1000,
    fuel: Math.max(2e9, 2e7 * tasks * runs),
  };
}
