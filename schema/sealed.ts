// What a tree with sealed tasks stores in public, and what its key opens.
import { z } from 'zod';
import { Blob, Folder } from './command-task.ts';
import { DeltaBp, Id, Key, list, TreeName } from './fields.ts';
import * as v2 from './format2/messages.ts';
import * as objects from './format2/objects.ts';
import { RecordedRun, StoredTrial } from './recording.ts';
import { Reply } from './tape.ts';
import { TreeTask } from './tree-task.ts';

export const DEFAULT_SEALED_RUNS = 16;
export const DEFAULT_LOOKS = 10;

export { MOST_LOOKS, PART_BYTES, SET_PARTS } from './format2/messages.ts';

/** From format 3 on a sealed tape holds up to 4 MB, so that the largest trial fits one. */
export const TAPE_PARTS = 9;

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

export const SealedBench = objects.SealedBench.extend({
  tasks: list(TreeTask),
  objects: list(z.discriminatedUnion('protocol', [Folder, Blob]))
    .optional()
    .describe("All that its command tasks name, since a public object's id would give a file away"),
});

export const SealedTape = objects.SealedTape.extend({
  replies: list(Reply),
  trials: list(RecordedRun.extend({ node: Id }))
    .optional()
    .describe(
      "In a command tree: the recorder's scores. They are a version's, so no candidate has any before its look.",
    ),
  objects: list(z.discriminatedUnion('protocol', [StoredTrial, Blob]))
    .optional()
    .describe('All that `trials` name'),
});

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
