// Reads the tasks that a command is given, from a folder or a table, and copies task folders.
import { statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { checkSize } from '../../bench/files/decode.ts';
import { tableTasks } from '../../bench/files/table-tasks.ts';
import { loadMixedTasks, type MixedTasks, taskRoots } from '../../bench/files/tasks.ts';
import type { CommandTask } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import type { ScorerName, TextTask } from '../../schema/text-task.ts';
import type { EngineTask } from '../../schema/tree-task.ts';
import { readCommandTasks } from './command-tasks.ts';
import { isHarborTask, listBench, readFound, readTextFile } from './folders.ts';
import { isIgnored } from './gitignore.ts';
import { readHarborTasks } from './harbor-tasks.ts';

export interface TaskOptions {
  input?: string;
  expected?: string;
  scorer?: ScorerName;
  /** The path of the judge's instructions. */
  rubric?: string;
  /** The judge's model. To name one makes `judge` a table's default scorer. */
  judge?: string;
  /** How a table is scored where the options above do not say. */
  kept?: Pick<TextTask, 'scorer' | 'rubric'>;
}

async function readRubric(path: string): Promise<string> {
  const text = await readTextFile(path);
  if (text.trim()) return text;
  throw new PetriError('bad-input', `${path} is empty. Write in it what the judge should look for.`);
}

/** The tasks of a folder or a table, with their references and what there is to warn of. */
export async function readMixedTasks(
  path: string,
  options: TaskOptions,
): Promise<MixedTasks & { command: CommandTask[] }> {
  const { input, expected, scorer, kept } = options;
  const rubric = options.rubric === undefined ? undefined : await readRubric(options.rubric);
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory()) {
    checkSize(found?.size ?? 0, path);
    const chosen = scorer ?? ((options.judge ?? rubric) === undefined ? kept?.scorer : 'judge');
    const asked = {
      input,
      expected,
      scorer: chosen,
      rubric: rubric ?? (chosen === 'judge' ? kept?.rubric : undefined),
    };
    const { tasks, warnings } = tableTasks(await readTextFile(path), path, asked);
    return { code: [], text: tasks, command: [], warnings };
  }
  if (input !== undefined || expected !== undefined)
    throw new PetriError('bad-input', `${path} is a folder, which has no columns. Leave out --input and --expected.`);
  const { commands, paths } = await listBench(path);
  const tasks: MixedTasks =
    commands.length > 0 && paths.length === 0
      ? { code: [], text: [], warnings: [] }
      : loadMixedTasks(await readFound(path, paths), path, { scorer, rubric });
  if (tasks.text.length === 0 && (scorer ?? rubric) !== undefined)
    throw new PetriError(
      'bad-input',
      `${path} holds ${tasks.code.length > 0 ? 'code' : 'command'} tasks, which their tests score. Leave out --scorer and --rubric.`,
    );
  const taken = [...tasks.code.map(({ task }) => task.id), ...tasks.text.map(({ id }) => id)];
  const own = await readCommandTasks(
    commands.filter((folder) => !isHarborTask(folder)),
    taken,
  );
  const harbor = await readHarborTasks(commands.filter(isHarborTask), [...taken, ...own.map(({ id }) => id)]);
  return { ...tasks, command: [...own, ...harbor.tasks], warnings: [...tasks.warnings, ...harbor.warnings] };
}

/** What `--tasks` names: a folder of code, text or command tasks, or a CSV, TSV, JSON Lines, JSON or Parquet file. */
export async function readTasks(
  path: string,
  options: TaskOptions,
  warn: (message: string) => void,
): Promise<(EngineTask | CommandTask)[]> {
  const { code, text, command, warnings } = await readMixedTasks(path, options);
  for (const warning of warnings) warn(warning);
  return [...code.map(({ task }) => task), ...text, ...command];
}

/** The same, where a command task will not do. */
export async function readEngineTasks(
  path: string,
  options: TaskOptions = {},
  warn: (message: string) => void = () => {},
): Promise<EngineTask[]> {
  return (await readTasks(path, options, warn)).map((task) => {
    if (task.format !== 'command') return task;
    throw new PetriError(
      'bad-input',
      `${path} holds command tasks, which only a harness with a harness.json can take. Name such a harness, or other tasks.`,
    );
  });
}

export interface TaskFolder {
  /** Relative to the bench. */
  folder: string;
  task: EngineTask | CommandTask;
}

/** Each task of a bench, with its folder. A bench that does not load is refused. */
export async function taskFolders(dir: string): Promise<TaskFolder[]> {
  if (statSync(dir, { throwIfNoEntry: false })?.isFile())
    throw new PetriError(
      'bad-input',
      `${dir} is a file, and this needs a folder of tasks. \`petri init\` seals a share of a table by itself, and \`petri bench import\` writes one as folders.`,
    );
  const read = (path: string) => readTasks(path, {}, () => {});
  await read(dir);
  const { commands, paths } = await listBench(dir);
  const found: TaskFolder[] = [];
  for (const folder of [...taskRoots(paths), ...commands.map((path) => relative(dir, path))])
    for (const task of await read(join(dir, folder))) found.push({ folder, task });
  return found;
}

/** Byte for byte, with links followed, so that the copy does not lead back to the other tasks. A repository's stay. */
export async function copyTaskFolders(dir: string, tasks: readonly TaskFolder[], to: string): Promise<void> {
  for (const { folder, task } of tasks) {
    const from = join(dir, folder);
    // An earlier split may have kept it from git, and this one may make it public.
    const filter = (path: string): boolean => !(path === join(from, '.gitignore') && isIgnored(from, '*'));
    const links = task.format === 'command' ? { verbatimSymlinks: true } : { dereference: true };
    await cp(task.format === 'command' ? `${from}/` : from, join(to, folder), { recursive: true, ...links, filter });
  }
}
