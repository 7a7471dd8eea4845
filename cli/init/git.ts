// Keeps sealed tasks out of git, where every author could read them.
import { execFile } from 'node:child_process';
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { taskRoots } from '../../bench/files/tasks.ts';
import type { AnyTask } from '../../bench/runners/command.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { listBench } from '../files/folders.ts';
import { ignore } from '../files/gitignore.ts';
import { packagePath } from '../files/package.ts';
import { readTasks } from '../files/task-folders.ts';
import { warn } from '../print/output.ts';
import { isAmong } from './known-tasks.ts';

const READS = 16;

/** The files that git tracks or would stage, in the repository around `dir`. With no repository there are none. */
async function filesInGit(dir: string, ...pathspecs: string[]): Promise<string[]> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...pathspecs];
  const listing = promisify(execFile)('git', args, { cwd: dir, maxBuffer: Number.POSITIVE_INFINITY });
  const { stdout } = await listing.catch(() => ({ stdout: '' }));
  return stdout.split('\0').flatMap((path) => (path ? resolve(realpathSync(dir), path) : []));
}

const foldersInGit = async (dir: string): Promise<string[]> =>
  (await filesInGit(dir, ':(top,glob)**/task.json', ':(top,glob)**/task.toml')).map(dirname);

const ONCE_COMMITTED = 'Whoever can read a commit that holds them can still read them, so then seal other tasks.';

/** A table is one file, so it is ignored whole, with any public rows that it has. */
async function keepTableFromGit(path: string): Promise<void> {
  const real = realpathSync(path);
  const [dir, name] = [dirname(real), basename(real)];
  ignore(dir, `/${name.replace(/[\\*?[ ]/g, '\\$&')}`);
  if ((await filesInGit(dir, `:(literal)${name}`)).length > 0)
    warn(
      `Git already tracks ${path}, which holds sealed tasks. Untrack it with \`git rm --cached ${shellWord(path)}\`. ${ONCE_COMMITTED}`,
    );
}

async function tasksIn(folder: string): Promise<AnyTask[]> {
  try {
    return await readTasks(folder, {}, () => {});
  } catch (error) {
    // Other programs have files named task.json too.
    if (error instanceof PetriError) return [];
    throw error;
  }
}

/**
 * Makes git ignore each copy of the sealed tasks at `paths`, and anywhere else in their repositories and the current one.
 * The rule goes inside each task's folder, so it moves with the task, and no file that is committed names it.
 */
export async function keepFromGit(sealed: readonly (TreeTask | AnyTask)[], paths: readonly string[]): Promise<void> {
  for (const path of paths) if (statSync(path).isFile()) await keepTableFromGit(path);
  const dirs = paths.filter((path) => statSync(path).isDirectory());
  const inGit = async (): Promise<string[]> => (await Promise.all(['.', ...dirs].map(foldersInGit))).flat();
  const folders = new Set(await inGit());
  for (const dir of dirs) {
    const { commands, paths: others } = await listBench(dir);
    for (const folder of [...commands, ...[...taskRoots(others)].map((root) => join(dir, root))])
      folders.add(realpathSync(folder));
  }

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
    `Git already tracks ${plural(tracked.length, 'sealed task')}, in ${oneLine(places, 300)}. Untrack them with \`git rm -r --cached ${oneLine(places, 300)}\`. ${ONCE_COMMITTED}`,
  );
}
