import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { LeftOut, TaskDraft } from '../../bench/files/import/draft.ts';
import { draftExercises, exercisePaths, isExerciseStray } from '../../bench/files/import/exercism.ts';
import { draftRecords } from '../../bench/files/import/records.ts';
import { holdsTextTasks } from '../../bench/files/table-tasks.ts';
import { checkTaskCount } from '../../bench/files/tasks.ts';
import { listFiles, readFound, readTextFile } from './folders.ts';

export interface Benchmark {
  kind: 'records' | 'exercises';
  drafts: TaskDraft[];
  leftOut: LeftOut[];
}

/** Whether a path is a table of text tasks, as far as that shows with no column named. */
export async function isTable(path: string): Promise<boolean> {
  // A pipe can be read only once.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  return holdsTextTasks(await readTextFile(path), path);
}

/** A public benchmark as it is published: a file of records, or a folder with Exercism exercises anywhere under it. */
export async function readBenchmark(path: string): Promise<Benchmark> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    return { kind: 'records', drafts: draftRecords(await readTextFile(path), path), leftOut: [] };
  }
  const files = await readFound(path, exercisePaths(await listFiles(path, isExerciseStray)));
  const exercises = draftExercises(files, path, basename(resolve(path)));
  checkTaskCount(exercises.drafts.length, path);
  return { kind: 'exercises', ...exercises };
}
