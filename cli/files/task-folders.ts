import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { taskRoots } from '../../bench/files/tasks.ts';
import { listFiles, readBench } from './folders.ts';

/** The relative path of each task's folder. A bench that does not load is refused. */
export async function taskFolders(dir: string): Promise<string[]> {
  await readBench(dir);
  return [...taskRoots(await listFiles(dir))];
}

/** Byte for byte, with links followed, so that the copy does not lead back to the other tasks. */
export async function copyTaskFolders(dir: string, folders: readonly string[], to: string): Promise<void> {
  for (const folder of folders) await cp(join(dir, folder), join(to, folder), { recursive: true, dereference: true });
}
