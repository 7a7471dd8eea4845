import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { taskRoots } from '../../bench/files/tasks.ts';
import type { Task } from '../../schema/task.ts';
import { listFiles, readBench } from './folders.ts';
import { isIgnored } from './gitignore.ts';

export interface TaskFolder {
  /** Relative to the bench. */
  folder: string;
  task: Task;
}

/** Each task of a bench, with its folder. A bench that does not load is refused. */
export async function taskFolders(dir: string): Promise<TaskFolder[]> {
  await readBench(dir);
  const found: TaskFolder[] = [];
  for (const folder of taskRoots(await listFiles(dir)))
    for (const { task } of await readBench(join(dir, folder))) found.push({ folder, task });
  return found;
}

/** Byte for byte, with links followed, so that the copy does not lead back to the other tasks. */
export async function copyTaskFolders(dir: string, tasks: readonly TaskFolder[], to: string): Promise<void> {
  for (const { folder } of tasks) {
    const from = join(dir, folder);
    // An earlier split may have kept it from git, and this one may make it public.
    const filter = (path: string): boolean => !(path === join(from, '.gitignore') && isIgnored(from, '*'));
    await cp(from, join(to, folder), { recursive: true, dereference: true, filter });
  }
}
