// A trial's time limit. It stands still while the proxy keeps a call waiting, so that a tight cap or a provider's rate
// limit is never an agent's timeout.

/** No timer takes a longer delay. */
const LONGEST_MS = 2 ** 31 - 1;

export class Clock {
  readonly #onTime: () => void;
  #leftMs: number;
  #since = 0;
  #holds = 1;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(seconds: number, onTime: () => void) {
    this.#leftMs = seconds * 1000;
    this.#onTime = onTime;
    this.resume();
  }

  /** Stops it until `resume` has been called as often. */
  hold(): void {
    if (this.#holds++ > 0) return;
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#since;
  }

  resume(): void {
    if (--this.#holds > 0) return;
    this.#since = performance.now();
    this.#timer = setTimeout(this.#onTime, Math.max(0, Math.min(this.#leftMs, LONGEST_MS)));
  }

  /** Gives back time that a provider's failed try took. */
  refund(ms: number): void {
    this.hold();
    this.#leftMs += ms;
    this.resume();
  }
}
