// What an audit must remember of each entry and each object, kept on disk so that its memory does not grow with them.
// Each is a temporary SQLite database, whose file has no name and goes when it is collected or the process ends.
import type { DatabaseSync } from 'node:sqlite';
import { loadSqlite } from '../../model/lock.ts';
import type { Log } from '../../tree/audit/audit.ts';

function scratchTable(columns: string): DatabaseSync {
  const database = new (loadSqlite().DatabaseSync)('');
  database.exec(`pragma journal_mode = off; create table scratch (${columns}); begin`);
  return database;
}

const PAGE = 500;

/** A log's lines, in order. They are stored as bytes, since SQLite's text may end at a zero. */
export class DiskLog implements Log {
  length = 0;
  readonly #database = scratchTable('line blob');
  readonly #insert = this.#database.prepare('insert into scratch values (?)');
  readonly #between = this.#database.prepare('select line from scratch where rowid > ? and rowid <= ? order by rowid');

  push(line: string): void {
    this.#insert.run(Buffer.from(line));
    this.length++;
  }

  /** Neither place may be negative. */
  slice(start: number, end: number): string[] {
    return this.#between
      .all(start, end)
      .map(({ line }) => (line instanceof Uint8Array ? Buffer.from(line).toString() : ''));
  }

  *[Symbol.iterator](): Generator<string> {
    for (let start = 0; start < this.length; start += PAGE) yield* this.slice(start, start + PAGE);
  }
}

export interface Place {
  offset: number;
  length: number;
}

/** Object ids in the order that they were added, each perhaps with its place in a file. */
export class DiskIds {
  readonly #database = scratchTable('id text unique, offset integer, length integer');
  readonly #insert = this.#database.prepare(
    'insert into scratch values (?, ?, ?) on conflict do update set offset = excluded.offset, length = excluded.length',
  );
  readonly #find = this.#database.prepare('select offset, length from scratch where id = ?');

  add(id: string, { offset, length }: Place = { offset: 0, length: 0 }): void {
    this.#insert.run(id, offset, length);
  }

  placeOf(id: string): Place | undefined {
    const row = this.#find.get(id);
    return row && { offset: Number(row.offset), length: Number(row.length) };
  }

  has(id: string): boolean {
    return this.placeOf(id) !== undefined;
  }

  *[Symbol.iterator](): Generator<string> {
    const page = this.#database.prepare('select id from scratch where rowid > ? order by rowid limit ?');
    for (let start = 0, rows = page.all(0, PAGE); rows.length > 0; rows = page.all(start, PAGE)) {
      for (const { id } of rows) yield String(id);
      start += rows.length;
    }
  }
}
