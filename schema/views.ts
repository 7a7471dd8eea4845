// What the HTTP API and `--json` give. Views are computed from the ledger and never stored.

import { z } from 'zod';
import { Area, BlockedClass, Count, Id, Key, Metric, Outcome, SourceFile, TreeName } from './fields.ts';
import { Network, Served } from './messages.ts';
import { Failure } from './report.ts';
import { LookResult, LookTotals, SealedSet } from './sealed.ts';
import { Budget, Policy, Price, RoleModel, TreeKeys } from './settings.ts';
import { Predecessor, Successor } from './succession.ts';
import { TapeSource } from './tape.ts';

export const Status = z.enum(['accepted', 'rejected', 'pending', 'contested', 'blocked', 'withdrawn']);

export const StatusCode = z.enum([
  'WITHDRAWN',
  ...BlockedClass.options,
  'UNCHECKED',
  'NOT_SCORED',
  'CONTESTED',
  'INSUFFICIENT_VERIFICATIONS',
  'ROOT_BASELINE',
  'WIN',
  'CHEAPER',
  'REGRESSION',
  'WITHIN_NOISE',
  'UNCONFIRMED',
  'CONFIRMED',
  'NOT_CONFIRMED',
]);

export const Totals = z.object({
  versions: Count,
  accepted: Count,
  rejected: Count,
  pending: Count,
  contested: Count,
  blocked: Count,
  withdrawn: Count,
});

/** A checkpoint that the Hedera topic holds. It covers every entry up to `seq`. */
export const Anchor = z.object({
  seq: Count,
  chain: Id,
  network: Network,
  topic: z.string(),
  topicSequence: Count,
  transaction: z.string(),
  url: z.string().optional().describe('Its page on HashScan. A local network has none.'),
});

export const Recording = z.object({ key: Key, source: TapeSource, replies: Count });

export const VerificationView = z.object({
  key: Key,
  counted: z.boolean(),
  why: z.string(),
  mismatch: z.boolean().describe("Whether its numbers differ from the host's"),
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
  author: Key,
  hypothesis: z.string(),
  metric: Metric,
  harness: Id.optional(),
  area: Area.optional(),
  motif: z.string().optional(),
  diffArea: Area.optional().describe('Set when the diff clearly belongs to another area'),
  repeatOf: Id.optional().describe('The first version with the same harness'),
  repeatOfNumber: z.string().optional(),
  undoes: Id.optional().describe('In format 1: its parent, when its win only undoes that failure'),
  status: Status,
  code: StatusCode,
  reason: z.string(),
  actor: z.enum(['host', 'operator', 'recorder', 'verifier', 'author', 'nobody']),
  next: z.string().describe('Who must act now, and how'),
  checkDue: z.boolean().describe('Whether the host has a check of it still to make'),
  evidence: Id.optional(),
  missingReplies: Count.optional().describe('A lower bound: a reply can lead to further requests'),
  providerRefusal: z.string().optional(),
  report: Id.optional(),
  results: Id.optional(),
  scoreBp: z.int().optional(),
  parentScoreBp: z.int().optional(),
  deltaBp: z.int().optional(),
  passed: z.array(Count).optional().describe('Tasks passed in each run'),
  gained: Count.optional(),
  lost: Count.optional(),
  pBp: Count.optional().describe("The sign test's one-sided p, rounded up"),
  intervalBp: z.array(z.int()).length(2).optional().describe('A 95% interval for the mean change over tasks'),
  tokensPerTask: Count.optional(),
  costPerTask: Count.optional().describe("In billionths of a dollar, at the tree's prices"),
  tokenDeltaBp: z.int().optional().describe('The change in tokens, or in cost if the tree has prices'),
  refusedCalls: Count.optional().describe('Calls that the provider refused as too long'),
  confirmation: Confirmation.optional(),
  replications: z.array(ReplicationView).default([]).describe('At most 50, with those of listed keys kept first'),
  counted: Count,
  ignored: Count,
  mismatched: Count,
  verifications: z.array(VerificationView).describe('At most 100, with counted and contesting reports kept first'),
});

