import { z } from 'zod';
import { Count } from './fields.ts';
import * as v1 from './format1/objects.ts';
import { LIMITS } from './limits.ts';

export const { CHUNK_TASKS, Failure, Report } = v1;

export const ReportedRun = v1.ReportedRun.extend({
  cost: Count.optional().describe("In billionths of a dollar at the tree's prices, if it has any"),
});

export const TaskResults = v1.TaskResults.extend({ runs: z.array(ReportedRun).min(1).max(LIMITS.runs) });
export const Chunk = v1.Chunk.extend({ tasks: z.array(TaskResults).min(1).max(CHUNK_TASKS) });

export const Evidence = v1.Evidence.extend({
  refusedCalls: Count.optional().describe('Calls that the provider refused as too long, over all tasks and runs'),
});

export type ReportedRun = z.infer<typeof ReportedRun>;
export type TaskResults = z.infer<typeof TaskResults>;
export type Chunk = z.infer<typeof Chunk>;
export type Report = z.infer<typeof Report>;
export type Failure = z.infer<typeof Failure>;
export type Evidence = z.infer<typeof Evidence>;
