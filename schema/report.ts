import { z } from 'zod';
import { Count, Id, Outcome, TaskId, Text, TreeName } from './fields.ts';
import { LIMITS } from './limits.ts';
import { Slot } from './tape.ts';

/** Tasks in a chunk. Fixed, so that equal results always give equal chunks. */
export const CHUNK_TASKS = 100;

/** How many missing replies a check lists. All of them must be recorded before a score is possible. */
export const LISTED_MISSING = 2000;

/** No time and no fuel: nothing here may differ between two honest machines. */
export const RunResult = z.strictObject({ outcome: Outcome, solution: Id, tokens: Count.max(1e10) });

export const TaskResults = z.strictObject({ task: TaskId, runs: z.array(RunResult).min(1).max(LIMITS.runs) });

export const Chunk = z.strictObject({
  protocol: z.literal('petri/chunk/1'),
  tasks: z.array(TaskResults).min(1).max(CHUNK_TASKS),
});

const Side = z.array(Id).max(LIMITS.benchTasks / CHUNK_TASKS);

/** The chunks of both sides. A root's parent side is empty. */
export const Report = z.strictObject({
  protocol: z.literal('petri/report/1'),
  tree: TreeName,
  node: Id,
  candidate: Side,
  parent: Side,
});

export const Failure = z.strictObject({ task: TaskId, failedRuns: Count, outcome: Outcome, why: Text, trace: Id });

/** What the host saw when it checked a version. */
export const Evidence = z.strictObject({
  protocol: z.literal('petri/evidence/1'),
  node: Id,
  /** Why the version is blocked. */
  detail: Text.optional(),
  missing: z.strictObject({ count: Count, slots: z.array(Slot).max(LISTED_MISSING) }).optional(),
  failures: z.array(Failure).max(LIMITS.benchTasks).optional(),
  /** The fewest replies on tape for any task's first request in any run, and the most that the version drew. */
  repeats: z.strictObject({ held: Count, used: Count }).optional(),
});

export type RunResult = z.infer<typeof RunResult>;
export type TaskResults = z.infer<typeof TaskResults>;
export type Chunk = z.infer<typeof Chunk>;
export type Report = z.infer<typeof Report>;
export type Failure = z.infer<typeof Failure>;
export type Evidence = z.infer<typeof Evidence>;
