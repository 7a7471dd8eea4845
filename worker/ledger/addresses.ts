import type { LedgerStorage } from '../db/ledger-storage.ts';
import { dayOf } from './usage.ts';

const PREFIX = 'address/';

/**
 * Keys cost nothing to make, so those from one address share an allowance. A key stays with the first address that it
 * wrote from that day, or moving would leave what it has spent behind. The next day's first write forgets them all.
 */
export class Addresses {
  readonly #storage: LedgerStorage;
  readonly #addressOf = new Map<string, string>();
  readonly #keysAt = new Map<string, string[]>();
  #day: number | undefined;

  constructor(storage: LedgerStorage) {
    this.#storage = storage;
  }

  /** The other keys that share this key's allowance. */
  neighbours(key: string, address: string): string[] {
    this.#open();
    return (this.#keysAt.get(this.#addressOf.get(key) ?? address) ?? []).filter((other) => other !== key);
  }

  note(key: string, address: string): void {
    this.#open();
    if (this.#addressOf.has(key)) return;
    this.#storage.put(PREFIX + key, address);
    this.#add(key, address);
  }

  #add(key: string, address: string): void {
    const keys = this.#keysAt.get(address) ?? [];
    keys.push(key);
    this.#keysAt.set(address, keys);
    this.#addressOf.set(key, address);
  }

  #open(): void {
    const day = dayOf(Date.now());
    if (day === this.#day) return;
    if (this.#storage.get('address-day') !== String(day)) {
      this.#storage.clear(PREFIX);
      this.#storage.put('address-day', String(day));
    }
    this.#addressOf.clear();
    this.#keysAt.clear();
    for (const [name, address] of this.#storage.list(PREFIX)) this.#add(name.slice(PREFIX.length), address);
    this.#day = day;
  }
}
