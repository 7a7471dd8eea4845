import { byteLength, compareUtf8 } from '../../schema/bytes.ts';
import { canonical } from '../../schema/canonical.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import { Task } from '../../schema/task.ts';
import type { TextTask } from '../../schema/text-task.ts';
import { shellWord } from '../../schema/words.ts';
import { ancestorsOf, type Folder, type FoundFile, rootOf, splitFolder } from './folder.ts';
import { layoutOf } from './layout.ts';
import { FILE_NAMES, parseManifest } from './manifest.ts';
import { compareNaturally, isStray } from './paths.ts';
import { distinct, isTextTask, loadTextTask, type TextOptions } from './text-tasks.ts';

export interface BenchTask {
  task: Task;
  reference?: SourceFile[];
  /** A sentence for each field of its `task.json` that was passed over. */
  ignored?: string[];
}

/** Any one of these makes a folder a task folder, so that a task which lacks the others is not passed over. */
const MARKER = /(?<=^|\/)(task\.json|PROMPT\.md|test\.m?js)$/i;

/** Each task folder's path, with its last slash. Task folders may be grouped in other folders. */
export function taskRoots(paths: readonly string[]): Set<string> {
  const markers = paths.filter((path) => MARKER.test(path) && !isStray(path));
  const manifests = new Set(markers.filter((path) => /(^|\/)task\.json$/.test(path)));
  // A loose test or prompt above real task folders does not make their parent a task.
  const parents = new Set([...manifests].flatMap(ancestorsOf));
  const folders = markers.map((path) => path.replace(MARKER, ''));
  return new Set(folders.filter((folder) => !parents.has(folder) || manifests.has(`${folder}task.json`)));
}

/** Those of a bench folder's files that could be part of a task. No other file needs to be read. */
export function taskPaths(paths: readonly string[]): string[] {
  const roots = taskRoots(paths);
  return paths.filter((path) => !isStray(path) && rootOf(path, roots) !== undefined);
}

export function loadTask(folder: Folder): BenchTask {
  const manifest = parseManifest(folder.readFilled('task.json'), `${folder.name}task.json`);
  const { id, title, format, exports, constraints = [], fuel = LIMITS.testFuel, feedback, ignored } = manifest;
  const prompt = folder.readFilled('PROMPT.md');
  const { entry, solutionFiles, starter, test, moreTests, support, reference } = layoutOf(folder, manifest);
  // A field that says nothing is left out, so that a task which needs none of them keeps its id.
  const fields = {
    ...{ id, title, prompt, format, entry, exports, constraints, starter, test: test.contents, fuel },
    ...(solutionFiles.length > 1 && { solutionFiles }),
    ...((format === 'jest' || test.path !== FILE_NAMES[format].test) && { testFile: test.path }),
    ...(moreTests.length > 0 && { moreTests }),
    ...(support.length > 0 && { support }),
    ...(manifest.runSkipped && { runSkipped: true }),
    ...(feedback && { feedback }),
  };
  const task = parseShape(Task, { protocol: 'petri/task/1', ...fields }, folder.name);
  if (byteLength(canonical(task)) > LIMITS.objectBytes) {
    throw new PetriError(
      'too-large',
      `${folder.name} is over the limit of 1 MB for a task. Shorten its test or its starter files.`,
    );
  }
  return { task, ...(reference && { reference }), ...(ignored.length > 0 && { ignored }) };
}

export function checkTaskCount(count: number, name: string): void {
  if (count > LIMITS.benchTasks) {
    throw new PetriError('too-large', `${name} holds ${count} tasks, and the limit is ${LIMITS.benchTasks}. Split it.`);
  }
}

function taskFolders(files: readonly FoundFile[], name: string): { code: Folder[]; text: Folder[] } {
  const kept = files.filter(({ path }) => !isStray(path)).sort((a, b) => compareUtf8(a.path, b.path));
  const folders = splitFolder(name, kept, taskRoots(kept.map(({ path }) => path)));
  if (folders.size === 0) {
    throw new PetriError(
      'bad-input',
      `${name} holds no tasks. A task is a folder with task.json, PROMPT.md and a test. \`petri bench import\` makes them from a public benchmark or a table.`,
    );
  }
  const { code = [], text = [] } = Object.groupBy(folders.values(), (folder) => (isTextTask(folder) ? 'text' : 'code'));
  return { code, text };
}

export interface MixedTasks {
  code: BenchTask[];
  text: TextTask[];
  warnings: string[];
}

function loadFolders(
  { code, text }: { code: Folder[]; text: Folder[] },
  name: string,
  options?: TextOptions,
): MixedTasks {
  checkTaskCount(code.length, name);
  const folderOf = new Map<string, string>();
  function load<T extends { task: { id: string } }>(folders: Folder[], one: (folder: Folder) => T): T[] {
    const tasks = folders.map((folder) => {
      const loaded = one(folder);
      const { id } = loaded.task;
      const first = folderOf.get(id);
      if (first) {
        throw new PetriError(
          'bad-input',
          `${first}task.json and ${folder.name}task.json both have the id "${id}". Change one.`,
        );
      }
      folderOf.set(id, folder.name);
      return loaded;
    });
    return tasks.sort((a, b) => compareNaturally(a.task.id, b.task.id));
  }
  const { tasks, warnings } = distinct(load(text, (folder) => loadTextTask(folder, options)));
  return { code: load(code, loadTask), text: tasks, warnings };
}

/** The tasks in a bench folder's files, each kind in the natural order of their ids. `name` is the folder, for errors. */
export function loadMixedTasks(files: readonly FoundFile[], name: string, options?: TextOptions): MixedTasks {
  return loadFolders(taskFolders(files, name), name, options);
}

export const notCodeTasks = (name: string, cause: string): PetriError =>
  new PetriError(
    'bad-input',
    `${name} ${cause}. This command takes only a folder of code tasks. To compare two harnesses on other tasks, run \`petri compare A B --tasks ${shellWord(name)}\`.`,
  );

/** A bench folder's tasks, where only code tasks will do. */
export function loadTasks(files: readonly FoundFile[], name: string): BenchTask[] {
  const folders = taskFolders(files, name);
  if (folders.text.length > 0) throw notCodeTasks(name, 'holds text tasks');
  return loadFolders(folders, name).code;
}
