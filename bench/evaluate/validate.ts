import type { Sandbox, TestJob, TestResult } from '../../sandbox/api.ts';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { importedModules } from '../files/imports.ts';
import type { BenchTask } from '../files/tasks.ts';
import { testedPart } from './solve.ts';
import { allAlike, doNothing, writeAll } from './stubs.ts';

export interface TaskProblem {
  taskId: string;
  code: 'unsupported-api' | 'reference-fails' | 'empty-passes' | 'starter-passes';
  why: string;
}

export interface TaskWarning {
  taskId: string;
  code: 'skipped-tests' | 'ignored-field';
  why: string;
}

export interface Validation {
  /** What keeps the task from telling a right solution from a wrong one. */
  problem?: TaskProblem;
  warnings: TaskWarning[];
  /** What the reference used, if it passed. */
  fuel?: number;
}

const jobOf = (task: Task, solutions: SourceFile[][], engine: number): TestJob => ({
  engine,
  task: testedPart(task),
  solutions: solutions.map((files) => ({ files, seed: task.id })),
});

const lacking = (task: Task, what: string): TaskProblem => ({
  taskId: task.id,
  code: 'unsupported-api',
  why: `It uses ${oneLine(what, 100)}, which the sandbox does not have. A command task runs the real tools.`,
});

type Trial = 'empty' | 'stub' | 'alike' | 'starter' | 'reference';
type Results = Partial<Record<Trial, TestResult>>;

function problemOf(task: Task, { empty, stub, alike, starter, reference }: Results): TaskProblem | undefined {
  const problem = (code: TaskProblem['code'], why: string): TaskProblem => ({ taskId: task.id, code, why });
  if (reference?.outcome !== 'pass') {
    const unsupported = reference?.unsupported ?? stub?.unsupported ?? starter?.unsupported ?? empty?.unsupported;
    if (unsupported) return lacking(task, unsupported);
  }
  if (reference?.outcome === 'timeout') {
    return problem(
      'reference-fails',
      `Its reference ends in timeout: it needs more than ${task.fuel.toExponential().replace('+', '')} fuel.`,
    );
  }
  if (reference && reference.outcome !== 'pass') {
    return problem('reference-fails', `Its reference ends in ${reference.outcome}: ${oneLine(reference.output, 300)}`);
  }
  if (empty?.outcome === 'pass' || stub?.outcome === 'pass') {
    return problem('empty-passes', 'A solution that does nothing passes. Test what it returns.');
  }
  if (alike?.outcome === 'pass') {
    const why =
      "A solution whose objects all equal one another passes, since the tests compare only the solution's own objects. Assert on plain values too.";
    return problem('empty-passes', why);
  }
  return starter?.outcome === 'pass' ? problem('starter-passes', 'Its starter files pass as they are.') : undefined;
}

/** The solutions that a task is tried with. A task with no `exports` has no stub but its starter files. */
function trialsOf({ task, reference }: BenchTask): Map<Trial, SourceFile[]> {
  const alike = allAlike({ task, reference });
  const trials = new Map<Trial, SourceFile[]>([['empty', writeAll(task, '')]]);
  if (task.exports.length > 0) trials.set('stub', doNothing(task));
  if (alike) trials.set('alike', alike);
  if (task.starter.length > 0) trials.set('starter', []);
  if (reference) trials.set('reference', reference);
  return trials;
}

function judge({ task, ignored = [] }: BenchTask, results: Results): Validation {
  const { empty, stub, starter, reference } = results;
  const warnings = ignored.map((why): TaskWarning => ({ taskId: task.id, code: 'ignored-field', why }));
  const counted = reference ?? stub ?? starter ?? empty;
  if (counted?.skipped) {
    const why = `It skips ${counted.skipped} of its ${plural(counted.tests, 'test')}, so a solution can pass without them.`;
    warnings.push({ taskId: task.id, code: 'skipped-tests', why });
  }
  const problem = problemOf(task, results);
  return { warnings, ...(problem && { problem }), ...(reference?.outcome === 'pass' && { fuel: reference.fuel }) };
}

/** One call to the sandbox. Even tasks of the largest size stay inside a request body. */
const BATCH_TASKS = 5;

export async function validateTasks(
  sandbox: Sandbox,
  tasks: readonly BenchTask[],
  onProgress?: (done: number, total: number) => void,
): Promise<Validation[]> {
  const validations: Validation[] = [];
  for (let at = 0; at < tasks.length; at += BATCH_TASKS) {
    const batch = tasks.slice(at, at + BATCH_TASKS).map((one) => ({ one, trials: trialsOf(one) }));
    const answers = await sandbox.test(
      batch.map(({ one, trials }) => jobOf(one.task, [...trials.values()], NEWEST_ENGINE)),
    );
    for (const [i, { one, trials }] of batch.entries()) {
      const results = answers[i];
      if (results?.length !== trials.size) throw new Error('The sandbox left out a result.');
      validations.push(judge(one, Object.fromEntries([...trials.keys()].map((trial, n) => [trial, results[n]]))));
    }
    onProgress?.(validations.length, tasks.length);
  }
  return validations;
}

function packagesOf(task: Task): string[] {
  const files = [{ path: task.entry, contents: task.test }, ...(task.moreTests ?? []), ...(task.support ?? [])];
  const own = new Set([task.entry, ...files.map(({ path }) => path)].map((path) => path.replace(/\.py$/, '')));
  const modules = files.flatMap(({ path, contents }) => importedModules(path, contents));
  return [...new Set(modules)].filter((name) => !name.startsWith('.') && !own.has(name.split('.', 1)[0] ?? '')).sort();
}

/**
 * The tasks whose tests import something that the engine lacks. It is quick because tasks that import the same packages
 * are alike in this: if the first of them runs, the others are not tried.
 */
export async function unrunnableTasks(
  sandbox: Sandbox,
  tasks: readonly Task[],
  engine: number = NEWEST_ENGINE,
): Promise<TaskProblem[]> {
  const problems: TaskProblem[] = [];
  const importing = tasks.filter((task) => packagesOf(task).length > 0);
  for (const alike of Map.groupBy(importing, (task) => [task.format, ...packagesOf(task)].join('\n')).values()) {
    for (const [i, task] of alike.entries()) {
      const [[result] = []] = await sandbox.test([jobOf(task, [doNothing(task)], engine)]);
      if (result?.unsupported) problems.push(lacking(task, result.unsupported));
      else if (i === 0) break;
    }
  }
  return problems;
}
