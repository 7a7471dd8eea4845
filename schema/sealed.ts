// What a tree with sealed tasks stores in public, and what its key opens.
import { z } from 'zod';
import { DeltaBp, Id, Key, list, TreeName } from './fields.ts';
import * as v2 from './format2/messages.ts';
import * as objects from './format2/objects.ts';
import { Reply } from './tape.ts';
import { Task } from './task.ts';

export const DEFAULT_SEALED_RUNS = 16;
export const DEFAULT_LOOKS = 10;

export { MOST_LOOKS, PART_BYTES, SET_PARTS, TAPE_PARTS } from './format2/messages.ts';

export const { Grant, SealedKey, SealedSet } = v2;
export const { SealedPart } = objects;

export const LookTotals = v2.LookTotals.extend({
  intervalBp: z.tuple([DeltaBp, DeltaBp]).optional().describe('From format 3 on: the interval of the change'),
});

export const LookResult = v2.LookResult.extend({
  totals: LookTotals.optional(),
  undecided: z
    .literal(true)
    .optional()
    .describe('From format 3 on: it did not pass, but the tasks were too few to tell'),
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
