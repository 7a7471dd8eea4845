import { z } from 'zod';
import { Count } from './fields.ts';
import * as v1 from './format1/objects.ts';
import * as v2 from './format2/objects.ts';
import { LIMITS } from './limits.ts';

export const { CHUNK_TASKS, Failure, Report } = v1;
export const { Evidence } = v2;

export const ReportedRun = v2.ReportedRun.extend({
  outputTokens: Count.optional().describe('From format 3 on: the part of `tokens` that the models wrote'),
});

export const TaskResults = v1.TaskResults.extend({ runs: z.array(ReportedRun).min(1).max(LIMITS.runs) });
export const Chunk = v1.Chunk.extend({ tasks: z.array(TaskResults).min(1).max(CHUNK_TASKS) });

export type ReportedRun = z.infer<typeof ReportedRun>;
export type TaskResults = z.infer<typeof TaskResults>;
export type Chunk = z.infer<typeof Chunk>;
export type Report = z.infer<typeof Report>;
export type Failure = z.infer<typeof Failure>;
export type Evidence = z.infer<typeof Evidence>;

/** Every task's results, in the bench's order. A root's parent side is empty, and passes nothing. */
export type Side = readonly TaskResults[];
