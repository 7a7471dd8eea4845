import { globSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

/** The tables of the D1 database in a scratch CLI's state folder, which no server may have open. */
export function tablesIn({ dir }) {
  return globSync(join(dir, 'state/v3/d1/*/*.sqlite')).flatMap((path) => {
    const database = new DatabaseSync(path);
    const rows = database.prepare("select name from sqlite_master where type = 'table'").all();
    database.close();
    return rows.map(({ name }) => name);
  });
}
