// Format 3's messages. It is a superset of the formats before it, so these are also the types that the rules and the
// views read.
import { z } from 'zod';
import { Bp, Count, DeltaBp, Id, ModelId } from './fields.ts';
import * as v1 from './format1/messages.ts';
import * as v2 from './format2/messages.ts';
import { LIMITS } from './limits.ts';
import { LookResult, TAPE_PARTS } from './sealed.ts';
import { Policy, Price } from './settings.ts';

export const { Network, TopicId } = v1;
export const { Checkpoint, KeysChanged, NodeSubmitted, Served, StatusChanged, TapeRecorded, TopicBound } = v2;
export const { LookAbandoned, LookOpened, LookRecorded, SealedKeyRevealed } = v2;
export const { ReplicationRecorded, TreeSucceeded } = v2;

export const Runs = z.int().min(1).max(LIMITS.runs);

/** What the rule makes of a version's results beside its baseline's. */
export const Finding = z.strictObject({
  verdict: z.enum(['better', 'worse', 'same', 'undecided']),
  intervalBp: z.tuple([DeltaBp, DeltaBp]),
  pBp: Bp,
  cost: z.enum(['cheaper', 'dearer', 'same', 'undecided']),
  saves: z.boolean().describe('Whether it is cheaper by the margin, and loses no more than it may'),
  tasksNeeded: Count.optional().describe('About how many tasks would decide it, if these did not'),
  lookTasks: Count.optional().describe('Only on a candidate: about how many sealed tasks would confirm such results'),
});

const measured = {
  runs: Runs,
  finding: Finding.optional().describe('From format 3 on, for every version but a root'),
};

/** From format 3 on, the three fields that are named for medians hold means. */
export const Measurement = v1.Measurement.extend(measured);

export const ScoredCheck = v2.ScoredCheck.extend(measured);
export const NodeChecked = z.discriminatedUnion('outcome', [ScoredCheck, v2.NodeChecked.options[1]]);

/** What a verifier of a command tree found when it ran the recorded trials again. */
export const Replay = z.strictObject({
  trials: Count.describe('On each side'),
  replayed: Count.describe("The version's trials that ran again on their recorded replies"),
  differing: Count.describe("The version's trials whose score is not the recorded one, or that are another harness's"),
  parentReplayed: Count,
  parentDiffering: Count,
  flaky: Count.describe('The tasks that count as ties, because their tests are flaky'),
});

export const VerificationSigned = v2.VerificationSigned.extend({ ...measured, ...Replay.partial().shape });
export const ReplicationChecked = v2.ReplicationChecked.extend({
  score: v2.ReplicationChecked.shape.score.unwrap().extend(measured).optional(),
});

export const TreeCreated = v2.TreeCreated.extend({
  runs: Runs,
  policy: Policy,
  commands: z
    .literal(true)
    .optional()
    .describe('Its versions are commands, which a recorder runs in place of the host'),
  textTasks: Count.optional().describe('How many of its public tasks are text. It is for views, and no rule reads it.'),
  judge: ModelId.optional().describe('The model that scores text tasks whose scorer is `judge`'),
  prices: z
    .array(Price)
    .min(1)
    .max(9)
    .optional()
    .describe('One for each model. A tree with several models needs them.'),
});

/** In a command tree it takes the place of a tape, and counts as one. */
export const TrialsRecorded = v2.TapeRecorded.pick({ tree: true, source: true, served: true }).extend({
  type: z.literal('TrialsRecorded'),
  genesis: Id,
  harness: Id,
  recording: Id,
  count: Count.describe('The replies in its trials'),
});

export const SealedTapeRecorded = v2.SealedTapeRecorded.extend({ parts: z.array(Id).min(1).max(TAPE_PARTS) });

export const LookSigned = v2.LookSigned.extend(LookResult.shape);

const SEALED_MESSAGES = [
  SealedTapeRecorded,
  LookOpened,
  LookRecorded,
  LookSigned,
  LookAbandoned,
  SealedKeyRevealed,
] as const;

export const Message = z.discriminatedUnion('type', [
  TreeCreated,
  KeysChanged,
  TapeRecorded,
  TrialsRecorded,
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
export type Finding = z.infer<typeof Finding>;
export type Measurement = z.infer<typeof Measurement>;
export type TreeCreated = z.infer<typeof TreeCreated>;
export type KeysChanged = z.infer<typeof KeysChanged>;
export type TapeRecorded = z.infer<typeof TapeRecorded>;
export type TrialsRecorded = z.infer<typeof TrialsRecorded>;
export type Replay = z.infer<typeof Replay>;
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
