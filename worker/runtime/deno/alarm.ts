/** Rings once, at the earliest time that it has been set for, as a Durable Object's alarm does. */
export class Alarm {
  readonly #ring: () => Promise<void>;
  #at = Number.POSITIVE_INFINITY;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #ringing = Promise.resolve();

  /** `ring` must not reject. It is never called while an earlier call is still running. */
  constructor(ring: () => Promise<void>) {
    this.#ring = ring;
  }

  set(time: number): void {
    if (time >= this.#at) return;
    this.#at = time;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => {
        this.#at = Number.POSITIVE_INFINITY;
        this.#ringing = this.#ringing.then(this.#ring);
      },
      Math.max(0, time - Date.now()),
    );
  }
}
