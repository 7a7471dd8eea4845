import { and, eq, lte, sql } from 'drizzle-orm';
import { TaskSummary } from '../../bench/evaluate/scoring.ts';
import { byteLength } from '../../schema/bytes.ts';
import { Count } from '../../schema/fields.ts';
import type { Packed } from '../../schema/objects.ts';
import { work } from '../../schema/tables.ts';
import type { Database, Statement } from '../platform/database.ts';
import type { CheckKey } from '../platform/messages.ts';
import { commit, selectRows } from './database.ts';
import { readNote, writeNote } from './notes.ts';

/** A stored row may lack `peakFuel`. Its check then ran every task in order, and needs none. */
const SavedSummary = TaskSummary.extend({ peakFuel: Count.default(0) });

export interface SavedTask {
  summary: TaskSummary;
  /** The most fuel that its runs had used at any moment. A run that starts again may end with less. */
  peakFuel: number;
}

export interface FinishedTask extends SavedTask {
  position: number;
  trace: Packed | undefined;
}

const RESET_NOTE = 'attempts-reset-at';

export const resetAttempts = (db: Database): Promise<void> => writeNote(db, RESET_NOTE, String(Date.now()));

export const attemptsResetAt = async (db: Database): Promise<number> => Number((await readNote(db, RESET_NOTE)) ?? 0);

const ofVersion = ({ tree, node }: CheckKey) => and(eq(work.tree, tree), eq(work.node, node));
const ofCheck = (key: CheckKey) => and(ofVersion(key), eq(work.tapes, key.tapes));

/** By position. */
export async function savedWork(db: Database, key: CheckKey): Promise<Map<number, SavedTask>> {
  const rows = await db.select({ position: work.position, json: work.summary }).from(work).where(ofCheck(key));
  return new Map(
    rows.map(({ position, json }) => {
      const { peakFuel, ...summary } = SavedSummary.parse(JSON.parse(json));
      return [position, { summary, peakFuel }];
    }),
  );
}

export async function savedTraceBytes(db: Database, key: CheckKey): Promise<number> {
  const bytes = sql<number>`total(${work.traceBytes})`;
  const [row] = await db.select({ bytes }).from(work).where(ofCheck(key));
  return row?.bytes ?? 0;
}

/** Call it once the traces are stored. A task's result is a pure function of the key, so it may be saved twice. */
export function saveWork(db: Database, key: CheckKey, tasks: readonly FinishedTask[]): Promise<void> {
  const rows = tasks.map(({ position, summary, peakFuel, trace }) => [
    key.tree,
    key.node,
    key.tapes,
    position,
    JSON.stringify({ ...summary, peakFuel }),
    byteLength(trace?.body ?? ''),
  ]);
  return commit(
    db,
    selectRows(rows).map((select) => db.insert(work).select(select).onConflictDoNothing()),
  );
}

/** Drops a check's work, and that of earlier checks. Once a version is scored, no later check of it counts either. */
export const dropWork = (db: Database, key: CheckKey, isScored = false): Statement =>
  db.delete(work).where(and(ofVersion(key), isScored ? undefined : lte(work.tapes, key.tapes)));
