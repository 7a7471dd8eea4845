import type { Outcome, SourceFile } from '../../../schema/fields.ts';
import type { Reply } from '../../../schema/tape.ts';
import type { TextTask } from '../../../schema/text-task.ts';
import type { EngineTask } from '../../../schema/tree-task.ts';
import { sum } from '../../../stats/statistics.ts';
import type { Evaluator, PosedCode, PosedTask } from '../evaluator.ts';
import { answerIn, asCode } from '../text-task.ts';
import { DrivenRun, type RunPlan, type Solved } from './driven-run.ts';
import { runnable } from './guests.ts';
import { runSomeTests } from './harness-tests.ts';
import { seedOf, testedPart, viewOf } from './jobs.ts';
import { judgeAnswers, matchAnswers, type Tested } from './text-scores.ts';
import { Transcript } from './transcript.ts';

export interface RunResult extends RunPlan {
  solve: Solved;
  /** In billionths of a dollar, if the tree has prices. */
  cost?: number;
  /** Engines 1 and 2 do not count these apart. */
  outputTokens?: number;
  /** Absent when the harness gave no solution. */
  test?: Tested;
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

const filesOf = ({ solve }: RunResult): SourceFile[] => (solve.end === 'solved' ? solve.files : []);

/**
 * The runs move together, so that one call to the source of replies serves a turn of them all. A run is charged once,
 * however often it is stopped or started again.
 */
async function drive(
  evaluator: Evaluator,
  harness: SourceFile[],
  task: PosedCode,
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

/** Takes each run as far as the replies allow. That includes a judge's grade, which needs replies too. */
export async function solveAll(
  evaluator: Evaluator,
  harness: SourceFile[],
  task: PosedTask,
  plans: RunPlan[],
  fuelLeft: number,
): Promise<TaskRuns> {
  const taskRuns = await drive(evaluator, runnable(harness), asCode(task), plans, fuelLeft);
  if (task.format !== 'text' || task.scorer !== 'judge' || taskRuns.fuel > fuelLeft) return taskRuns;

  const answered = taskRuns.attempts.filter(({ solve, empty }) => solve.end === 'solved' && !empty);
  const answers = answered.map((ran) => ({ run: ran.run, answer: answerIn(filesOf(ran)) }));
  const { grades, replies } = await judgeAnswers(evaluator, task, answers);
  for (const [i, ran] of answered.entries()) {
    const grade = grades[i];
    if (grade && 'request' in grade) ran.solve = { ...ran.solve, end: 'missing', missing: [grade] };
    else ran.test = grade;
  }
  return { ...taskRuns, replies: [...taskRuns.replies, ...replies] };
}

/** No judge is paid for a probe. Its answer has to be the expected one. */
const unjudged = (task: TextTask): TextTask => (task.scorer === 'judge' ? { ...task, scorer: 'exact' } : task);

async function testAll(evaluator: Evaluator, task: EngineTask, runs: RunResult[], fuelLeft: number): Promise<Tested[]> {
  const { sandbox, settings } = evaluator;
  if (task.format === 'text') return matchAnswers(evaluator, unjudged(task), runs.map(filesOf).map(answerIn), fuelLeft);
  const solutions = runs.map((ran) => ({ files: filesOf(ran), seed: seedOf(settings, task.id, ran.run) }));
  const [tests = []] = await sandbox.test([{ engine: settings.engine, task: testedPart(task), solutions, fuelLeft }]);
  return tests;
}

/** Runs a harness on one task, once for each attempt, and scores each solution. */
export async function runTask(
  evaluator: Evaluator,
  harness: SourceFile[],
  task: EngineTask,
  attempts: RunPlan[],
  fuelLeft = Number.MAX_SAFE_INTEGER,
): Promise<TaskRuns> {
  const taskRuns = await solveAll(evaluator, harness, task, attempts, fuelLeft);
  const solved = taskRuns.attempts.filter(({ solve, test }) => solve.end === 'solved' && !test);
  if (taskRuns.fuel > fuelLeft || solved.length === 0) return taskRuns;

  const tests = await testAll(evaluator, task, solved, fuelLeft - taskRuns.fuel);
  for (const [i, ran] of solved.entries()) ran.test = tests[i];
  taskRuns.fuel += sum(tests.map((result) => result.fuel));
  if (tests.length !== solved.length && taskRuns.fuel <= fuelLeft) throw new Error('The sandbox left out a result.');
  return taskRuns;
}

export const everyRun = (evaluator: Evaluator): RunPlan[] =>
  Array.from({ length: evaluator.settings.runs }, (_, run) => ({ run }));
