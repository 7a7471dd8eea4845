// Format 1's messages. It is released, so what these schemas accept must never change.
import { z } from 'zod';
import { BlockedClass, Bp, Count, DeltaBp, Hypothesis, Id, Key, line, ModelId, ParentId, TreeName } from '../fields.ts';
import { LIMITS } from '../limits.ts';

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

export const TapeSource = z.enum(['provider', 'imported', 'sample']);

const tree = TreeName;

export const Runs = z
  .int()
  .min(1)
  .max(LIMITS.runs)
  .refine((runs) => runs % 2 === 1, 'must be odd, so that one run is the median');

export const Network = z.enum(['mainnet', 'testnet', 'previewnet', 'local']);

export const TopicId = z.string().regex(/^\d{1,10}\.\d{1,10}\.\d{1,18}$/, 'must be a topic id such as 0.0.1234');

/** The numbers that follow from a report. */
export const Measurement = z.strictObject({
  runs: Runs,
  candMedianBp: Bp,
  parentMedianBp: Bp,
  deltaMedianBp: DeltaBp,
  spreadBp: Count,
  gained: Count.max(LIMITS.benchTasks),
  lost: Count.max(LIMITS.benchTasks),
  tokenDeltaBp: z.int(),
  results: Id,
});

export const TreeCreated = z.strictObject({
  type: z.literal('TreeCreated'),
  tree,
  title: line(1, 120),
  bench: Id,
  model: ModelId,
  engine: z.int().min(1),
  runs: Runs,
  policy: Policy,
  budget: Budget,
  solo: z.boolean(),
  keys: TreeKeys,
});

export const KeysChanged = z.strictObject({ type: z.literal('KeysChanged'), tree, revision: Count, keys: TreeKeys });

export const TapeRecorded = z.strictObject({
  type: z.literal('TapeRecorded'),
  tree,
  tape: Id,
  count: Count,
  source: TapeSource,
});

export const NodeSubmitted = z.strictObject({
  type: z.literal('NodeSubmitted'),
  tree,
  bench: Id,
  hyp: Hypothesis,
  node: Id,
  parent: ParentId,
  metric: z.literal('tokens').optional(),
});

/** `tapes` is how many of the tree's tapes the check could use. */
const checked = { type: z.literal('NodeChecked'), tree, node: Id, evidence: Id, tapes: Count };

export const ScoredCheck = z.strictObject({ ...checked, outcome: z.literal('ok'), report: Id, ...Measurement.shape });

export const UnscoredCheck = z.strictObject({ ...checked, outcome: z.enum(['not-scored', ...BlockedClass.options]) });

const NodeChecked = z.discriminatedUnion('outcome', [ScoredCheck, UnscoredCheck]);

export const VerificationSigned = z.strictObject({
  type: z.literal('VerificationSigned'),
  tree,
  node: Id,
  parent: ParentId,
  report: Id,
  mode: z.literal('replay'),
  clean: z.literal(true),
  envHash: Id,
  ...Measurement.shape,
});

export const StatusChanged = z.strictObject({
  type: z.literal('StatusChanged'),
  tree,
  node: Id,
  status: line(1, 32),
  reason: line(0, 600),
  verifiers: z.array(Key).max(64),
});

export const TopicBound = z.strictObject({ type: z.literal('TopicBound'), tree, network: Network, topic: TopicId });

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
