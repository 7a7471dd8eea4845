import { and, asc, eq, isNotNull, lte, sql } from 'drizzle-orm';
import { TaskSummary } from '../../bench/evaluate/scoring.ts';
import type { Packed } from '../../schema/objects.ts';
import { attempts, objects, work } from '../../schema/tables.ts';
import type { CheckKey } from '../platform/check-key.ts';
import type { Database, Statement } from '../platform/database.ts';
import { commit, selectRows } from './database.ts';

export interface FinishedTask {
  summary: TaskSummary;
  trace: Packed | undefined;
}

const ofVersion = ({ tree, node }: CheckKey) => and(eq(work.tree, tree), eq(work.node, node));
const ofCheck = (key: CheckKey) => and(ofVersion(key), eq(work.tapes, key.tapes));

function forgetAttempts(db: Database, { tree, node }: CheckKey): Statement {
  return db.delete(attempts).where(and(eq(attempts.tree, tree), eq(attempts.node, node)));
}

/** Counts a start before any work, so that work which kills its isolate is counted too. */
export async function countAttempt(db: Database, { tree, node }: CheckKey): Promise<number> {
  const [row] = await db
    .insert(attempts)
    .values({ tree, node, count: 1 })
    .onConflictDoUpdate({ target: [attempts.tree, attempts.node], set: { count: sql`${attempts.count} + 1` } })
    .returning({ count: attempts.count });
  return row?.count ?? 1;
}

export async function resetAttempts(db: Database): Promise<void> {
  await db.delete(attempts);
}

export async function savedWork(
  db: Database,
  key: CheckKey,
): Promise<{ summaries: TaskSummary[]; traceBytes: number }> {
  const rows = await db
    .select({
      position: work.position,
      summary: work.summary,
      bytes: sql<number | null>`length(cast(${work.trace} as blob))`,
    })
    .from(work)
    .where(ofCheck(key))
    .orderBy(asc(work.position));
  const unbroken = rows.filter((row, i) => row.position === i);
  return {
    summaries: unbroken.map((row) => TaskSummary.parse(JSON.parse(row.summary))),
    traceBytes: unbroken.reduce((total, row) => total + (row.bytes ?? 0), 0),
  };
}

/** A task's result is a pure function of the key, so a row that is saved twice is the same both times. */
export function saveWork(db: Database, key: CheckKey, first: number, tasks: readonly FinishedTask[]): Promise<void> {
  const rows = tasks.map(({ summary, trace }, i) => [
    key.tree,
    key.node,
    key.tapes,
    first + i,
    JSON.stringify(summary),
    trace?.id ?? null,
    trace?.body ?? null,
  ]);
  return commit(db, [
    ...selectRows(rows).map((select) => db.insert(work).select(select).onConflictDoNothing()),
    forgetAttempts(db, key),
  ]);
}

/** Goes in the batch that appends a check, so that its traces become objects together with the entry that names them. */
export function finishWork(db: Database, key: CheckKey, keepTraces: boolean): Statement[] {
  const traces = sql`select ${work.traceId}, ${work.trace} from ${work} where ${and(ofCheck(key), isNotNull(work.traceId))}`;
  return [
    ...(keepTraces ? [db.insert(objects).select(traces).onConflictDoNothing()] : []),
    db.delete(work).where(and(ofVersion(key), keepTraces ? undefined : lte(work.tapes, key.tapes))),
    forgetAttempts(db, key),
  ];
}
