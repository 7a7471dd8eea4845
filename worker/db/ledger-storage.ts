/** SQLite that answers at once: a Durable Object's own, or a file's. */
export interface LocalSql {
  run(sql: string, ...params: string[]): Record<string, unknown>[];
  /** Keeps all of the writes that `work` makes, or none. */
  transaction(work: () => void): void;
}

const ROWS_AT_ONCE = 1000;

const PART_CHARS = 400_000;

/** It counts code points, since half of a surrogate pair cannot be stored. */
const PARTS = new RegExp(`.{1,${PART_CHARS}}`, 'gsu');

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

  /** For many short values. */
  putAll(rows: readonly [key: string, value: string][]): void {
    const sql = 'insert or replace into ledger_storage select ?, value ->> 0, value ->> 1 from json_each(?)';
    for (let i = 0; i < rows.length; i += ROWS_AT_ONCE)
      this.#sql.run(sql, this.#tree, JSON.stringify(rows.slice(i, i + ROWS_AT_ONCE)));
  }

  /** Stores a value of any size, in parts under `name/`. Only `getJson` reads it. */
  putJson(name: string, value: unknown): void {
    const text = JSON.stringify(value);
    const parts = text.length <= PART_CHARS ? [text] : (text.match(PARTS) ?? []);
    this.transaction(() => {
      this.clear(`${name}/`);
      for (const [i, part] of parts.entries()) this.put(`${name}/${String(i).padStart(4, '0')}`, part);
    });
  }

  /** The ledger wrote it, so it is read back on trust. */
  getJson<Value>(name: string): Value | undefined {
    const parts = this.list(`${name}/`).map(([, part]) => part);
    return parts.length > 0 ? JSON.parse(parts.join('')) : undefined;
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
