// Releases 0.1 and 0.2 kept objects in the database, and every reply a second time. This reads such objects until
// they have moved to the bucket, and moves them.
import { eq, inArray, sql } from 'drizzle-orm';
import { oldObjects, oldReplies } from '../../schema/tables.ts';
import type { Database } from '../platform/database.ts';
import { type Bucket, bucketStore, type ObjectStore } from '../platform/object-store.ts';

/**
 * How long a table that was seen empty is taken to be so. Missing objects then cost the database next to nothing, and
 * a row is still found that a worker of the last release added as it outlived a deploy.
 */
const EMPTY_MS = 2000;

/** A server's objects: those in its bucket, and those that have not moved there yet. */
export function openObjects(bucket: Bucket, db: Database): ObjectStore {
  const moved = bucketStore(bucket);
  let emptyAt: number | undefined;

  async function unmoved(id: string): Promise<{ body: string | undefined; mayHaveMoved: boolean }> {
    if (emptyAt !== undefined && Date.now() - emptyAt < EMPTY_MS) return { body: undefined, mayHaveMoved: false };
    const [[body, anyLeft] = []] = await db.values<[string | null, number]>(
      sql`select (select body from ${oldObjects} where ${eq(oldObjects.id, id)}), exists (select 1 from ${oldObjects})`,
    );
    emptyAt = anyLeft ? undefined : Date.now();
    return { body: body ?? undefined, mayHaveMoved: true };
  }

  // A row is deleted only after the bucket holds it, so an object that moves between two reads is found by a third.
  return {
    put: moved.put,
    async get(id) {
      const stored = await moved.get(id);
      if (stored !== undefined) return stored;
      const { body, mayHaveMoved } = await unmoved(id);
      return body ?? (mayHaveMoved ? moved.get(id) : undefined);
    },
    async has(id) {
      if (await moved.has(id)) return true;
      const { body, mayHaveMoved } = await unmoved(id);
      return body !== undefined || (mayHaveMoved && moved.has(id));
    },
  };
}

export async function hasOldRows(db: Database): Promise<boolean> {
  const [[found] = []] = await db.values<[number]>(
    sql`select exists (select 1 from ${oldObjects}) or exists (select 1 from ${oldReplies})`,
  );
  return Boolean(found);
}

/** Small, so that even a worker which lives for one command gets somewhere. */
const STEP_OBJECTS = 24;
const STEP_REPLIES = 2000;
const STEP_BYTES = 4_000_000;

/** The first rows of a table: at least one, and no more than a step may hold. */
const firstRows = (table: typeof oldObjects | typeof oldReplies, most: number) =>
  sql`rowid in (select row from (
    select row, sum(bytes) over (order by row) - bytes as before
    from (select rowid as row, octet_length(body) as bytes from ${table} order by rowid limit ${most})
  ) where before < ${STEP_BYTES})`;

/**
 * One step of the move, which may be killed at any point, repeated, or run beside another. It says whether it removed
 * any row. The replies are only copies of what tapes hold, and go first because that frees the most room soonest.
 */
export async function moveStep(db: Database, objects: ObjectStore): Promise<boolean> {
  const dropped = await db.delete(oldReplies).where(firstRows(oldReplies, STEP_REPLIES)).returning({ one: sql`1` });
  if (dropped.length > 0) return true;
  const rows = await db.select().from(oldObjects).where(firstRows(oldObjects, STEP_OBJECTS));
  if (rows.length === 0) return false;
  // What the bucket holds came later, and may have mended a damaged row.
  await objects.put(rows, { keep: true });
  const ids = rows.map(({ id }) => id);
  return (await db.delete(oldObjects).where(inArray(oldObjects.id, ids)).returning({ id: oldObjects.id })).length > 0;
}
