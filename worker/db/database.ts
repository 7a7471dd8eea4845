import { type SQL, sql } from 'drizzle-orm';
import type { Database, Statement } from '../platform/database.ts';

export async function commit(db: Database, [first, ...rest]: Statement[]): Promise<void> {
  if (first) await db.batch([first, ...rest]);
}

type Cell = string | number | null;

/** A character takes at most 6 bytes as JSON, and hosted D1 takes a parameter of up to 2 MB. */
const GROUP_CHARS = 300_000;

/** Groups that each fit one JSON parameter. A large row is alone in its group. */
export function groupRows<Row extends Cell[]>(rows: readonly Row[]): Row[][] {
  const groups: Row[][] = [];
  let used = GROUP_CHARS;
  for (const row of rows) {
    const chars = row.reduce<number>((total, cell) => total + String(cell).length + 4, 0);
    if (used + chars > GROUP_CHARS) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(row);
    used += chars;
  }
  return groups;
}

/**
 * Rows as SELECTs for `insert().select()`. D1 allows 100 parameters in a statement and 1,000 statements in an
 * invocation, so small rows travel together as one JSON parameter, and only a large row goes alone.
 */
export function selectRows(rows: readonly Cell[][]): SQL[] {
  // `where true` keeps SQLite from reading a later ON CONFLICT as part of a join.
  return groupRows(rows).map((group) => {
    const [first = []] = group;
    if (group.length === 1)
      return sql`select ${sql.join(
        first.map((cell) => sql`${cell}`),
        sql`, `,
      )} where true`;
    const cells = sql.raw(first.map((_, i) => `value ->> ${i}`).join(', '));
    return sql`select ${cells} from json_each(${JSON.stringify(group)}) where true`;
  });
}
