// Format 2's messages. It is released, so what its schemas accept must never change. It is a superset of format 1, so
// these are also the types that the rules and the views read.

import { z } from 'zod';
import { Count, Id, Key, line, ModelId, TreeName } from './fields.ts';
import * as v1 from './format1/messages.ts';
import { Grant, LookResult, SealedKey, SealedSet, TAPE_PARTS } from './sealed.ts';
import { Budget, Policy, Price, RoleModel } from './settings.ts';
import { Predecessor, Successor } from './succession.ts';

export const { Measurement, Network, Runs, TopicId } = v1;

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
  score: z.strictObject({ report: Id, netPasses: z.int(), ...Measurement.shape }).optional(),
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

export type Served = z.infer<typeof Served>;
export type Network = z.infer<typeof Network>;
export type Measurement = z.infer<typeof Measurement>;
export type TreeCreated = z.infer<typeof TreeCreated>;
export type KeysChanged = z.infer<typeof KeysChanged>;
export type TapeRecorded = z.infer<typeof TapeRecorded>;
export type NodeSubmitted = z.infer<typeof NodeSubmitted>;
export type ScoredCheck = z.infer<typeof ScoredCheck>;
export type NodeChecked = z.infer<typeof NodeChecked>;
export type VerificationSigned = z.infer<typeof VerificationSigned>;
export type StatusChanged = z.infer<typeof StatusChanged>;
export type TopicBound = z.infer<typeof TopicBound>;
export type LookOpened = z.infer<typeof LookOpened>;
export type LookSigned = z.infer<typeof LookSigned>;
export type SealedKeyRevealed = z.infer<typeof SealedKeyRevealed>;
export type SealedMessage = z.infer<(typeof SEALED_MESSAGES)[number]>;
export type ReplicationRecorded = z.infer<typeof ReplicationRecorded>;
export type ReplicationChecked = z.infer<typeof ReplicationChecked>;
export type TreeSucceeded = z.infer<typeof TreeSucceeded>;
export type Checkpoint = z.infer<typeof Checkpoint>;
export type Message = z.infer<typeof Message>;
