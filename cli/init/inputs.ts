// What `--bench`, `--sealed` and `--harness` name. They are read as `petri compare` reads its tasks and its sides.
import { statSync } from 'node:fs';
import { type TextProblem, validateTextTasks } from '../../bench/scorers/text.ts';
import type { CommandTask } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { PROMPT_PATH } from '../../schema/patch.ts';
import { type EngineTask, isCode, type TreeTask } from '../../schema/tree-task.ts';
import { versionFilesOf } from '../files/command-harness.ts';
import { homeFolder } from '../files/home.ts';
import { packagePath } from '../files/package.ts';
import { readEngineTasks, readTasks, type TaskOptions } from '../files/task-folders.ts';
import { stateFolder } from '../local/state-folder.ts';
import { timeLimit } from '../local/time-limit.ts';
import { warn } from '../print/output.ts';
import { type Harness, readNamedHarness, warnOfPlaceholder } from '../workspace/harness.ts';
import type { TreeOptions } from './options.ts';

export const builtInTasks = (): Promise<EngineTask[]> => readEngineTasks(packagePath('bench/tasks'));

export const isTableFile = (path: string | undefined): boolean =>
  path !== undefined && statSync(path, { throwIfNoEntry: false })?.isFile() === true;

/** Refuses an option that would have nothing to act on. */
export function requireTasksFor(
  options: TaskOptions & Pick<TreeOptions, 'bench' | 'sealed'>,
  also: 'judge'[] = [],
): void {
  const stray = (['input', 'expected', 'scorer', 'rubric', ...also] as const).find(
    (name) => options[name] !== undefined,
  );
  if (stray && (options.bench ?? options.sealed) === undefined)
    throw new PetriError('bad-input', `--${stray} says how to read text tasks. Name those with --bench.`);
}

/** The columns are for whichever of `--bench` and `--sealed` is a table. */
export async function readTreeTasks(path: string, options: TreeOptions): Promise<TreeTask[]> {
  const isOthers = !isTableFile(path) && [options.bench, options.sealed].some(isTableFile);
  const { files, ...reading } = isOthers ? { ...options, input: undefined, expected: undefined } : options;
  if (!files) return readEngineTasks(path, reading, warn);
  return mapConcurrently(await readTasks(path, reading, warn), 1, (task) => files.add(task));
}

/** Its `files` are as a tree stores them. */
export async function readRoot(given: string, { bench, sealed, rubric }: TreeOptions): Promise<Harness> {
  const hidden = [bench, sealed, rubric, stateFolder(), homeFolder()].filter((path) => path !== undefined);
  const root = await readNamedHarness(given, hidden);
  if (!root)
    throw new PetriError(
      'not-found',
      `${given} does not exist. Name a prompt file, a harness folder, or REF:PATH in git.`,
    );
  warnOfPlaceholder(root, warn);
  return root.command ? { ...root, files: versionFilesOf(root.command, warn) } : root;
}

/** The built-in baseline writes only code, so with any text task a tree starts from the model with no prompt. */
export const defaultRoot = (tasks: readonly TreeTask[]): SourceFile[] | undefined =>
  tasks.every(isCode) ? undefined : [{ path: PROMPT_PATH, contents: '' }];

/**
 * Refuses text tasks that cannot be scored, and names none if some may be sealed. Gives the judge's model if any needs
 * one: the `named` one, or a tree's.
 */
export function requireScorable(
  tasks: readonly (TreeTask | CommandTask)[],
  named: string | undefined,
  ofTree: string | undefined,
  onWarning: (message: string) => void,
  maySeal = false,
): string | undefined {
  const texts = tasks.filter((task) => task.format === 'text');
  const problems = validateTextTasks(texts, timeLimit);
  const slow = problems.find(({ code }) => code === 'slow-pattern');
  const which = maySeal ? ' `petri bench check` names it.' : '';
  const say = ({ taskId, why }: TextProblem, what: string): string =>
    `${maySeal ? 'A task' : `Task ${taskId}`} ${what}. ${why}${which}`;
  if (slow) throw new PetriError('bad-input', say(slow, 'cannot be scored'));
  if (problems[0]) onWarning(say(problems[0], 'may pass whatever is answered'));

  if (texts.some(({ scorer }) => scorer === 'judge')) {
    if ((named ?? ofTree) !== undefined) return named ?? ofTree;
    throw new PetriError('bad-input', "These tasks are scored by a judge. Name the judge's model with --judge.");
  }
  if (named === undefined) return undefined;
  throw new PetriError('bad-input', 'No task is scored by a judge. Leave out --judge, or add --scorer judge.');
}
