import { execFileSync } from 'node:child_process';
import { globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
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

/** Unpacks a release's state folder as `dir`/state, and gives the path of its D1 database. */
export function unpackState(name, dir) {
  execFileSync('tar', ['-xzf', join(import.meta.dirname, name, 'state.tar.gz'), '-C', dir]);
  return globSync(join(dir, 'state/v3/d1/*/*.sqlite')).find((path) => !path.includes('metadata'));
}

/** A copy in memory of that database. */
export function releasedDatabase(name) {
  const dir = mkdtempSync(join(tmpdir(), 'petri-test-'));
  const sqlite = new DatabaseSync(':memory:');
  sqlite.prepare('attach ? as released').run(unpackState(name, dir));
  const tables = "select name, sql from released.sqlite_master where type = 'table' and name not like 'sqlite%'";
  for (const { name: table, sql } of sqlite.prepare(tables).all())
    sqlite.exec(`${sql}; insert into main."${table}" select * from released."${table}"`);
  sqlite.exec('detach released');
  rmSync(dir, { recursive: true });
  return sqlite;
}
