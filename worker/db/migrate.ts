import { sql } from 'drizzle-orm';
import { PetriError } from '../../schema/errors.ts';
import type { Database } from '../platform/database.ts';
import { causeOf } from '../platform/log.ts';
import { commit } from './database.ts';

export interface Migration {
  name: string;
  text: string;
}

export async function appliedNames(db: Database): Promise<string[]> {
  return (await db.values<[string]>(sql`select name from d1_migrations`)).map(([name]) => name);
}

/** Every cold start comes here, so a database that is up to date is only read. A full one then still serves reads. */
async function openHistory(db: Database): Promise<string[]> {
  try {
    return await appliedNames(db);
  } catch (error) {
    if (!causeOf(error).includes('no such table')) throw error;
  }
  await db.run(
    sql`create table if not exists d1_migrations (id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)`,
  );
  return appliedNames(db);
}

/** Applies what is due. It keeps wrangler's own table, so either of them can migrate a database. */
export async function migrate(db: Database, migrations: readonly Migration[]): Promise<void> {
  const applied = await openHistory(db);
  const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
  if (unknown)
    throw new PetriError('environment', `A newer Petri wrote this database (migration ${unknown}). Upgrade Petri.`);

  for (const { name, text } of migrations.filter((migration) => !applied.includes(migration.name))) {
    const statements = [
      `insert into d1_migrations (name) values ('${name}')`,
      ...text.split('--> statement-breakpoint'),
    ];
    try {
      await commit(
        db,
        statements.map((statement) => db.run(sql.raw(statement))),
      );
    } catch (error) {
      // The name is unique, so of two isolates that race, one applies the batch and the other lands here.
      if (!(await appliedNames(db)).includes(name)) throw error;
    }
  }
}
