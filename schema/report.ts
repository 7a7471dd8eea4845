import { z } from 'zod';
import { Count, Id, TaskId } from './fields.ts';
import * as v1 from './format1/objects.ts';
import * as v2 from './format2/objects.ts';
import { LIMITS } from './limits.ts';

export const { CHUNK_TASKS, Failure, Report } = v1;

/** A task that no run failed, and its trace. */
export const Passing = z.strictObject({ task: TaskId, trace: Id });

export const Evidence = v2.Evidence.extend({
  passes: z.array(Passing).max(LIMITS.benchTasks).optional().describe('From format 3 on'),
});

const mark = z.literal(true).optional();

export const ReportedRun = v2.ReportedRun.extend({
  outputTokens: Count.optional().describe('From format 3 on: the part of `tokens` that the models wrote'),
  scoreBp: z.int().min(1).max(9999).optional().describe('From format 3 on: a partial score, with the outcome `fail`'),
  trial: Id.optional().describe('In a command tree: the recorded trial'),
  replayed: mark.describe(
    "In a verifier's report: the harness ran again on the trial's replies, and this is its score",
  ),
  foreign: mark.describe("In a verifier's report: the trial's requests are those of another harness"),
  flaky: mark.describe("In a verifier's report: the task's tests gave one and the same output different scores"),
});

export const TaskResults = v1.TaskResults.extend({ runs: z.array(ReportedRun).min(1).max(LIMITS.runs) });
export const Chunk = v1.Chunk.extend({ tasks: z.array(TaskResults).min(1).max(CHUNK_TASKS) });

export type ReportedRun = z.infer<typeof ReportedRun>;
export type TaskResults = z.infer<typeof TaskResults>;
export type Chunk = z.infer<typeof Chunk>;
export type Report = z.infer<typeof Report>;
export type Failure = z.infer<typeof Failure>;
export type Passing = z.infer<typeof Passing>;
export type Evidence = z.infer<typeof Evidence>;

/** Every task's results, in the bench's order. A root's parent side is empty, and passes nothing. */
export type Side = readonly TaskResults[];

/** From 0 to 10000. */
export const scoreOfRun = ({ outcome, scoreBp = 0 }: Pick<ReportedRun, 'outcome' | 'scoreBp'>): number =>
  outcome === 'pass' ? 10_000 : outcome === 'fail' ? scoreBp : 0;

/** How a run reports a score from 0 to 10000. */
export const outcomeOfScore = (scoreBp: number): Pick<ReportedRun, 'outcome' | 'scoreBp'> =>
  scoreBp >= 10_000 ? { outcome: 'pass' } : { outcome: 'fail', ...(scoreBp > 0 && { scoreBp }) };
