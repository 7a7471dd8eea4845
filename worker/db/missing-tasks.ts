// A check's evidence lists missing replies by hash alone, so the host notes beside it which tasks they belong to.
import type { TaskSummary } from '../../bench/evaluate/scoring.ts';
import type { Database } from '../platform/database.ts';
import { readNote, writeNote } from './notes.ts';

const nameOf = (version: string): string => `missing-tasks/${version}`;

/** Call it before the check is appended. It replaces what an earlier check of the version noted. */
export function noteMissingTasks(db: Database, version: string, summaries: readonly TaskSummary[]): Promise<void> {
  const tasks = summaries.filter(({ missing }) => missing.length > 0).map(({ task }) => task);
  return writeNote(db, nameOf(version), JSON.stringify(tasks));
}

/** A note is no part of the record, so a check that was restored from an export has none. */
export async function missingTasksOf(db: Database, version: string): Promise<string[] | undefined> {
  const note = await readNote(db, nameOf(version));
  return note === undefined ? undefined : JSON.parse(note);
}
