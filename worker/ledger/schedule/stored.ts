import type { LedgerStorage } from '../../db/ledger-storage.ts';

/** A small value in a ledger's storage. It is read when first used, and written only when it changes. */
export class Stored<T> {
  readonly #storage: LedgerStorage;
  readonly #key: string;
  readonly #initial: T;
  #value: T | undefined;

  constructor(storage: LedgerStorage, key: string, initial: T) {
    this.#storage = storage;
    this.#key = key;
    this.#initial = initial;
  }

  get value(): T {
    const value: T = this.#value ?? JSON.parse(this.#storage.get(this.#key) ?? JSON.stringify(this.#initial));
    this.#value = value;
    return value;
  }

  update(change: Partial<T>): void {
    const value = { ...this.value, ...change };
    const json = JSON.stringify(value);
    if (json !== JSON.stringify(this.value)) this.#storage.put(this.#key, json);
    this.#value = value;
  }
}
