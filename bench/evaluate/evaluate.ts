// A version's evaluation, one task at a time. The host, the verifiers and `petri check` all go through here.

import type { Task } from '../../schema/task.ts';
import type { EvaluatorSettings } from './evaluator.ts';
import { type Evaluator, requireEngine } from './evaluator.ts';
import type { Candidate, Evaluation, Scoring, TaskEvaluation, TaskSummary } from './scoring.ts';
import { SCORING_1 } from './scoring1.ts';
import { SCORING_2 } from './scoring2.ts';

const SCORINGS = new Map([
  [1, SCORING_1],
  [2, SCORING_2],
]);

/** The rules of the engine that a tree names. */
export function scoringOf(settings: Pick<EvaluatorSettings, 'tree' | 'engine'>): Scoring {
  requireEngine(settings);
  const scoring = SCORINGS.get(settings.engine);
  if (!scoring) throw new Error(`Engine ${settings.engine} has no rules of evaluation.`);
  return scoring;
}

export const screen: Scoring['screen'] = (evaluator, candidate) =>
  scoringOf(evaluator.settings).screen(evaluator, candidate);

export type OnTask = (evaluation: TaskEvaluation, done: number) => void;

/** Scores a harness that is known to pass the guards. */
export async function scoreTasks(
  evaluator: Evaluator,
  candidate: Candidate,
  tasks: readonly Task[],
  onTask?: OnTask,
): Promise<Evaluation> {
  const { evaluateTask, faultSoFar, conclude } = scoringOf(evaluator.settings);
  const summaries: TaskSummary[] = [];
  for (const task of tasks) {
    const evaluation = await evaluateTask(evaluator, candidate, task, summaries);
    summaries.push(evaluation.summary);
    onTask?.(evaluation, summaries.length);
    if (faultSoFar(evaluator, summaries)) break;
  }
  return conclude(evaluator, summaries);
}

export async function evaluate(
  evaluator: Evaluator,
  candidate: Candidate,
  tasks: readonly Task[],
  onTask?: OnTask,
): Promise<Evaluation> {
  const fault = await screen(evaluator, candidate);
  return fault ? { end: 'blocked', ...fault } : scoreTasks(evaluator, candidate, tasks, onTask);
}
