// What a tree with sealed tasks stores in public, and what its key opens.
import { z } from 'zod';
import { Bp, Count, Id, Key, list, TreeName } from './fields.ts';
import { LIMITS } from './limits.ts';
import { Reply } from './tape.ts';
import { Task } from './task.ts';

export const DEFAULT_SEALED_RUNS = 15;
export const DEFAULT_LOOKS = 20;
export const MOST_LOOKS = 1000;

/** A part is 512 KB of ciphertext, so a sealed set holds up to 128 MB and a sealed tape, which is one request, 2 MB. */
export const PART_BYTES = 512 * 1024;
export const SET_PARTS = 257;
export const TAPE_PARTS = 5;

const Base64 = z.string().regex(/^[A-Za-z0-9+/]+={0,2}$/, 'must be base64');

/** A piece of an age file. */
export const SealedPart = z.strictObject({ protocol: z.literal('petri/sealed/1'), data: Base64 });

export const SealedKey = z.string().regex(/^AGE-SECRET-KEY-1[0-9A-Z]{58}$/, 'must be an age X25519 identity');

export const SealedSet = z.strictObject({
  tasks: z.int().min(1).max(LIMITS.benchTasks),
  runs: z.int().min(1).max(LIMITS.runs),
  looks: z.int().min(1).max(MOST_LOOKS),
  spent: z.int().min(1).max(MOST_LOOKS).optional().describe('Those of its looks that earlier trees spent'),
  commitment: Id.describe('The content id of the salted tasks'),
  recipient: z.string().regex(/^age1[0-9a-z]{58}$/, 'must be an age X25519 recipient'),
  parts: z.array(Id).min(1).max(SET_PARTS),
});

/** The sealed key, encrypted to one of the tree's keys. */
export const Grant = z.strictObject({ key: Key, wrapped: Base64.max(1000) });

/** All that a look makes public, and only when it passes. Scores are means over tasks and runs. */
export const LookTotals = z.strictObject({
  scoreBp: Bp,
  headScoreBp: Bp,
  gained: Count.max(LIMITS.benchTasks),
  lost: Count.max(LIMITS.benchTasks),
  pBp: Bp.describe("The permutation test's one-sided p, rounded up"),
  tokenDeltaBp: z.int().describe('The change in tokens, or in cost if the tree has prices, in whole percents'),
});

export const LookResult = z.strictObject({
  passed: z.boolean(),
  results: Id.describe("A salted hash of both sides' results"),
  totals: LookTotals.optional(),
});

// The plaintexts. None of them is ever an object.

export const SealedBench = z.strictObject({ protocol: z.literal('petri/sealed-bench/1'), salt: Id, tasks: list(Task) });
export const SealedTape = z.strictObject({ protocol: z.literal('petri/sealed-tape/1'), replies: list(Reply) });

/** It names its tree, so that a grant which is copied into a stranger's tree buys no looks there. */
export const GrantedKey = z.strictObject({
  protocol: z.literal('petri/grant/1'),
  tree: TreeName,
  owner: Key,
  identity: SealedKey,
});

export type SealedPart = z.infer<typeof SealedPart>;
export type SealedSet = z.infer<typeof SealedSet>;
export type Grant = z.infer<typeof Grant>;
export type LookTotals = z.infer<typeof LookTotals>;
export type LookResult = z.infer<typeof LookResult>;
export type SealedBench = z.infer<typeof SealedBench>;
export type SealedTape = z.infer<typeof SealedTape>;
export type GrantedKey = z.infer<typeof GrantedKey>;
