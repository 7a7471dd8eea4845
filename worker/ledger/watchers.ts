/** Requests that are waiting for a ledger to change. */
export class Watchers {
  readonly #waiting = new Set<() => void>();

  /** Resolves at the next change, or at the deadline. */
  next(deadline: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, deadline - Date.now());
      this.#waiting.add(wake);
    });
  }

  notify(): void {
    for (const wake of this.#waiting) wake();
  }
}
