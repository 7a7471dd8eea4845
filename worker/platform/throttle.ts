import { PetriError } from '../../schema/errors.ts';

const MINUTE_MS = 60_000;

export type Window = [name: string, { start: number; used: number }];

/** Allows each name so many uses in the minute that starts with its first. */
export class Throttle {
  readonly #windows: Map<string, Window[1]>;
  readonly #limit: number;
  readonly #what: string;

  /** `what` completes "60 …", such as "writes a minute for a key". */
  constructor(limit: number, what: string, windows: Window[] = []) {
    this.#limit = limit;
    this.#what = what;
    this.#windows = new Map(windows);
  }

  /** What the constructor needs to go on from here. */
  get windows(): Window[] {
    return [...this.#windows];
  }

  /** The refusal that a name's next use would get. */
  refusal(name: string): PetriError | undefined {
    const now = Date.now();
    // A Map keeps the order of insertion, so the windows that have ended are at its front.
    for (const [other, { start }] of this.#windows) {
      if (now - start < MINUTE_MS) break;
      this.#windows.delete(other);
    }
    const { start = now, used = 0 } = this.#windows.get(name) ?? {};
    if (used < this.#limit) return undefined;
    const seconds = Math.ceil((start + MINUTE_MS - now) / 1000);
    const message = `The limit is ${this.#limit} ${this.#what}. Try again in ${seconds} seconds.`;
    return new PetriError('rate-limited', message, seconds);
  }

  count(name: string, uses = 1): void {
    const window = this.#windows.get(name) ?? { start: Date.now(), used: 0 };
    window.used += uses;
    this.#windows.set(name, window);
  }

  take(name: string): void {
    const refusal = this.refusal(name);
    if (refusal) throw refusal;
    this.count(name);
  }
}
