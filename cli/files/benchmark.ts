import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { LeftOut, TaskDraft } from '../../bench/files/import/draft.ts';
import { draftExercises, exercisePaths, isExerciseStray } from '../../bench/files/import/exercism.ts';
import { draftRecords } from '../../bench/files/import/records.ts';
import { checkTaskCount } from '../../bench/files/tasks.ts';
import { listFiles, readFound, readTextFile } from './folders.ts';

export interface Benchmark {
  kind: 'records' | 'exercises';
  drafts: TaskDraft[];
  leftOut: LeftOut[];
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
