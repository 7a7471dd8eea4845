import type { LedgerStorage } from '../db/ledger-storage.ts';
import type { Quotas } from '../platform/config.ts';
import { logError } from '../platform/log.ts';
import { Throttle, type Window } from '../platform/throttle.ts';

type Kind = 'address' | 'key';

const SAVED = 'write-rates';

/** A tree's writes a minute, by address and by key. A ledger loses its memory sooner than that, so they are stored. */
export class WriteRates {
  readonly #storage: LedgerStorage;
  readonly #throttles: Record<Kind, Throttle>;
  #underWay = 0;
  #unsaved = false;

  constructor(storage: LedgerStorage, quotas: Quotas) {
    const saved = storage.getJson<Record<Kind, Window[]>>(SAVED);
    this.#storage = storage;
    this.#throttles = {
      address: new Throttle(quotas.writesPerAddress, 'writes a minute for an address', saved?.address),
      key: new Throttle(quotas.writesPerKey, 'writes a minute for a key', saved?.key),
    };
  }

  take(kind: Kind, name: string): void {
    this.#throttles[kind].take(name);
    this.#unsaved = true;
    this.#save();
  }

  /** Only an idle ledger is evicted, so writes that overlap are saved together, when the last of them ends. */
  async during<T>(write: () => Promise<T>): Promise<T> {
    this.#underWay++;
    try {
      return await write();
    } finally {
      this.#underWay--;
      this.#save();
    }
  }

  #save(): void {
    if (this.#underWay > 0 || !this.#unsaved) return;
    this.#unsaved = false;
    try {
      this.#storage.putJson(SAVED, { address: this.#throttles.address.windows, key: this.#throttles.key.windows });
    } catch (error) {
      // The write itself may be committed, and its receipt matters more than its count.
      logError('rates-not-saved', error);
    }
  }
}
