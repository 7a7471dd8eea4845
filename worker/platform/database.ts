import type { BatchItem } from 'drizzle-orm/batch';
import type { BaseSQLiteDatabase } from 'drizzle-orm/sqlite-core';

export type Statement = BatchItem<'sqlite'>;

/** Drizzle over D1 or SQLite. D1 has no transactions, but a batch is atomic. */
export type Database = BaseSQLiteDatabase<'async', unknown> & {
  batch(statements: [Statement, ...Statement[]]): Promise<unknown>;
};
