// Runs the two sides of a comparison, saving each task's result as it goes.
import { scoringOf } from '../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../bench/evaluate/evaluator.ts';
import { type Candidate, type Evaluation, TaskSummary } from '../bench/evaluate/scoring.ts';
import { mapConcurrently } from '../schema/concurrent.ts';
import type { Task } from '../schema/task.ts';
import type { SavedWork } from './saved-work.ts';

export type Progress = (done: number, total: number) => void;

export interface TaskSource {
  count: number;
  /** The tasks from this place on. */
  from(first: number): AsyncIterable<Task> | Iterable<Task>;
}

export interface SidePlan {
  /** Where its results are saved. */
  list: string;
  candidate: Candidate;
  /** Whether it has still to pass the guards and the typecheck. */
  screens?: boolean;
}

interface Comparison {
  evaluator: Evaluator;
  tasks: TaskSource;
  saved: SavedWork;
  progress?: Progress;
}

async function runSide(
  { evaluator, tasks, saved }: Comparison,
  side: SidePlan,
  onTask: () => void,
): Promise<Evaluation> {
  const { screen, evaluateTask, faultSoFar, conclude } = scoringOf(evaluator.settings);
  const summaries: TaskSummary[] = [];
  for await (const text of saved.read(side.list)) summaries.push(TaskSummary.parse(JSON.parse(text)));
  const fault = side.screens && summaries.length === 0 && (await screen(evaluator, side.candidate));
  if (fault) return { end: 'blocked', ...fault };

  for await (const task of tasks.from(summaries.length)) {
    if (faultSoFar(evaluator, summaries)) break;
    // No report rests on a failure's words, and they may quote a sealed task.
    const { failure: _, ...summary } = (await evaluateTask(evaluator, side.candidate, task, summaries)).summary;
    await saved.write(side.list, summaries.length, [JSON.stringify(summary)]);
    summaries.push(summary);
    onTask();
    saved.pauseIfSpent();
  }
  return conclude(evaluator, summaries);
}

export function runSides(comparison: Comparison, sides: readonly SidePlan[]): Promise<Evaluation[]> {
  const { tasks, saved, progress } = comparison;
  let done = 0;
  const onTask = (): void => progress?.(++done, tasks.count * sides.length);
  return mapConcurrently(sides, saved.sidesAtOnce, (side) => runSide(comparison, side, onTask));
}
