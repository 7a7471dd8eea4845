// A version's evaluation on a tree's engine, which is its runner and its scorer in one. The engine takes all of a task's
// runs together and the tasks in their order, because its limit on fuel depends on that.
import { engineTask, type TreeTask } from '../../schema/tree-task.ts';
import { oneRound, type Pace, runRounds, type Side } from '../trial.ts';
import { codeOf } from './engines.ts';
import type { Evaluator, EvaluatorSettings } from './evaluator.ts';
import type { Candidate, Evaluation, Scoring, TaskEvaluation, TaskSummary } from './scoring.ts';

/** The rules of the engine that a tree names. */
export const scoringOf = (settings: Pick<EvaluatorSettings, 'tree' | 'engine'>): Scoring => codeOf(settings).SCORING;

export const screen: Scoring['screen'] = (evaluator, candidate) =>
  scoringOf(evaluator.settings).screen(evaluator, candidate);

/** A bench, which may not fit in memory whole. */
export interface TaskSource {
  length: number;
  at(index: number): TreeTask | undefined | Promise<TreeTask | undefined>;
}

/** One task of one side, which has still to run. */
export interface Step {
  index: number;
  /** The side's tasks before it, whose fuel is spent. */
  before: readonly TaskSummary[];
  run(evaluator?: Evaluator): Promise<TaskEvaluation>;
}

export interface SidePlan {
  candidate: Candidate;
  /** Whether it has still to pass the guards and the typecheck. */
  screens?: boolean;
  /** Its own replies, in place of the evaluator's. */
  replies?: Evaluator['replies'];
  /** Takes each step, so that a long evaluation can be watched, or saved and resumed. It may throw to pause. */
  take?(step: Step): Promise<TaskSummary>;
}

const justRun = async ({ run }: Step): Promise<TaskSummary> => (await run()).summary;

export async function runStep(
  evaluator: Evaluator,
  candidate: Candidate,
  tasks: TaskSource,
  { index, before }: Omit<Step, 'run'>,
): Promise<TaskEvaluation> {
  const task = await tasks.at(index);
  if (!task) throw new Error(`The bench has no task at place ${index}.`);
  return scoringOf(evaluator.settings).evaluateTask(evaluator, candidate, engineTask(task), before);
}

/** Evaluates each side on every task, in one round of all the tree's runs. Each has the limit on fuel to itself. */
export async function evaluateSides(
  shared: Evaluator,
  plans: readonly SidePlan[],
  tasks: TaskSource,
  pace?: Pace,
): Promise<Evaluation[]> {
  const { faultSoFar, conclude } = scoringOf(shared.settings);
  const faults = await Promise.all(
    plans.map(({ screens, candidate }) => (screens ? screen(shared, candidate) : undefined)),
  );
  const sides = plans.map(({ candidate, replies = shared.replies, take = justRun }, s): Side<number, TaskSummary> => {
    const before: TaskSummary[] = [];
    return async (index) => {
      if (faults[s] || faultSoFar(shared, before)) return [];
      const run: Step['run'] = (evaluator = { ...shared, replies }) =>
        runStep(evaluator, candidate, tasks, { index, before });
      before.push(await take({ index, before, run }));
      return before.slice(-1);
    };
  });
  const places = Array.from({ length: tasks.length }, (_, index) => index);
  const results = await runRounds(sides, places, oneRound(tasks.length, shared.settings.runs), {
    ...pace,
    tasksAtOnce: 1,
  });
  return results.map((summaries, s) =>
    faults[s] ? { end: 'blocked', ...faults[s] } : conclude(shared, summaries.flat()),
  );
}

/** The same for one side. */
export async function evaluate(evaluator: Evaluator, plan: SidePlan, tasks: TaskSource): Promise<Evaluation> {
  const [evaluation] = await evaluateSides(evaluator, [plan], tasks);
  if (!evaluation) throw new Error('The side has no evaluation.');
  return evaluation;
}
