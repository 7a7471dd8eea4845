import { eq, sql } from 'drizzle-orm';
import type { ObjectSource, Packed } from '../../schema/objects.ts';
import { objects } from '../../schema/tables.ts';
import type { FetchObjects } from '../../tree/audit/batched-source.ts';
import type { Database, Statement } from '../platform/database.ts';
import { selectRows } from './database.ts';

export function storedObjects(db: Database): ObjectSource {
  return async (id) => (await db.select({ body: objects.body }).from(objects).where(eq(objects.id, id)))[0]?.body;
}

const ANSWER_BYTES = 4 * 1024 * 1024;

export function fetchStored(db: Database): FetchObjects {
  return async (ids) => {
    const sized = sql`select wanted.key as place, wanted.value as id,
      sum(coalesce(length(cast(o.body as blob)), 0)) over (order by wanted.key) as bytes
      from json_each(${JSON.stringify(ids)}) wanted left join ${objects} o on o.id = wanted.value`;
    const rows = await db.values<[string | null]>(sql`select o.body from (${sized}) sized
      left join ${objects} o on o.id = sized.id where place = 0 or bytes <= ${ANSWER_BYTES} order by place`);
    return rows.map(([body]) => body ?? undefined);
  };
}

/** An id is the hash of its body, so a stored body that differs is damaged, and this mends it. */
export function insertObjects(db: Database, packed: readonly Packed[]): Statement[] {
  const mend = {
    target: objects.id,
    set: { body: sql`excluded.body` },
    setWhere: sql`${objects.body} <> excluded.body`,
  };
  return selectRows(packed.map(({ id, body }) => [id, body])).map((rows) =>
    db.insert(objects).select(rows).onConflictDoUpdate(mend),
  );
}

/** Which of these ids name no stored object. At most a few thousand at a time. */
export async function absentObjects(db: Database, ids: readonly string[]): Promise<string[]> {
  const rows = await db.values<[string]>(
    sql`select value from json_each(${JSON.stringify(ids)}) where not exists (select 1 from ${objects} where ${objects.id} = value)`,
  );
  return rows.map(([id]) => id);
}
