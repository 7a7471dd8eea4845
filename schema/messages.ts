// Format 2's messages. It is a superset of format 1, so these are also the types that the rules and the views read.

import { z } from 'zod';
import { Id, line, ModelId, TreeName } from './fields.ts';
import * as v1 from './format1/messages.ts';
import { Budget, Policy, Price, RoleModel } from './settings.ts';

export const { Measurement, Network, Runs, TopicId } = v1;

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
});

const tied = {
  genesis: Id.optional().describe("The chain hash of the tree's first entry. It ties a message to that one tree."),
};

export const Served = z.strictObject({ model: ModelId, name: line(1, 128) });

export const KeysChanged = v1.KeysChanged.extend(tied);
export const TapeRecorded = v1.TapeRecorded.extend({
  ...tied,
  served: z.array(Served).min(1).max(16).optional().describe("Each name that the server gave in the tape's replies"),
});
export const NodeSubmitted = v1.NodeSubmitted.extend(tied);
export const ScoredCheck = v1.ScoredCheck.extend(tied);
export const NodeChecked = z.discriminatedUnion('outcome', [ScoredCheck, v1.UnscoredCheck.extend(tied)]);
export const VerificationSigned = v1.VerificationSigned.extend(tied);
export const StatusChanged = v1.StatusChanged.extend(tied);
export const TopicBound = v1.TopicBound.extend(tied);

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
export type Checkpoint = z.infer<typeof Checkpoint>;
export type Message = z.infer<typeof Message>;
