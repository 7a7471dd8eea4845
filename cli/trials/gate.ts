// Decides when a command's trial may start. One that is cut short is lost whole, with all that its calls cost, so none
// starts unless it is likely to finish.
import { type Cost, capText, costText, fits, tokensOf, totalOf } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';

/** The next trial may be dearer than any so far, and each call needs room for the most that it could cost. */
const ROOM = 1.5;

export class Gate {
  readonly #live: Pick<LiveModel, 'cap' | 'spent'>;
  readonly #atOnce: number;
  readonly #running = new Set<Promise<unknown>>();
  #queue: Promise<unknown> = Promise.resolve();
  #finished = 0;
  #dearest: Cost = totalOf([]);
  #closed: { reason: unknown } | undefined;

  constructor(live: Pick<LiveModel, 'cap' | 'spent'>, atOnce: number) {
    this.#live = live;
    this.#atOnce = atOnce;
  }

  get underWay(): number {
    return this.#running.size;
  }

  /** Starts no more trials, and waits for those under way. The rest reject with `reason`. */
  async close(reason: unknown): Promise<void> {
    this.#closed ??= { reason };
    await Promise.all(this.#running);
  }

  /** Trials start in the order that they came. One that rejects closes the gate. */
  async run<T>(trial: () => Promise<T>, costOf: (done: T) => Cost): Promise<T> {
    const started = this.#queue.then(async () => {
      while (this.#running.size > 0 && !this.#hasRoom()) await Promise.race(this.#running);
      if (!this.#hasRoom()) this.#closed ??= { reason: this.#capReached() };
      if (this.#closed) throw this.#closed.reason;
      const result = trial();
      const ended: Promise<unknown> = result
        .then((done) => this.#learn(costOf(done)))
        .catch((reason: unknown) => (this.#closed ??= { reason }))
        .finally(() => this.#running.delete(ended));
      this.#running.add(ended);
      return { result };
    });
    this.#queue = started.catch(() => {});
    return (await started).result;
  }

  /** The first trial runs alone, and each one that finishes lets one more run at once. */
  #hasRoom(): boolean {
    const { cap, spent } = this.#live;
    const together = this.#running.size + 1;
    if (together > Math.min(this.#atOnce, this.#finished + 1)) return false;
    return this.#finished === 0 || fits(totalOf([spent, totalOf([this.#dearest], together * ROOM)]), cap);
  }

  #learn(cost: Cost): void {
    const usd = Math.max(cost.usd ?? 0, this.#dearest.usd ?? 0);
    this.#dearest = { ...(tokensOf(cost) > tokensOf(this.#dearest) ? cost : this.#dearest), usd };
    this.#finished++;
  }

  #capReached(): PetriError {
    const { cap, spent } = this.#live;
    const isTokens = !fits(totalOf([spent, totalOf([this.#dearest], ROOM)]), { tokens: cap.tokens });
    return new PetriError(
      'cap-reached',
      `Stopped near the cap of ${capText(cap)}: ${costText(spent)} are spent, and a trial has taken as much as ${costText(this.#dearest)}. Every trial so far is kept. Run this again to go on, with a higher ${isTokens ? '--max-tokens or a --max-usd' : '--max-usd'} if need be.`,
    );
  }
}
