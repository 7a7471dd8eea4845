// What a tree's first entry says of the tree that it succeeds.
import { z } from 'zod';
import { Area, Count, DeltaBp, Id, line, ModelId, Motif, TreeName } from './fields.ts';

export const MOST_EARLIER_TREES = 8;
export const MOST_LESSONS = 20;

export const Predecessor = z.strictObject({
  tree: TreeName,
  genesis: Id.describe('The chain hash of its first entry'),
  seq: z.int().min(1).describe('Its last entry when it was succeeded'),
  chain: Id,
  head: Id.describe('Its head version at that entry'),
  seed: TreeName.describe('The name that runs are seeded from: that of the first tree in the line'),
  lessons: Id,
});

export const Successor = z.strictObject({ tree: TreeName, genesis: Id });

const Lesson = z.strictObject({
  number: z.string().regex(/^n\d{3,12}$/),
  area: Area,
  motif: Motif,
  code: z.string().regex(/^[A-Z_]{1,32}$/),
  deltaBp: DeltaBp,
  tokenDeltaBp: z.int(),
  hypothesis: line(1, 600),
});

export const EarlierTree = z.strictObject({
  tree: TreeName,
  model: ModelId,
  bench: Id,
  areas: z.array(z.strictObject({ area: Area, tried: Count, wins: Count })).max(Area.options.length),
  won: z.array(Lesson).max(MOST_LESSONS),
  failed: z.array(Lesson).max(MOST_LESSONS),
});

/** What won and what failed in the trees before this one, the latest first. */
export const Lessons = z.strictObject({
  protocol: z.literal('petri/lessons/1'),
  trees: z.array(EarlierTree).min(1).max(MOST_EARLIER_TREES),
});

export type Predecessor = z.infer<typeof Predecessor>;
export type Successor = z.infer<typeof Successor>;
export type Lesson = z.infer<typeof Lesson>;
export type EarlierTree = z.infer<typeof EarlierTree>;
export type Lessons = z.infer<typeof Lessons>;
