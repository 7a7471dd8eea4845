import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { messageOf, PetriError } from '../../../schema/errors.ts';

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
