import { closeSync, openSync, readSync } from 'node:fs';
import { loadSqlite } from '../../model/lock.ts';

/** Where a SQLite file's header counts its pages, and those of them that are free. */
const [PAGES, FREE_PAGES] = [28, 36];

function isMostlyFree(path: string): boolean {
  const header = Buffer.alloc(100);
  const file = openSync(path, 'r');
  readSync(file, header);
  closeSync(file);
  return header.readUInt32BE(FREE_PAGES) > Math.max(16, header.readUInt32BE(PAGES) / 3);
}

/**
 * Gives the disk back the room that a release's objects took in a database before they moved to the bucket. Neither
 * workerd nor Deno may do so itself. Call it before a server opens the file. A kill leaves the file as it was.
 */
export function compactDatabase(path: string): void {
  try {
    if (!isMostlyFree(path)) return;
    const database = new (loadSqlite().DatabaseSync)(path);
    try {
      database.exec('vacuum');
    } finally {
      database.close();
    }
  } catch {
    // The file is absent, locked or on a full disk. Its server reports any of those that matters.
  }
}
