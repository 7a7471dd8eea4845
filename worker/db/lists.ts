// Numbered lists of text, as one note for each value.

import { sql } from 'drizzle-orm';
import { notes } from '../../schema/tables.ts';
import type { Database, Statement } from '../platform/database.ts';
import { selectRows } from './database.ts';
import { startsWith } from './notes.ts';

const PAGE_ROWS = 2000;
const PAGE_CHARS = 4_000_000;

const nameAt = (list: string, place: number): string => `${list} ${String(place).padStart(9, '0')}`;

/** The next values from place `from`, up to the first that is missing. None means that the list has ended. */
export async function readListPage(db: Database, list: string, from: number): Promise<string[]> {
  const page = sql`select name, value, sum(length(value)) over (order by name) - length(value) as before from ${notes}
    where name between ${nameAt(list, from)} and ${nameAt(list, from + PAGE_ROWS - 1)}`;
  const rows = await db.values<[string, string]>(
    sql`select name, value from (${page}) where before < ${PAGE_CHARS} order by name`,
  );
  return rows.filter(([name], i) => name === nameAt(list, from + i)).map(([, value]) => value);
}

export function insertList(db: Database, list: string, from: number, values: readonly string[]): Statement[] {
  const replace = { target: notes.name, set: { value: sql`excluded.value` } };
  return selectRows(values.map((value, i) => [nameAt(list, from + i), value])).map((rows) =>
    db.insert(notes).select(rows).onConflictDoUpdate(replace),
  );
}

/** Drops the lists whose names start with `prefix`. */
export async function dropLists(db: Database, prefix: string): Promise<void> {
  await db.delete(notes).where(startsWith(prefix));
}
