// A tree, its digest and its frontier, as the API gives them.
import { z } from 'zod';
import { Area, Count, Id, Key, TreeName } from '../fields.ts';
import { Network, Served } from '../messages.ts';
import { SealedSet } from '../sealed.ts';
import { Budget, Policy, Price, RoleModel, TreeKeys } from '../settings.ts';
import { Predecessor, Successor } from '../succession.ts';
import { Anchor, Recording, Totals } from './status.ts';
import { HarnessKind, VersionView } from './version.ts';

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
  refusedCalls: VersionView.shape.refusedCalls,
});

export const TreeView = TreeListing.extend({
  format: Count,
  genesis: Id.optional().describe('What a message carries to be valid in this tree alone. Format 1 has none.'),
  origin: Id.describe('The chain hash of its first entry, in any format'),
  predecessor: Predecessor.strip().optional(),
  earlier: z.array(TreeName).optional().describe('The trees before it, the latest first. At most 8.'),
  successor: Successor.strip().optional(),
  kind: HarnessKind.optional().describe("Its head's. A tree's versions are all commands, or none is."),
  judge: z.string().optional().describe('The model that scores its text tasks'),
  models: z.array(RoleModel).optional(),
  prices: z.array(Price).optional(),
  served: z.array(Served).optional().describe('The names that servers gave when the tapes were recorded'),
  sealed: SealedSet.pick({ tasks: true, runs: true, looks: true, commitment: true })
    .extend({
      open: Id.optional().describe('The version whose look is open'),
      revealed: z.boolean(),
      scoreBp: z.int().optional().describe("The head's score on the sealed tasks, once a look has passed"),
      liftBp: z.int().optional().describe('The changes of the looks that passed, added up'),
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
  undecided: Count.optional().describe('Those of the rejected whose idea has not failed'),
  earlier: z.object({ tried: Count, wins: Count }).optional().describe('In the trees before this one'),
  best: z
    .object({
      id: Id,
      number: z.string(),
      deltaBp: z.int(),
      ...VersionView.pick({ scoreBp: true, average: true }).shape,
    })
    .optional(),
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

export type TreeListing = z.infer<typeof TreeListing>;
export type TreeView = z.infer<typeof TreeView>;
export type AreaView = z.infer<typeof AreaView>;
export type DigestView = z.infer<typeof DigestView>;
export type DigestAnswer = z.infer<typeof DigestAnswer>;
export type FrontierView = z.infer<typeof FrontierView>;
