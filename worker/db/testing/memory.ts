import { DatabaseSync } from 'node:sqlite';
import { migrate } from '../migrate.ts';
import { sqliteDatabase } from '../sqlite.ts';
import { readMigrations } from './migrations.ts';

/** A migrated database in memory. `around` sees each trip after the migrations, and can fail it before or after `run`. */
export async function memoryDatabase(around) {
  const sqlite = new DatabaseSync(':memory:');
  await migrate(sqliteDatabase(sqlite), readMigrations());
  return { db: sqliteDatabase(sqlite, around), sqlite };
}
