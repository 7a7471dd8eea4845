import type { TestResult } from '../../../sandbox/api.ts';
import type { Outcome, SourceFile } from '../../../schema/fields.ts';
import type { Reply } from '../../../schema/tape.ts';
import type { Task } from '../../../schema/task.ts';
import { sum } from '../../../stats/statistics.ts';
import type { Evaluator, PosedTask } from '../evaluator.ts';
import { DrivenRun, type RunPlan, type Solved } from './driven-run.ts';
import { runSomeTests } from './harness-tests.ts';
import { seedOf, testedPart, viewOf } from './jobs.ts';
import { Transcript } from './transcript.ts';

export interface RunResult extends RunPlan {
  solve: Solved;
  /** In billionths of a dollar, if the tree has prices. */
  cost?: number;
  /** Engines 1 and 2 do not count these apart. */
  outputTokens?: number;
  /** Absent when the harness gave no solution. */
  test?: TestResult;
}

export interface TaskRuns {
  /** Incomplete when `fuel` is over what was left. */
  attempts: RunResult[];
  fuel: number;
  replies: Reply[];
}

export function outcomeOf({ solve, test }: RunResult): Outcome | undefined {
  return solve.end === 'failed' ? solve.outcome : test?.outcome;
}

/**
 * Takes each run as far as the replies allow. The runs move together, so that one call to the source of replies serves
 * a turn of them all. A run is charged once, however often it is stopped or started again.
 */
export async function solveAll(
  evaluator: Evaluator,
  harness: SourceFile[],
  task: PosedTask,
  plans: RunPlan[],
  fuelLeft: number,
): Promise<TaskRuns> {
  const { engine, model, models, budget } = evaluator.settings;
  const transcript = new Transcript();
  const runs = plans.map((plan) => new DrivenRun(plan, seedOf(evaluator.settings, task.id, plan.run), transcript));
  const spent = (): number => sum(runs.map((run) => run.fuel));
  const sought = new Set<object>();

  async function advance(open: DrivenRun[]): Promise<void> {
    const next = open.map((run) => run.next());
    const results = await evaluator.sandbox.solve({
      ...{ engine, harness, task: viewOf(task), model, models, budget },
      replies: next.flatMap(({ replies }) => replies),
      attempts: next.map(({ attempt }) => attempt),
      fuelLeft: fuelLeft - spent() + sum(open.map((run) => run.harnessFuel)),
    });
    for (const [i, result] of results.entries()) open[i]?.took(result);
    if (results.length !== open.length && spent() <= fuelLeft) throw new Error('The sandbox left out a result.');
  }

  /** Says whether there was anything to ask for. */
  async function findReplies(): Promise<boolean> {
    const missing = runs.flatMap((run) => run.missing).filter((slot) => !sought.has(slot));
    for (const slot of missing) sought.add(slot);
    for (const reply of missing.length > 0 ? await evaluator.replies(missing) : []) {
      if (reply.run < evaluator.settings.runs && reply.repeat < budget.calls) transcript.add(reply);
    }
    return missing.length > 0;
  }

  // One run finds the requests that the others are likely to send, and so spares them a false start.
  const first = runs.find(({ plan }) => !plan.empty);
  await advance(runs.filter((run) => run.plan.empty || run === first));
  if (spent() <= fuelLeft) await findReplies();
  while (spent() <= fuelLeft) {
    const open = runs.filter((run) => run.canGoOn);
    if (open.length > 0) await advance(open);
    else if (runs.some((run) => run.tests.length > 0)) await runSomeTests(evaluator, task, runs);
    else if (!(await findReplies())) break;
  }

  const attempts = runs.flatMap(({ plan, solved }) => {
    if (!solved) return [];
    const { outputTokens, cost } = transcript.usage(solved.used, evaluator.settings);
    return [{ ...plan, solve: solved, outputTokens, cost }];
  });
  return { attempts, fuel: spent(), replies: transcript.repliesTo() };
}

/** Runs a harness on one task, once for each attempt, and tests each solution. */
export async function runTask(
  evaluator: Evaluator,
  harness: SourceFile[],
  task: Task,
  attempts: RunPlan[],
  fuelLeft = Number.MAX_SAFE_INTEGER,
): Promise<TaskRuns> {
  const taskRuns = await solveAll(evaluator, harness, task, attempts, fuelLeft);
  const solved = taskRuns.attempts.filter(({ solve }) => solve.end === 'solved');
  if (taskRuns.fuel > fuelLeft || solved.length === 0) return taskRuns;

  const solutions = solved.map(({ solve, run }) => ({
    files: solve.end === 'solved' ? solve.files : [],
    seed: seedOf(evaluator.settings, task.id, run),
  }));
  const job = {
    engine: evaluator.settings.engine,
    task: testedPart(task),
    solutions,
    fuelLeft: fuelLeft - taskRuns.fuel,
  };
  const [tests = []] = await evaluator.sandbox.test([job]);
  for (const [i, ran] of solved.entries()) ran.test = tests[i];
  taskRuns.fuel += sum(tests.map((result) => result.fuel));
  if (tests.length !== solved.length && taskRuns.fuel <= fuelLeft) throw new Error('The sandbox left out a result.');
  return taskRuns;
}

export const everyRun = (evaluator: Evaluator): RunPlan[] =>
  Array.from({ length: evaluator.settings.runs }, (_, run) => ({ run }));
