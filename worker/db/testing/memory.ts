import { readdirSync, readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { migrate } from '../migrate.ts';
import { sqliteDatabase } from '../sqlite.ts';

const FOLDER = new URL('../../../schema/migrations/', import.meta.url);

/** A migrated database in memory. `around` sees each trip after the migrations, and can fail it before or after `run`. */
export async function memoryDatabase(around) {
  const sqlite = new DatabaseSync(':memory:');
  const names = readdirSync(FOLDER).filter((name) => name.endsWith('.sql'));
  await migrate(
    sqliteDatabase(sqlite),
    names.sort().map((name) => ({ name, text: readFileSync(new URL(name, FOLDER), 'utf8') })),
  );
  return { db: sqliteDatabase(sqlite, around), sqlite };
}