export const TaskRow = z.object({
  task: z.string(),
  outcomes: z.array(Outcome),
  parentOutcomes: z.array(Outcome),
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

export const TreeListing = z.object({
  tree: TreeName,
  title: z.string(),
  owner: Key,
  model: z.string(),
  solo: z.boolean(),
  createdAt: z.string(),
});

const Landmark = z.object({
  id: Id,
  number: z.string(),
  scoreBp: z.int().optional(),
  tokensPerTask: Count.optional(),
  costPerTask: VersionView.shape.costPerTask,
});

export const TreeView = TreeListing.extend({
  format: Count.default(1),
  genesis: Id.optional().describe('What a message carries to be valid in this tree alone. Format 1 has none.'),
  origin: Id.optional().describe('The chain hash of its first entry, in any format'),
  predecessor: Predecessor.strip().optional(),
  earlier: z.array(TreeName).optional().describe('The trees before it, the latest first. At most 8.'),
  successor: Successor.strip().optional(),
  models: z.array(RoleModel).optional(),
  prices: z.array(Price).optional(),
  served: z.array(Served).optional().describe('The names that servers gave when the tapes were recorded'),
  sealed: SealedSet.pick({ tasks: true, runs: true, looks: true, commitment: true })
    .extend({
      open: Id.optional().describe('The version whose look is open'),
      revealed: z.boolean(),
    })
    .strip()
    .optional(),
  looksLeft: Count.optional().describe('Absent when the tree has no sealed tasks'),
  bench: Id,
  tasks: Count,
  engine: Count,
  runs: Count,
  policy: Policy,
  budget: Budget,
  keys: TreeKeys,
  revision: Count,
  seq: Count,
  chain: Id,
  totals: Totals,
  root: Landmark.optional(),
  head: Landmark.optional(),
  liftBp: z.int().optional(),
  recordings: z.array(Recording),
  topic: z.object({ network: Network, topic: z.string() }).optional(),
  anchor: Anchor.optional().describe('The latest checkpoint'),
  trust: z.array(z.string()).describe('What a reader must know before trusting a number'),
});

export const AreaView = Totals.extend({
  area: Area,
  verdict: z.enum(['PRODUCTIVE', 'SATURATED', 'OPEN', 'NEVER TRIED']),
  wins: Count,
  earlier: z.object({ tried: Count, wins: Count }).optional().describe('In the trees before this one'),
  best: z.object({ id: Id, number: z.string(), deltaBp: z.int() }).optional(),
});

export const DigestView = TreeView.pick({
  tree: true,
  seq: true,
  chain: true,
  totals: true,
  root: true,
  head: true,
  liftBp: true,
  looksLeft: true,
  trust: true,
}).extend({
  areas: z.array(AreaView),
  text: z.string(),
  tokens: Count,
});

export const DigestAnswer = DigestView.extend({
  anchor: Anchor.optional().describe('The latest checkpoint'),
  anchoring: z.string().optional().describe('How far anchoring has got, when the tree has a topic'),
});

const Mention = z.object({ id: Id, number: z.string() });

export const FrontierView = z.object({
  tree: TreeName,
  versions: z
    .array(VersionView)
    .describe('Those that no other beats on both score and cost, the best score first. At most 100.'),
  specialists: z
    .array(Mention.extend({ shareBp: Count.describe('Its share of the tasks, each split among those best on it') }))
    .describe('Versions that are best on some public task, the most passes first'),
  merges: z
    .array(z.object({ parent: Mention, merges: Mention, onlyParent: Count, onlyMerges: Count, either: Count }))
    .describe('Pairs that pass different public tasks and have not been merged, with how many tasks each passes'),
});

export const MergeView = z.object({
  parent: Id,
  merges: Id.optional().describe('Absent in format 1, which cannot record a merge'),
  base: Id.describe('Their latest common ancestor'),
  files: z.array(SourceFile).describe("Those that differ from the parent's, whole"),
  remove: z.array(z.string()),
  conflicts: z.array(z.string()).describe('The files with conflict markers, which the author must settle'),
});

export const Receipt = z.object({ seq: Count, chain: Id, id: Id.optional().describe("A new version's id") });
export const HostView = z.object({
  key: Key,
  engine: Count.describe('The engine of a format 1 tree'),
  engines: z.array(Count).default([1]),
  formats: z.array(Count).default([1]),
  version: z.string(),
  readOnly: z.boolean(),
  private: z.boolean(),
});
export const FilesView = z.object({ id: Id, harness: Id, files: z.array(SourceFile) });
export const VersionPage = z.object({ versions: z.array(VersionView), next: Count.optional() });
export const TreePage = z.object({ trees: z.array(TreeListing), next: TreeName.optional() });
export const AnchorPage = z.object({ checkpoints: z.array(Anchor), next: Count.optional() });

export const VerifierRun = z.object({
  key: Key,
  verified: z.array(
    VersionView.pick({ tree: true, id: true, number: true, status: true, code: true }).extend({
      results: Id.describe("The hash of this verifier's own results"),
      matches: z.boolean().describe("Whether they are the host's too"),
      signed: z.boolean().describe('False when this key had already reported them'),
      look: LookResult.strip().optional().describe("This verifier's result on the sealed tasks, if it ran a look"),
    }),
  ),
  problems: z.array(z.object({ tree: TreeName, id: Id.optional(), code: z.string(), detail: z.string() })),
  busy: z.array(TreeName).describe('Trees that another run is working on'),
});

export type VerifierRun = z.infer<typeof VerifierRun>;
export type Status = z.infer<typeof Status>;
export type StatusCode = z.infer<typeof StatusCode>;
export type Totals = z.infer<typeof Totals>;
export type Anchor = z.infer<typeof Anchor>;
export type Recording = z.infer<typeof Recording>;
export type VerificationView = z.infer<typeof VerificationView>;
export type Confirmation = z.infer<typeof Confirmation>;
export type ReplicationView = z.infer<typeof ReplicationView>;
export type VersionView = z.infer<typeof VersionView>;
export type TaskRow = z.infer<typeof TaskRow>;
export type VersionDetail = z.infer<typeof VersionDetail>;
export type TreeListing = z.infer<typeof TreeListing>;
export type TreeView = z.infer<typeof TreeView>;
export type AreaView = z.infer<typeof AreaView>;
export type DigestView = z.infer<typeof DigestView>;
export type DigestAnswer = z.infer<typeof DigestAnswer>;
export type FrontierView = z.infer<typeof FrontierView>;
export type MergeView = z.infer<typeof MergeView>;
export type Receipt = z.infer<typeof Receipt>;
export type HostView = z.infer<typeof HostView>;
export type FilesView = z.infer<typeof FilesView>;
export type VersionPage = z.infer<typeof VersionPage>;
export type TreePage = z.infer<typeof TreePage>;
export type AnchorPage = z.infer<typeof AnchorPage>;
