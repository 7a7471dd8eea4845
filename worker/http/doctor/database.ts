import { sql } from 'drizzle-orm';
import { z } from 'zod';
import { type Finding, fail, ok, warn } from '../../../schema/doctor.ts';
import * as tables from '../../../schema/tables.ts';
import { treesWithGaps } from '../../db/entries.ts';
import { appliedNames } from '../../db/migrate.ts';
import { writeNote } from '../../db/notes.ts';
import type { Database } from '../../platform/database.ts';
import { attempt } from './attempt.ts';

const D1_BYTES = 10e9;

/** D1 allows no `pragma page_count`, and gives its size with each result. */
const D1Result = z.object({ meta: z.object({ size_after: z.number() }) });

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

async function checkSize(db: Database): Promise<Finding> {
  const check = 'database-size';
  const bytes = D1Result.safeParse(await db.run(sql`select 1`)).data?.meta.size_after;
  if (bytes === undefined) {
    const [row] = await db.values<[number]>(
      sql`select page_count * page_size from pragma_page_count, pragma_page_size`,
    );
    return ok(check, `${megabytes(row?.[0] ?? 0)}. Only its disk limits it.`);
  }
  const detail = `${megabytes(bytes)} of D1's 10 GB.`;
  if (bytes < 0.8 * D1_BYTES) return ok(check, detail);
  const remedy = 'A full database takes no writes. Lower PETRI_MB_PER_DAY, and put new trees on another deployment.';
  return (bytes < 0.98 * D1_BYTES ? warn : fail)(check, detail, remedy);
}

/** The server applies its migrations as it starts, so what can be wrong is a table that was changed by hand. */
async function checkMigrations(db: Database): Promise<Finding> {
  for (const table of Object.values(tables)) await db.select().from(table).limit(0);
  return ok('migrations', `Every table is as this release needs it, after ${(await appliedNames(db)).join(', ')}.`);
}

const RESTORE = 'Restore an export of each tree to a new database.';

async function checkEntries(db: Database): Promise<Finding> {
  const broken = await treesWithGaps(db);
  if (broken.length === 0) return ok('entries', 'No log has a gap.');
  return fail('entries', `An entry is lost from ${broken.join(', ')}.`, RESTORE);
}

async function checkWrite(db: Database): Promise<Finding> {
  await writeNote(db, 'doctor/last-run', String(Date.now()));
  return ok('database', 'It takes a write.');
}

export async function checkDatabase(db: Database): Promise<Finding[]> {
  const lookAtIt = 'See that the database is neither full nor read-only.';
  return [
    await attempt('database', lookAtIt, () => checkWrite(db)),
    await attempt('migrations', 'Export each tree, and restore it to a new database.', () => checkMigrations(db)),
    await attempt('entries', RESTORE, () => checkEntries(db)),
    await attempt('database-size', lookAtIt, () => checkSize(db)),
  ];
}
