// Fair queueing: the keys that have checks waiting get equal shares of the consumers' time.

import type { LedgerStorage } from '../../db/ledger-storage.ts';
import { Stored } from './stored.ts';

interface Shares {
  /** The time that a key would have had, if it had always been waiting. A key that arrives starts from here. */
  clock: number;
  used: Record<string, number>;
  /** The time that a whole check has lately taken. */
  checkMs: number;
}

export class Turns {
  readonly #shares: Stored<Shares>;

  constructor(storage: LedgerStorage) {
    this.#shares = new Stored<Shares>(storage, 'checks/turns', { clock: 0, used: {}, checkMs: 5000 });
  }

  /** The key with the least goes next. */
  usedBy(key: string): number {
    const { clock, used } = this.#shares.value;
    return used[key] ?? clock;
  }

  /** `waiting` holds every key that has a check to come. Any other is forgotten, so it saves up no turns while away. */
  charge(key: string, ms: number, waiting: ReadonlySet<string>): void {
    const used = Object.fromEntries([...waiting].map((other) => [other, this.usedBy(other)]));
    used[key] = this.usedBy(key) + ms;
    this.#shares.update({ used, clock: this.#shares.value.clock + ms / Object.keys(used).length });
  }

  get checkMs(): number {
    return this.#shares.value.checkMs;
  }

  noteCheck(ms: number): void {
    this.#shares.update({ checkMs: (3 * this.checkMs + ms) / 4 });
  }
}
