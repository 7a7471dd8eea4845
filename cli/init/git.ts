// Keeps sealed tasks out of git, where every author could read them.
import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { taskRoots } from '../../bench/files/tasks.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { listFiles, readBench } from '../files/folders.ts';
import { ignore } from '../files/gitignore.ts';
import { packagePath } from '../files/package.ts';
import { warn } from '../print/output.ts';
import { isAmong } from './known-tasks.ts';

const READS = 16;

/** The task folders that git tracks or would stage, in the repository around `dir`. With no repository there are none. */
async function foldersInGit(dir: string): Promise<string[]> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ':(top,glob)**/task.json'];
  const listing = promisify(execFile)('git', args, { cwd: dir, maxBuffer: Number.POSITIVE_INFINITY });
  const { stdout } = await listing.catch(() => ({ stdout: '' }));
  return stdout.split('\0').flatMap((path) => (path ? resolve(realpathSync(dir), dirname(path)) : []));
}

async function tasksIn(folder: string): Promise<Task[]> {
  try {
    return (await readBench(folder)).map(({ task }) => task);
  } catch (error) {
    // Other programs have files named task.json too.
    if (error instanceof PetriError) return [];
    throw error;
  }
}

/**
 * Makes git ignore each copy of the sealed tasks in `dirs`, and anywhere else in their repositories and the current one.
 * The rule goes inside each task's folder, so it moves with the task, and no file that is committed names it.
 */
export async function keepFromGit(sealed: readonly Task[], dirs: readonly string[]): Promise<void> {
  const inGit = async (): Promise<string[]> => (await Promise.all(['.', ...dirs].map(foldersInGit))).flat();
  const folders = new Set(await inGit());
  for (const dir of dirs)
    for (const root of taskRoots(await listFiles(dir))) folders.add(realpathSync(join(dir, root)));

  const isSealed = isAmong(sealed);
  const builtIn = realpathSync(packagePath('bench/tasks'));
  const copies = new Set<string>();
  await mapConcurrently([...folders], READS, async (folder) => {
    if (dirname(folder) === builtIn || !(await tasksIn(folder)).some(isSealed)) return;
    copies.add(folder);
    ignore(folder, '*');
  });

  const tracked = [...new Set(await inGit())].filter((folder) => copies.has(folder));
  if (tracked.length === 0) return;
  const places = [...new Set(tracked.map((folder) => shellWord(relative('.', dirname(folder)) || '.')))].join(' ');
  warn(
    `Git already tracks ${plural(tracked.length, 'sealed task')}, in ${oneLine(places, 300)}. Untrack them with \`git rm -r --cached ${oneLine(places, 300)}\`. Whoever can read a commit that holds them can still read them, so then seal other tasks.`,
  );
}
