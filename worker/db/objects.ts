import { eq, sql } from 'drizzle-orm';
import type { ObjectSource, Packed } from '../../schema/objects.ts';
import { objects } from '../../schema/tables.ts';
import { type Database, type Statement, selectRows } from './database.ts';

export function storedObjects(db: Database): ObjectSource {
  return async (id) => (await db.select({ body: objects.body }).from(objects).where(eq(objects.id, id)))[0]?.body;
}

export function insertObjects(db: Database, packed: readonly Packed[]): Statement[] {
  return selectRows(packed.map(({ id, body }) => [id, body])).map((rows) =>
    db.insert(objects).select(rows).onConflictDoNothing(),
  );
}

/** Which of these ids name no stored object. At most a few thousand at a time. */
export async function absentObjects(db: Database, ids: readonly string[]): Promise<string[]> {
  const rows = await db.values<[string]>(
    sql`select value from json_each(${JSON.stringify(ids)}) where not exists (select 1 from ${objects} where ${objects.id} = value)`,
  );
  return rows.map(([id]) => id);
}
