// Reads command tasks from their folders. Their files are whole repositories, so they are taken byte for byte.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isRecord, WrittenId, withFieldNames } from '../../bench/files/fields.ts';
import { compareNaturally } from '../../bench/files/paths.ts';
import { parseWrittenJson } from '../../bench/files/written-json.ts';
import { folderFiles } from '../../sandbox/command/files.ts';
import { filesId } from '../../sandbox/command/stored.ts';
import { CommandManifest, type CommandTask, type Entry, type Files } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import { parseShape } from '../../schema/parse.ts';
import { readTextFile } from './folders.ts';

/** As people write it: with a title as other tasks have, a number for an id, or null for what is not set. */
const WrittenManifest = CommandManifest.extend({ id: WrittenId, title: z.string().optional() });

async function readManifest(path: string): Promise<z.infer<typeof CommandManifest>> {
  const names = Object.keys(WrittenManifest.shape);
  const written = parseWrittenJson(await readTextFile(path), path);
  // A field keeps only its proper spelling, so that any other key is named as a mistake.
  const given = Object.entries(isRecord(written) ? written : {})
    .filter(([, value]) => value !== null && value !== '')
    .flatMap(([key, value]) => Object.entries(withFieldNames({ [key]: value }, names) ?? {}).slice(-1));
  const { title: _, ...manifest } = parseShape(
    WrittenManifest,
    { ...Object.fromEntries(given), format: 'command' },
    path,
  );
  return manifest;
}

async function partOf(folder: string, name: string): Promise<Files | undefined> {
  const path = join(folder, name);
  if (!existsSync(path)) return undefined;
  if (statSync(path).isDirectory()) return folderFiles(path);
  throw new PetriError('bad-input', `${path} must be a folder, whose files are laid over /app.`);
}

export async function readCommandTask(folder: string): Promise<CommandTask> {
  const { deletes = [], ...manifest } = await readManifest(join(folder, 'task.json'));
  const prompt = await readTextFile(join(folder, 'PROMPT.md'));
  if (!prompt.trim())
    throw new PetriError('bad-input', `${join(folder, 'PROMPT.md')} is empty. Write in it what the harness is to do.`);
  const none: Files = { id: filesId([]), read: async () => [] };
  const [starter = none, tests = none, solution] = await Promise.all(
    ['starter', 'tests', 'solution'].map((name) => partOf(folder, name)),
  );
  if (!solution && deletes.length === 0) return { ...manifest, prompt, starter, tests };

  const { id, read } = solution ?? none;
  const deleted = deletes.map((path): Entry => ({ kind: 'deleted', path }));
  const files = { id: contentId([id, deletes]), read: async () => [...deleted, ...(await read())] };
  return { ...manifest, prompt, starter, tests, solution: { files } };
}

/** The tasks of these folders, in the natural order of their ids, none of which may be among `taken`. */
export async function readCommandTasks(folders: readonly string[], taken: readonly string[]): Promise<CommandTask[]> {
  const ids = new Set(taken);
  const tasks: CommandTask[] = [];
  for (const folder of folders) {
    const task = await readCommandTask(folder);
    if (ids.has(task.id))
      throw new PetriError(
        'bad-input',
        `${join(folder, 'task.json')} has the id "${task.id}", as another task does. Change one.`,
      );
    ids.add(task.id);
    tasks.push(task);
  }
  return tasks.sort((a, b) => compareNaturally(a.id, b.id));
}
