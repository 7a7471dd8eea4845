// With a comparator such as `(a, b) => a > b`, the result depends on the algorithm. Real programs do that, and were
// judged under Node, so these sorts make the comparisons that Node's do.
import { type Compare, Merger } from './merge.ts';

const nativeSort = Array.prototype.sort;
const typedArrays: Uint8Array = Object.getPrototypeOf(Uint8Array.prototype);
const nativeTypedSort = typedArrays.sort;

/** Where the run that begins at `start` ends. A falling run is turned around. */
function findRun(items: unknown[], start: number, compare: Compare): number {
  let end = start + 1;
  if (end === items.length) return end;
  const falling = compare(items[end], items[start]) < 0;
  for (end++; end < items.length && compare(items[end], items[end - 1]) < 0 === falling; ) end++;
  for (let i = start, j = end - 1; falling && i < j; i++, j--) {
    const first = items[i];
    items[i] = items[j];
    items[j] = first;
  }
  return end;
}

function insertEach(items: unknown[], start: number, sorted: number, end: number, compare: Compare): void {
  for (let next = sorted; next < end; next++) {
    const item = items[next];
    let low = start;
    for (let high = next; low < high; ) {
      const middle = (low + high) >> 1;
      if (compare(item, items[middle]) < 0) high = middle;
      else low = middle + 1;
    }
    if (next - low > 4) items.copyWithin(low + 1, low, next);
    else for (let i = next; i > low; i--) items[i] = items[i - 1];
    items[low] = item;
  }
}

function timSort(items: unknown[], compare: Compare): void {
  let shortest = items.length;
  let odd = 0;
  for (; shortest >= 64; shortest >>= 1) odd |= shortest & 1;
  shortest += odd;

  // Run i spans bounds[i]..bounds[i + 1].
  const bounds = [0];
  const bound = (i: number): number => bounds[i] ?? 0;
  const size = (run: number): number => bound(run + 1) - bound(run);
  const outweighed = (run: number): boolean => run >= 0 && size(run) <= size(run + 1) + size(run + 2);
  const merger = new Merger(items, compare);

  for (let start = 0; start < items.length; ) {
    const sorted = findRun(items, start, compare);
    const end = Math.max(sorted, Math.min(start + shortest, items.length));
    insertEach(items, start, sorted, end, compare);
    bounds.push(end);
    start = end;
    for (let settled = false; bounds.length > 2; ) {
      let run = bounds.length - 3;
      if (settled || outweighed(run - 1) || outweighed(run - 2)) {
        if (run > 0 && size(run - 1) < size(run + 1)) run--;
      } else if (size(run) > size(run + 1)) {
        if (end < items.length) break;
        settled = true;
        continue;
      }
      merger.merge(bound(run), bound(run + 1), bound(run + 2));
      bounds.splice(run + 1, 1);
    }
  }
}

function mergeSort(items: unknown[], compare: Compare): unknown[] {
  if (items.length < 2) return items;
  const left = mergeSort(items.slice(0, items.length >> 1), compare);
  const right = mergeSort(items.slice(items.length >> 1), compare);
  for (let out = 0, l = 0, r = 0; out < items.length; out++) {
    const fromRight = l === left.length || (r < right.length && compare(left[l], right[r]) > 0);
    items[out] = fromRight ? right[r++] : left[l++];
  }
  return items;
}

const SUBTRACTION = /^(?:function)?\((\w+),(\w+)\)(?:=>)?(?:\{return )?(\w+)-(\w+);?\}?$/;
const sourceOf = Function.prototype.toString;

/** `(a, b) => a - b` on plain numbers has one right order, which native code finds for much less fuel. */
function sortNumbers(items: unknown[], compare: Compare): ArrayLike<number> | undefined {
  if (items.length < 32 || typeof items[0] !== 'number') return undefined;
  const source = sourceOf.call(compare);
  // A line break after `return` would end the statement, so it is left in and spoils the match.
  const compact = source.length < 100 ? source.replace(/\s*([^\w\s])\s*/g, '$1') : '';
  const [, a = '', b, left, right] = SUBTRACTION.exec(compact) ?? [];
  const rising = a === left && b === right;
  if (a === b || !(rising || (a === right && b === left))) return undefined;
  const isPlain = (item: unknown): item is number => typeof item === 'number' && (item > 0 || item < 0 || 1 / item > 0);
  if (!items.every(isPlain)) return undefined;
  const sorted = new Float64Array(items).sort();
  return rising ? sorted : sorted.reverse();
}

export const arraySorts = {
  sort(this: unknown[], compare?: Compare): unknown[] {
    if (typeof compare !== 'function') return nativeSort.call(this, compare);
    const { length } = this;
    const items: unknown[] = [];
    let present = 0;
    for (let i = 0; i < length; i++) {
      const item = this[i];
      if (item !== undefined) items.push(item);
      else if (i in this) present++;
    }
    present += items.length;
    const numbers = sortNumbers(items, compare);
    // `< 0` would accept a bigint from the comparator, and Node does not.
    if (!numbers && items.length > 1) timSort(items, typeof items[0] === 'bigint' ? (a, b) => +compare(a, b) : compare);
    const sorted = numbers ?? items;
    for (let i = 0; i < present; i++) this[i] = sorted[i];
    for (let i = present; i < length; i++) delete this[i];
    return this;
  },

  toSorted(this: unknown[], compare?: Compare): unknown[] {
    return Array.prototype.toSpliced.call(this, 0, 0).sort(compare);
  },
};

export const typedArraySorts = {
  sort(this: Uint8Array, compare?: Compare): Uint8Array {
    if (typeof compare !== 'function') return nativeTypedSort.call(this, compare);
    return Object.assign(
      this,
      mergeSort([...this], (a, b) => +compare(a, b)),
    );
  },

  toSorted(this: Uint8Array, compare?: Compare): Uint8Array {
    return typedArrays.slice.call(this).sort(compare);
  },
};
