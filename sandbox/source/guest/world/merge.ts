export type Compare = (a: unknown, b: unknown) => number;

/** How many wins in a row make a merge start to gallop. */
const GALLOP_AFTER = 7;

/**
 * The first index in `start..end` whose element does not go before the key, found by doubling steps from `hint` and
 * then bisecting.
 */
function gallop(goesBefore: (index: number) => boolean, start: number, end: number, hint: number): number {
  let near = 0;
  let far = 1;
  let low: number;
  let high: number;
  if (goesBefore(hint)) {
    for (; far < end - hint && goesBefore(hint + far); far = far * 2 + 1) near = far;
    low = hint + near + 1;
    high = Math.min(hint + far, end);
  } else {
    for (; far <= hint - start && !goesBefore(hint - far); far = far * 2 + 1) near = far;
    low = Math.max(hint - far + 1, start);
    high = hint - near;
  }
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (goesBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return high;
}

/** Merges neighbouring runs as TimSort does, making the same comparisons in the same order. */
export class Merger {
  readonly #items: unknown[];
  readonly #compare: Compare;
  #patience = GALLOP_AFTER;

  constructor(items: unknown[], compare: Compare) {
    this.#items = items;
    this.#compare = compare;
  }

  merge(start: number, middle: number, end: number): void {
    const items = this.#items;
    const from = this.#after(items[middle], items, start, middle, start);
    if (from === middle) return;
    const to = this.#before(items[middle - 1], items, middle, end, end - 1);
    if (to === middle) return;
    if (middle - from <= to - middle) this.#upward(from, middle, to);
    else this.#downward(from, middle, to);
  }

  /** Where the key goes if it goes before its equals. */
  #before(key: unknown, run: unknown[], start: number, end: number, hint: number): number {
    const compare = this.#compare;
    return gallop((i) => compare(run[i], key) < 0, start, end, hint);
  }

  /** Where the key goes if it goes after its equals. */
  #after(key: unknown, run: unknown[], start: number, end: number, hint: number): number {
    const compare = this.#compare;
    return gallop((i) => !(compare(key, run[i]) < 0), start, end, hint);
  }

  #upward(start: number, middle: number, end: number): void {
    const items = this.#items;
    const compare = this.#compare;
    const left = items.slice(start, middle);
    // The left run's last element is known to go last of all.
    const last = left.length - 1;
    let l = 0;
    let r = middle;
    let out = start;
    items[out++] = items[r++];
    merging: while (r < end && l < last) {
      const patience = this.#patience;
      for (let streak = 0; streak < patience && streak > -patience; ) {
        if (compare(items[r], left[l]) < 0) {
          items[out++] = items[r++];
          if (r === end) break merging;
          streak = streak > 0 ? streak + 1 : 1;
        } else {
          items[out++] = left[l++];
          if (l === last) break merging;
          streak = streak < 0 ? streak - 1 : -1;
        }
      }
      this.#patience++;
      for (let won = GALLOP_AFTER; won >= GALLOP_AFTER; ) {
        this.#patience = Math.max(1, this.#patience - 1);
        const leftStop = this.#after(items[r], left, l, left.length, l);
        won = leftStop - l;
        while (l < leftStop) items[out++] = left[l++];
        if (l >= last) break merging;
        items[out++] = items[r++];
        if (r === end) break merging;
        const rightStop = this.#before(left[l], items, r, end, r);
        won = Math.max(won, rightStop - r);
        while (r < rightStop) items[out++] = items[r++];
        if (r === end) break merging;
        items[out++] = left[l++];
        if (l === last) break merging;
      }
      this.#patience++;
    }
    while (r < end) items[out++] = items[r++];
    while (l <= last) items[out++] = left[l++];
  }

  #downward(start: number, middle: number, end: number): void {
    const items = this.#items;
    const compare = this.#compare;
    // The right run's first element is known to go first of all.
    const right = items.slice(middle, end);
    let l = middle - 1;
    let r = right.length - 1;
    let out = end - 1;
    items[out--] = items[l--];
    merging: while (l >= start && r > 0) {
      const patience = this.#patience;
      for (let streak = 0; streak < patience && streak > -patience; ) {
        if (compare(right[r], items[l]) < 0) {
          items[out--] = items[l--];
          if (l < start) break merging;
          streak = streak > 0 ? streak + 1 : 1;
        } else {
          items[out--] = right[r--];
          if (r === 0) break merging;
          streak = streak < 0 ? streak - 1 : -1;
        }
      }
      this.#patience++;
      for (let won = GALLOP_AFTER; won >= GALLOP_AFTER; ) {
        this.#patience = Math.max(1, this.#patience - 1);
        const leftStop = this.#after(right[r], items, start, l + 1, l);
        won = l + 1 - leftStop;
        while (l >= leftStop) items[out--] = items[l--];
        if (l < start) break merging;
        items[out--] = right[r--];
        if (r === 0) break merging;
        const rightStop = this.#before(items[l], right, 0, r + 1, r);
        won = Math.max(won, r + 1 - rightStop);
        while (r >= rightStop) items[out--] = right[r--];
        if (r <= 0) break merging;
        items[out--] = items[l--];
        if (l < start) break merging;
      }
      this.#patience++;
    }
    while (l >= start) items[out--] = items[l--];
    while (r >= 0) items[out--] = right[r--];
  }
}
