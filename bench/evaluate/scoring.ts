// What each engine's rules of evaluation take and give.

import { z } from 'zod';
import type { MissingReply } from '../../sandbox/api.ts';
import { type BlockedClass, Count, type SourceFile, TaskId } from '../../schema/fields.ts';
import type { MergeSides } from '../../schema/merge.ts';
import type { Side } from '../../schema/report.ts';
import { Evidence, Failure, Passing, TaskResults } from '../../schema/report.ts';
import { Slot } from '../../schema/tape.ts';
import type { Trace } from '../../schema/trace.ts';
import type { EngineTask } from '../../schema/tree-task.ts';
import type { Evaluator } from './evaluator.ts';

export interface Fault {
  blocked: BlockedClass;
  evidence: string;
}

/** A harness, and its parent's unless it is a root. */
export interface Candidate {
  harness: SourceFile[];
  parent?: SourceFile[];
  merge?: MergeSides;
}

/** What is kept of a task once it has run. It is small, so a long evaluation can be saved and resumed. */
export const TaskSummary = z.object({
  task: TaskId,
  fuel: Count,
  leak: z.boolean(),
  /** The leak is the task's own text, in the harness. */
  quoted: z.literal(true).optional(),
  missing: z.array(Slot),
  runs: TaskResults.shape.runs.optional(),
  failure: Failure.optional(),
  passing: Passing.optional(),
  repeats: Evidence.shape.repeats,
  refusedCalls: Evidence.shape.refusedCalls,
});
export type TaskSummary = z.infer<typeof TaskSummary>;

export interface TaskEvaluation {
  summary: TaskSummary;
  trace?: Trace;
  missing: MissingReply[];
}

export type Evaluation =
  | ({ end: 'blocked' } & Fault)
  | { end: 'not-scored'; missing: NonNullable<Evidence['missing']> }
  | {
      end: 'scored';
      side: Side;
      failures: Failure[];
      passes?: Passing[];
      repeats: Evidence['repeats'];
      refusedCalls?: number;
    };

/** The code outside the sandbox that decides a verdict. It belongs to an engine, and is frozen with it. */
export interface Scoring {
  /** The guards and the typecheck: all that can block a version before it runs. */
  screen(evaluator: Evaluator, candidate: Candidate): Promise<Fault | undefined>;
  /** `before` holds the summaries of the tasks before this one, whose fuel is already spent. */
  evaluateTask(
    evaluator: Evaluator,
    candidate: Candidate,
    task: EngineTask,
    before: readonly TaskSummary[],
  ): Promise<TaskEvaluation>;
  /** Why the evaluation ends after these tasks, if it does. */
  faultSoFar(evaluator: Evaluator, summaries: readonly TaskSummary[]): Fault | undefined;
  conclude(evaluator: Evaluator, summaries: readonly TaskSummary[]): Evaluation;
}
