// Format 2's messages. It is released, so what these schemas accept must never change.
import { z } from 'zod';
import { Bp, Count, Id, Key, line, ModelId, TreeName } from '../fields.ts';
import * as v1 from '../format1/messages.ts';
import { LIMITS } from '../limits.ts';
import { Predecessor, Successor } from '../succession.ts';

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

export const Rate = Count.max(1e7).describe('Thousandths of a dollar for a million tokens');

export const Price = z.strictObject({ model: ModelId, input: Rate, output: Rate });

export const MOST_LOOKS = 1000;

/** A part is 512 KB of ciphertext, so a sealed set holds up to 128 MB and a sealed tape, which is one request, 2 MB. */
export const PART_BYTES = 512 * 1024;
export const SET_PARTS = 257;
export const TAPE_PARTS = 5;

export const Base64 = z.string().regex(/^[A-Za-z0-9+/]+={0,2}$/, 'must be base64');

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

const grants = z
  .array(Grant)
  .min(1)
  .max(513)
  .optional()
  .describe('The sealed key, for the owner and each listed verifier and recorder that lacks it');

export const TreeCreated = v1.TreeCreated.extend({
  format: z.int().min(2).optional().describe('Absent in format 1'),
  policy: Policy,
  budget: Budget,
  models: z.array(RoleModel).min(1).max(8).optional(),
  prices: z
    .array(Price)
    .min(1)
    .max(9)
    .optional()
    .describe('One for each model. A tree with several models needs them.'),
  sealed: SealedSet.optional(),
  predecessor: Predecessor.optional(),
  grants,
});

const tied = {
  genesis: Id.optional().describe("The chain hash of the tree's first entry. It ties a message to that one tree."),
};

export const Served = z.strictObject({ model: ModelId, name: line(1, 128) });

export const KeysChanged = v1.KeysChanged.extend({ ...tied, grants });
export const TapeRecorded = v1.TapeRecorded.extend({
  ...tied,
  served: z.array(Served).min(1).max(16).optional().describe("Each name that the server gave in the tape's replies"),
  recorder: Key.optional().describe('On a tape that is carried over from the predecessor: the key that recorded it'),
});
export const NodeSubmitted = v1.NodeSubmitted.extend({
  ...tied,
  merges: Id.optional().describe("A second version, whose changes it joins to its parent's"),
});
export const ScoredCheck = v1.ScoredCheck.extend({
  ...tied,
  netPasses: z.int().optional().describe("On a sealed tree: its passes over all tasks and runs, less its baseline's"),
});
export const NodeChecked = z.discriminatedUnion('outcome', [ScoredCheck, v1.UnscoredCheck.extend(tied)]);
export const VerificationSigned = v1.VerificationSigned.extend(tied);
export const StatusChanged = v1.StatusChanged.extend(tied);
export const TopicBound = v1.TopicBound.extend(tied);

/** A message that format 1 lacks is always tied to its tree. */
const inTree = { tree: TreeName, genesis: Id };
const ofVersion = { ...inTree, node: Id };

export const SealedTapeRecorded = z.strictObject({
  type: z.literal('SealedTapeRecorded'),
  ...inTree,
  parts: z.array(Id).min(1).max(TAPE_PARTS),
  source: v1.TapeSource,
});

export const LookOpened = z.strictObject({
  type: z.literal('LookOpened'),
  ...ofVersion,
  look: z.int().min(1).describe("Its place among the tree's looks"),
  head: Id,
});

/** The look uses the sealed tapes before this entry, and no later one. */
export const LookRecorded = z.strictObject({ type: z.literal('LookRecorded'), ...ofVersion });

export const LookSigned = z.strictObject({
  type: z.literal('LookSigned'),
  ...ofVersion,
  earlier: Count.describe('How many reports on this look the key has made before'),
  ...LookResult.shape,
});

export const LookAbandoned = z.strictObject({ type: z.literal('LookAbandoned'), ...ofVersion });

export const SealedKeyRevealed = z.strictObject({
  type: z.literal('SealedKeyRevealed'),
  ...inTree,
  identity: SealedKey,
  close: z
    .literal(true)
    .optional()
    .describe('Needed unless the tree has a successor that shares none of its sealed tasks'),
});

const SEALED_MESSAGES = [
  SealedTapeRecorded,
  LookOpened,
  LookRecorded,
  LookSigned,
  LookAbandoned,
  SealedKeyRevealed,
] as const;

export const ReplicationRecorded = z.strictObject({
  type: z.literal('ReplicationRecorded'),
  ...ofVersion,
  model: ModelId.describe("What answers in place of the tree's default model"),
  tape: Id,
  last: z.boolean().describe('Whether the replication is now whole, and can be scored'),
});

export const ReplicationChecked = z.strictObject({
  type: z.literal('ReplicationChecked'),
  ...inTree,
  replication: Id,
  outcome: z.enum(['ok', 'not-scored', 'too-costly']),
  score: z.strictObject({ report: Id, netPasses: z.int(), ...v1.Measurement.shape }).optional(),
});

export const TreeSucceeded = z.strictObject({
  type: z.literal('TreeSucceeded'),
  ...inTree,
  successor: Successor,
  sharesSealed: z.literal(true).optional().describe("Some of this tree's sealed tasks are sealed in the successor too"),
});

/** Sent to the tree's topic, and never appended. */
export const Checkpoint = z.strictObject({
  type: z.literal('Checkpoint'),
  tree: TreeName,
  seq: z.int().min(1),
  chain: Id,
});

export const Message = z.discriminatedUnion('type', [
  TreeCreated,
  KeysChanged,
  TapeRecorded,
  NodeSubmitted,
  NodeChecked,
  VerificationSigned,
  StatusChanged,
  TopicBound,
  ...SEALED_MESSAGES,
  ReplicationRecorded,
  ReplicationChecked,
  TreeSucceeded,
]);
