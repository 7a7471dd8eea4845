import { byteLength } from '../../schema/bytes.ts';
import { canonical } from '../../schema/canonical.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { sortFiles } from '../../schema/ids.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import { Task } from '../../schema/task.ts';
import { cleanText } from '../../schema/text.ts';
import { FILE_NAMES, parseManifest } from './manifest.ts';
import { compareNaturally, isStray } from './paths.ts';

export interface BenchTask {
  task: Task;
  reference?: SourceFile[];
}

const STARTER = 'starter/';

/** Any one of these makes a folder a task folder, so that a task which lacks the others is not passed over. */
const MARKER = /(?<=^|\/)(task\.json|PROMPT\.md|test\.m?js)$/i;

/** Whether a bench folder's file could be part of a task. No other file needs to be read. */
export function isTaskFile(path: string): boolean {
  return !isStray(path) && (MARKER.test(path) || /(^|\/)starter\/|\.[cm]?js$/.test(path));
}

/** Each task folder's files, by the folder's path with its last slash. Task folders may be grouped in other folders. */
function groupByFolder(files: SourceFile[]): Map<string, Map<string, string>> {
  const marked = new Set(files.filter(({ path }) => MARKER.test(path)).map(({ path }) => path.replace(MARKER, '')));
  const manifests = files.filter(({ path }) => /(^|\/)task\.json$/.test(path));
  const folders = new Map<string, Map<string, string>>();
  // A loose test or prompt above real task folders does not make their parent a task.
  const isTask = new Set(
    [...marked].filter((folder) => {
      const inside = manifests.filter(({ path }) => path.startsWith(folder));
      return inside.length === 0 || inside.some(({ path }) => path === `${folder}task.json`);
    }),
  );
  for (const { path, contents } of sortFiles(files)) {
    const ancestors = path.split('/').map((_, i, parts) => parts.slice(0, i).concat('').join('/'));
    const folder = ancestors.find((ancestor) => isTask.has(ancestor));
    if (folder === undefined) continue;
    folders.set(folder, (folders.get(folder) ?? new Map()).set(path.slice(folder.length), cleanText(contents)));
  }
  return folders;
}

function loadTask(files: Map<string, string>, folder: string): BenchTask {
  const need = (path: string, advice = 'Add it, or move the folder out of the bench.'): string => {
    const text = files.get(path);
    if (text?.trim()) return text;
    const miscased = [...files.keys()].find((other) => other !== path && other.toLowerCase() === path.toLowerCase());
    const cause =
      text === undefined ? `is missing. ${miscased ? `Rename ${miscased}.` : advice}` : 'is empty. Fill it in.';
    throw new PetriError('bad-input', `${folder}${path} ${cause}`);
  };

  const manifest = parseManifest(need('task.json'), `${folder}task.json`);
  const other = manifest.format === 'module' ? 'script' : 'module';
  const advice = files.has(FILE_NAMES[other].test)
    ? `To use ${FILE_NAMES[other].test}, set "format": "${other}" in task.json.`
    : undefined;
  const starter = [...files]
    .filter(([path]) => path.startsWith(STARTER))
    .map(([path, contents]) => ({ path: path.slice(STARTER.length), contents }));
  const fields = {
    ...manifest,
    prompt: need('PROMPT.md'),
    test: need(FILE_NAMES[manifest.format].test, advice),
    starter,
  };
  const task = parseShape(Task, { protocol: 'petri/task/1', ...fields }, folder);
  if (byteLength(canonical(task)) > LIMITS.objectBytes) {
    throw new PetriError(
      'too-large',
      `${folder} is over the limit of 1 MB for a task. Shorten its test or its starter files.`,
    );
  }

  const contents = files.get(task.entry);
  return contents === undefined ? { task } : { task, reference: [{ path: task.entry, contents }] };
}

/** The tasks in a bench folder's files, in the natural order of their ids. `name` is the folder, for errors. */
export function loadTasks(files: SourceFile[], name: string): BenchTask[] {
  const root = name.replace(/[\\/]*$/, '/');
  const folders = groupByFolder(files.filter(({ path }) => isTaskFile(path)));
  if (folders.size === 0) {
    throw new PetriError(
      'bad-input',
      `${name} holds no tasks. A task is a folder with task.json, PROMPT.md and a test.`,
    );
  }
  if (folders.size > LIMITS.benchTasks) {
    throw new PetriError(
      'too-large',
      `${name} holds ${folders.size} tasks, and the limit is ${LIMITS.benchTasks}. Split it.`,
    );
  }

  const folderOf = new Map<string, string>();
  const tasks = [...folders].map(([folder, contents]) => {
    const loaded = loadTask(contents, root + folder);
    const { id } = loaded.task;
    const first = folderOf.get(id);
    if (first) {
      throw new PetriError(
        'bad-input',
        `${first}task.json and ${root}${folder}task.json both have the id "${id}". Change one.`,
      );
    }
    folderOf.set(id, root + folder);
    return loaded;
  });
  return tasks.sort((a, b) => compareNaturally(a.task.id, b.task.id));
}
