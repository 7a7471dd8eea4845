import type { DatabaseSync, SQLInputValue } from 'node:sqlite';
import { drizzle } from 'drizzle-orm/sqlite-proxy';
import type { Database } from '../platform/database.ts';
import type { LocalSql } from './ledger-storage.ts';

export interface Query {
  sql: string;
  params: SQLInputValue[];
  method: 'run' | 'all' | 'values' | 'get';
}

/**
 * Stands around each trip to the database, which is one query or one whole batch. `run` makes the trip, and has
 * committed when it returns.
 */
export type Around = <T>(queries: readonly Query[], run: () => T) => T | Promise<T>;

function inTransaction<T>(sqlite: DatabaseSync, work: () => T): T {
  sqlite.exec('begin immediate');
  try {
    const result = work();
    sqlite.exec('commit');
    return result;
  } catch (error) {
    // After some failures, such as a full disk, SQLite has already rolled back.
    if (sqlite.isTransaction) sqlite.exec('rollback');
    throw error;
  }
}

export const localSql = (sqlite: DatabaseSync): LocalSql => ({
  run: (sql, ...params) => sqlite.prepare(sql).all(...params),
  transaction: (work) => inTransaction(sqlite, work),
  sync: async () => {},
});

/** Drizzle over node:sqlite, with what D1 promises: a batch is atomic, and nothing runs between its statements. */
export function sqliteDatabase(sqlite: DatabaseSync, around: Around = (_queries, run) => run()): Database {
  function execute({ sql, params, method }: Query): { rows: unknown[] } {
    const statement = sqlite.prepare(sql);
    statement.setReturnArrays(true);
    const rows: unknown[] = statement.all(...params);
    // Drizzle wants the one row of a `get` in the place of the list, and nothing at all when there is none.
    return method === 'get' ? Object.assign({ rows }, { rows: rows[0] }) : { rows };
  }

  return drizzle(
    async (sql, params, method) => {
      const query = { sql, params, method };
      return around([query], () => execute(query));
    },
    async (queries) => around(queries, () => inTransaction(sqlite, () => queries.map(execute))),
  );
}
