import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { messageOf, PetriError } from '../../../schema/errors.ts';
import { logError } from '../../platform/log.ts';

/** SQLite keeps the room of deleted rows, which is most of the file once a release's objects have moved out of it. */
function compact(sqlite: DatabaseSync): void {
  const query = 'select 1 from pragma_freelist_count, pragma_page_count where freelist_count > page_count / 3';
  try {
    if (sqlite.prepare(query).get()) sqlite.exec('vacuum');
  } catch (error) {
    logError('compact-failed', error);
  }
}

/**
 * Opens a state folder's database for this process alone. The system drops SQLite's lock when the process ends,
 * however it ends, and a commit is on the disk before it is acknowledged.
 */
export function openDatabase(folder: string): DatabaseSync {
  try {
    // Without PETRI_HOST_KEY, the database holds the host's secret key.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const ignored = join(folder, '.gitignore');
    if (!existsSync(ignored)) writeFileSync(ignored, '/petri.sqlite*\n');
    const sqlite = new DatabaseSync(join(folder, 'petri.sqlite'));
    sqlite.exec(`pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = full;
      pragma fullfsync = on; pragma temp_store = memory; begin exclusive; commit`);
    compact(sqlite);
    return sqlite;
  } catch (error) {
    const cause = messageOf(error);
    throw new PetriError(
      'environment',
      cause.includes('database is locked')
        ? `Another server has ${folder} open. Stop it, or choose another folder with --state.`
        : `Could not open the database in ${folder}: ${cause}. Choose another folder with --state.`,
    );
  }
}
