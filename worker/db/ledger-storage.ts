/** SQLite that answers at once: a Durable Object's own, or a file's. */
export interface LocalSql {
  run(sql: string, ...params: string[]): Record<string, unknown>[];
  /** Keeps all of the writes that `work` makes, or none. */
  transaction(work: () => void): void;
}

/** What a ledger keeps for when it has lost its memory. None of it is the tree's record, which is in D1. */
export class LedgerStorage {
  readonly #sql: LocalSql;
  readonly #tree: string;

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

  delete(key: string): void {
    this.#sql.run('delete from ledger_storage where tree = ? and key = ?', this.#tree, key);
  }

  clear(prefix: string): void {
    this.#sql.run('delete from ledger_storage where tree = ? and key >= ? and key < ?', ...this.#range(prefix));
  }

  transaction(work: () => void): void {
    this.#sql.transaction(work);
  }

  #range(prefix: string): string[] {
    return [this.#tree, prefix, `${prefix}\uffff`];
  }
}
