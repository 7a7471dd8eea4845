// A version, as the API gives it.

import { z } from 'zod';
import { Area, Count, Id, Key, Metric, Outcome, TreeName } from '../fields.ts';
import { Replay } from '../messages.ts';
import { Failure } from '../report.ts';
import { LookTotals } from '../sealed.ts';
import { Anchor, Recording, Status, StatusCode } from './status.ts';

export const HarnessKind = z.enum(['wasm', 'prompt', 'command']);

/** On a command tree a report has numbers of its own, and the counts of its replay. */
export const VerificationView = z.object({
  key: Key,
  counted: z.boolean(),
  why: z.string(),
  mismatch: z
    .boolean()
    .describe("Whether its numbers differ from the host's, or on a command tree by more than is allowed"),
  ...Replay.partial().shape,
  holds: z
    .boolean()
    .optional()
    .describe('On a command tree, for a version that wins as recorded: whether it wins on this report'),
  seq: Count,
  scoreBp: z.int(),
  parentScoreBp: z.int(),
  deltaBp: z.int(),
  anchor: Anchor.optional(),
});

/** A version's look at the sealed tasks. The totals are there only if it passed. */
export const Confirmation = LookTotals.strip()
  .partial()
  .extend({
    look: Count.describe("Its place among the tree's looks, from 1"),
    state: z.enum(['recording', 'verifying', 'contested', 'passed', 'failed', 'abandoned']),
    passed: z.boolean().optional().describe('Absent while the look is open'),
    head: Id.describe('The version that it was run against'),
    headNumber: z.string(),
    openedBy: Key,
    authorHeldKey: z.boolean().describe('Whether its author could read the sealed tasks'),
    results: Id.optional(),
    reports: z
      .array(z.object({ key: Key, seq: Count, passed: z.boolean(), results: Id, dissents: z.boolean() }))
      .describe("Each key's latest. One that dissents differs from the result that ended the look."),
  });

export const ReplicationView = z.object({
  id: Id,
  key: Key,
  model: z.string(),
  state: z.enum(['recording', 'unchecked', 'ok', 'not-scored', 'too-costly']),
  report: Id.optional(),
  scoreBp: z.int().optional(),
  deltaBp: z.int().optional(),
  gained: Count.optional(),
  lost: Count.optional(),
  tokenDeltaBp: z.int().optional(),
  held: z.boolean().optional().describe("Whether its numbers meet the tree's rule for the public tasks"),
  undecided: z.boolean().optional().describe('It moved the right way, but the tasks were too few to tell'),
});

export const CarriedEdit = z.object({
  id: Id,
  number: z.string(),
  motif: z.string().optional(),
  status: Status,
  code: StatusCode,
});

export const VersionView = z.object({
  id: Id,
  number: z.string().describe('Its place in the log, such as n003'),
  tree: TreeName,
  seq: Count,
  submittedAt: z.string(),
  parent: z.string().describe('A version id, or "root" for a root'),
  parentNumber: z.string().optional(),
  merges: Id.optional().describe("A second version, whose changes it joins to its parent's"),
  mergesNumber: z.string().optional(),
  baseline: Id.optional().describe(
    'The version that it is measured against. The fields named parent… are its numbers.',
  ),
  baselineNumber: z.string().optional(),
  carries: z
    .array(CarriedEdit)
    .optional()
    .describe('Its ancestors since its baseline that have not won, whose edits it was built on. At most 50.'),
  author: Key,
  hypothesis: z.string(),
  metric: Metric,
  harness: Id.optional(),
  kind: HarnessKind.optional(),
  area: Area.optional(),
  motif: z.string().optional(),
  diffArea: Area.optional().describe('Set when the diff clearly belongs to another area'),
  repeatOf: Id.optional().describe('The first version with the same harness'),
  repeatOfNumber: z.string().optional(),
  undoes: Id.optional().describe('In format 1: its parent, when its win only undoes that failure'),
  status: Status,
  code: StatusCode,
  reason: z.string(),
  restsOn: z
    .enum(['unverified', 'scored-again', 'replayed', 'replicated'])
    .optional()
    .describe('The most that other keys have done with a scored version. Only `replicated` had fresh replies.'),
  actor: z.enum(['host', 'operator', 'recorder', 'verifier', 'author', 'nobody']),
  next: z.string().describe('Who must act now, and how'),
  checkDue: z.boolean().describe('Whether the host has a check of it still to make'),
  evidence: Id.optional(),
  missingReplies: Count.optional().describe('A lower bound: a reply can lead to further requests'),
  providerRefusal: z.string().optional(),
  report: Id.optional(),
  results: Id.optional(),
  average: z.enum(['mean', 'median']).optional().describe('How its score and cost are taken over the runs'),
  scoreBp: z.int().optional(),
  parentScoreBp: z.int().optional(),
  deltaBp: z.int().optional(),
  passed: z.array(Count).optional().describe('Tasks passed in each run'),
  gained: Count.optional(),
  lost: Count.optional(),
  pBp: Count.optional().describe(
    "The test's two-sided p, rounded up. In formats 1 and 2, the sign test's one-sided p.",
  ),
  tasksNeeded: Count.optional().describe('About how many tasks would decide it, if these could not'),
  intervalBp: z.array(z.int()).length(2).optional().describe('A 95% interval for the mean change over tasks'),
  tokensPerTask: Count.optional(),
  costPerTask: Count.optional().describe("In billionths of a dollar, at the tree's prices"),
  tokenDeltaBp: z.int().optional().describe('The change in tokens, or in cost if the tree has prices'),
  refusedCalls: Count.optional().describe(
    'Calls that the provider refused as too long, and from format 3 on those that its content filter refused',
  ),
  confirmation: Confirmation.optional(),
  replications: z.array(ReplicationView).describe('At most 50, with those of listed keys kept first'),
  counted: Count,
  ignored: Count,
  mismatched: Count,
  verifications: z.array(VerificationView).describe('At most 100, with counted and contesting reports kept first'),
});

export const TaskRow = z.object({
  task: z.string(),
  outcomes: z.array(Outcome),
  parentOutcomes: z.array(Outcome),
  scoresBp: z.array(Count).optional().describe("Each run's score, if any is partial"),
  parentScoresBp: z.array(Count).optional(),
  change: z.enum(['gained', 'lost', 'same']),
});

/** A version with what its objects add. */
export const VersionDetail = VersionView.extend({
  falsifiedIf: z.string().optional(),
  predictedDeltaBp: z.int().optional(),
  whyNotUntested: z.string().optional(),
  contradicts: z.string().optional(),
  proposer: z.string().optional(),
  blockedBy: z.string().optional().describe('The whole evidence of a blocked version'),
  missingTasks: z.array(z.string()).optional().describe('The tasks that lack replies, if this host made the check'),
  tasks: z.array(TaskRow),
  failures: z.array(Failure).describe('Each `trace` is the id of an object'),
  recordings: z.array(Recording),
  anchor: Anchor.optional(),
  trust: z.array(z.string()),
});

export type HarnessKind = z.infer<typeof HarnessKind>;
export type VerificationView = z.infer<typeof VerificationView>;
export type Confirmation = z.infer<typeof Confirmation>;
export type ReplicationView = z.infer<typeof ReplicationView>;
export type CarriedEdit = z.infer<typeof CarriedEdit>;
export type VersionView = z.infer<typeof VersionView>;
export type TaskRow = z.infer<typeof TaskRow>;
export type VersionDetail = z.infer<typeof VersionDetail>;
