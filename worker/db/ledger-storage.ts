import { groupRows } from './database.ts';

/** SQLite that answers at once: a Durable Object's own, or a file's. */
export interface LocalSql {
  run(sql: string, ...params: string[]): Record<string, unknown>[];
  /** Keeps all of the writes that `work` makes, or none. */
  transaction(work: () => void): void;
  /** Resolves once what was written has left memory. A Durable Object holds it all until its next pause. */
  sync(): Promise<void>;
}

export type Row = [name: string, value: unknown];

const PUT_ALL = 'insert or replace into ledger_storage select ?, value ->> 0, value ->> 1 from json_each(?)';

const PART_CHARS = 400_000;
const TRANSACTION_CHARS = 1_000_000;

/** It counts code points, since half of a surrogate pair cannot be stored. */
const PARTS = new RegExp(`.{1,${PART_CHARS}}`, 'gsu');

/** No JSON starts so. The count of parts follows it. */
const IN_PARTS = '#';

function rowsOf(name: string, text: string): string[][] {
  if (text.length <= PART_CHARS) return [[name, text]];
  const parts = text.match(PARTS) ?? [];
  return [[name, IN_PARTS + parts.length], ...parts.map((part, i) => [`${name}/${i}`, part])];
}

/** What a ledger keeps for when it has lost its memory. None of it is the tree's record, which is in D1. */
export class LedgerStorage {
  readonly #sql: LocalSql;
  readonly #tree: string;
  #depth = 0;

  constructor(sql: LocalSql, tree: string) {
    this.#sql = sql;
    this.#tree = tree;
    sql.run(
      'create table if not exists ledger_storage (tree text, key text, value text, primary key (tree, key)) without rowid',
    );
  }

  get(key: string): string | undefined {
    const [row] = this.#sql.run('select value from ledger_storage where tree = ? and key = ?', this.#tree, key);
    return row && String(row.value);
  }

  /** The keys that start with `prefix`, in order, each with its value. */
  list(prefix: string): [key: string, value: string][] {
    const sql = 'select key, value from ledger_storage where tree = ? and key >= ? and key < ? order by key';
    return this.#sql.run(sql, ...this.#range(prefix)).map(({ key, value }) => [String(key), String(value)]);
  }

  /** A value may be 2 MB on Cloudflare. */
  put(key: string, value: string): void {
    this.#sql.run('insert or replace into ledger_storage values (?, ?, ?)', this.#tree, key, value);
  }

  #putRows(rows: string[][]): void {
    this.transaction(() => {
      for (const group of groupRows(rows)) {
        const [[key = '', value = ''] = []] = group;
        if (group.length === 1) this.put(key, value);
        else this.#sql.run(PUT_ALL, this.#tree, JSON.stringify(group));
      }
    });
  }

  /**
   * As `putJson`, for more values than memory may hold at once. The `seal` says that the others are whole. It
   * comes last, and if they take more than one transaction it is absent until then.
   */
  async putInParts(values: Iterable<Row>, seal: Row): Promise<void> {
    let part: string[][] = [];
    let chars = 0;
    for (const [name, value] of values) {
      const text = JSON.stringify(value);
      part.push(...rowsOf(name, text));
      chars += name.length + text.length;
      if (chars < TRANSACTION_CHARS) continue;
      this.delete(seal[0]);
      this.#putRows(part);
      [part, chars] = [[], 0];
      await this.#sql.sync();
    }
    this.#putRows([...part, ...rowsOf(seal[0], JSON.stringify(seal[1]))]);
  }

  /** Stores a value of any size as JSON. A long one goes in parts under `name/`, so only `getJson` reads it. */
  putJson(name: string, value: unknown): void {
    this.#putRows(rowsOf(name, JSON.stringify(value)));
  }

  /** The ledger wrote it, so it is read back on trust. */
  getJson<Value>(name: string): Value | undefined {
    const text = this.get(name);
    if (!text?.startsWith(IN_PARTS)) return text && JSON.parse(text);
    const parts = Array.from({ length: Number(text.slice(IN_PARTS.length)) }, (_, i) => this.get(`${name}/${i}`));
    return JSON.parse(parts.join(''));
  }

  delete(key: string): void {
    this.#sql.run('delete from ledger_storage where tree = ? and key = ?', this.#tree, key);
  }

  clear(prefix: string): void {
    this.#sql.run('delete from ledger_storage where tree = ? and key >= ? and key < ?', ...this.#range(prefix));
  }

  /** One inside another is part of the outer one. */
  transaction(work: () => void): void {
    const isInner = this.#depth++ > 0;
    try {
      if (isInner) work();
      else this.#sql.transaction(work);
    } finally {
      this.#depth--;
    }
  }

  #range(prefix: string): string[] {
    return [this.#tree, prefix, `${prefix}\uffff`];
  }
}
