import { DatabaseSync } from 'node:sqlite';
import { migrate } from '../migrate.ts';
import { sqliteDatabase } from '../sqlite.ts';
import { readMigrations } from './migrations.ts';

/** A migrated database in memory. `around` sees each trip after the migrations, and can fail it before or after `run`. */
export async function memoryDatabase(around, sqlite = new DatabaseSync(':memory:')) {
  await migrate(sqliteDatabase(sqlite), readMigrations());
  return { db: sqliteDatabase(sqlite, around), sqlite };
}

/** A bucket over a map. `around` sees each call, as `bucket get`, `bucket put` or `bucket has`. */
export function memoryBucket(files = new Map(), around = (_point, run) => run()) {
  return {
    get: async (key) => around('bucket get', () => files.get(key), key),
    put: async (key, bytes) => around('bucket put', () => void files.set(key, bytes), key),
    has: async (key) => around('bucket has', () => files.has(key), key),
  };
}
