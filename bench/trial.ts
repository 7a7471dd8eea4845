// A trial is one harness on one task, once. This file says all that happens to it: a runner runs it, a scorer scores
// it, and `compare` asks for trials until the rule can answer.
import type { ReplySource } from '../model/tape.ts';
import type { Outcome, SourceFile } from '../schema/fields.ts';
import type { TraceEvent } from '../schema/trace.ts';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** In billionths of a dollar. Absent when a model has no price. */
  cost?: number;
}

/** What a harness did. */
export interface Trial {
  /** Which of the task's runs it is, from 0. Each run has replies of its own. */
  run: number;
  /** The answer to a text task. */
  output: string;
  /** The answer to a code task. */
  files: SourceFile[];
  /** Set when the harness gave no answer through a fault of its own. Such a trial scores 0. */
  fault?: { outcome: Outcome; why: string };
  transcript: TraceEvent[];
  usage: Usage;
}

/** Runs one kind of harness. It rejects when the fault is not the harness's, such as a provider's, so that is never scored. */
export interface Runner<Harness, Task> {
  run(harness: Harness, task: Task, run: number, replies: ReplySource): Promise<Trial>;
}

export interface Score {
  /** From 0 to 10000. */
  scoreBp: number;
  /** What fell short, for a person to read. */
  why?: string;
}

/** Scores one kind of task. It rejects when it cannot tell, so a fault of its own is never a harness's zero. */
export interface Scorer<Task> {
  score(task: Task, trial: Trial): Promise<Score>;
}
