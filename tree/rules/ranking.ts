/** Items kept in order. An item must be taken out before anything that its place depends on changes. */
export class Ranking<T> {
  /** The first is kept last, since that is where a growing tree mostly adds. */
  #items: T[] = [];
  readonly #compare: (a: T, b: T) => number;

  /** `compare` is positive when `a` ranks before `b`, and zero only for an item and itself. */
  constructor(compare: (a: T, b: T) => number) {
    this.#compare = compare;
  }

  get length(): number {
    return this.#items.length;
  }

  /** Rank 0 is the first. */
  at(rank: number): T | undefined {
    return this.#items[this.#items.length - 1 - rank];
  }

  slice(start: number, end: number): T[] {
    return this.#items.slice(Math.max(0, this.length - end), Math.max(0, this.length - start)).reverse();
  }

  /** Takes on what `slice` gave of another ranking, and compares nothing. */
  fill(items: readonly T[]): void {
    this.#items = items.toReversed();
  }

  /** Puts an item in, or takes it out. */
  set(item: T, present: boolean): void {
    let low = 0;
    let high = this.#items.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#compare(this.#items[middle] ?? item, item) < 0) low = middle + 1;
      else high = middle;
    }
    if (present === (this.#items[low] === item)) return;
    if (present) this.#items.splice(low, 0, item);
    else this.#items.splice(low, 1);
  }
}
