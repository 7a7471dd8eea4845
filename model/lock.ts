import { createRequire } from 'node:module';

/** Loads node:sqlite without the warning that older Nodes print for it. */
export function loadSqlite(): typeof import('node:sqlite') {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return createRequire(import.meta.url)('node:sqlite');
  } finally {
    process.emitWarning = emitWarning;
  }
}

const SQLITE_BUSY = 5;

/** A database that is garbage-collected closes, which would free the lock of a holder who never means to release it. */
const held = new Set<unknown>();

/**
 * Takes a lock that the system releases when this process ends, however it ends. Node has no flock, and SQLite's
 * lock is one on every platform. Gives the way to release it, or nothing when another process holds it.
 */
export function tryLock(path: string): (() => void) | undefined {
  const database = new (loadSqlite().DatabaseSync)(path);
  try {
    database.exec('pragma journal_mode = off; begin exclusive');
    held.add(database);
    return () => {
      if (held.delete(database)) database.close();
    };
  } catch (error) {
    database.close();
    if (error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
