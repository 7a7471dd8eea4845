/** Requests that are waiting for a ledger to change. */
export class Watchers {
  readonly #waiting = new Set<(changed: boolean) => void>();

  /** Gives true at the next change, or false at the deadline. */
  next(deadline: number): Promise<boolean> {
    return new Promise((resolve) => {
      const wake = (changed: boolean): void => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve(changed);
      };
      const timer = setTimeout(() => wake(false), deadline - Date.now());
      this.#waiting.add(wake);
    });
  }

  notify(): void {
    for (const wake of this.#waiting) wake(true);
  }
}
