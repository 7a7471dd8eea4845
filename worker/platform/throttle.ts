import { PetriError } from '../../schema/errors.ts';

const MINUTE_MS = 60_000;

/** Allows each name so many uses in the minute that starts with its first. */
export class Throttle {
  readonly #windows = new Map<string, { start: number; used: number }>();
  readonly #limit: number;
  readonly #what: string;

  /** `what` completes "60 …", such as "writes a minute for a key". */
  constructor(limit: number, what: string) {
    this.#limit = limit;
    this.#what = what;
  }

  take(name: string, now = Date.now()): void {
    // A Map keeps the order of insertion, so the windows that have ended are at its front.
    for (const [other, { start }] of this.#windows) {
      if (now - start < MINUTE_MS) break;
      this.#windows.delete(other);
    }
    const window = this.#windows.get(name) ?? { start: now, used: 0 };
    this.#windows.set(name, window);
    if (window.used >= this.#limit) {
      const seconds = Math.ceil((window.start + MINUTE_MS - now) / 1000);
      throw new PetriError(
        'rate-limited',
        `The limit is ${this.#limit} ${this.#what}. Try again in ${seconds} seconds.`,
      );
    }
    window.used++;
  }
}
