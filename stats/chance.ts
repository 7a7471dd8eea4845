// How likely a list of changes, one for each task, is to be chance. Verifiers on different runtimes must get the same
// bits, so this uses only + - * / and square roots, and sorts a list before it adds it up.
import { sum } from './statistics.ts';

const sorted = (values: readonly number[]): Float64Array => Float64Array.from(values).sort();

/** A sum that does not depend on the order of the values, and that changes only its sign when they all do. */
export function total(values: readonly number[]): number {
  let gains = 0;
  let losses = 0;
  for (const size of sorted(values.filter((value) => value > 0))) gains += size;
  for (const size of sorted(values.filter((value) => value < 0).map(Math.abs))) losses += size;
  return gains - losses;
}

const squares = (values: readonly number[]): number => total(values.map((value) => value * value));

export const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** The chance that a standard normal is above `z`, within 1.5e-7 (Abramowitz and Stegun, 26.2.19). */
export function normalTail(z: number): number {
  if (z < 0) return 1 - normalTail(-z);
  const x = Math.min(z, 40);
  let power = 0;
  for (const factor of [0.000005383, 0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.049867347, 1]) {
    power = power * x + factor;
  }
  for (let i = 0; i < 4; i++) power *= power;
  return 0.5 / power;
}

/** The `z` above which a standard normal lies with the chance `tail`. */
export function normalReach(tail: number): number {
  let z = 0;
  for (let step = 16; step > 1e-6; step /= 2) if (normalTail(z + step) >= tail) z += step;
  return z;
}

/** Stands in for the exact test where its table would be too large. Setting the largest size aside errs high. */
function approximately(values: readonly number[]): number {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return normalTail((total(values) - largest) / Math.sqrt(squares(values)));
}

const MOST_EXACT_TASKS = 1000;

/** Whole sizes for the table: as they are where they fit, and otherwise rounded to a coarser step. */
function inSteps(changes: readonly number[]): number[] {
  const sizes = changes.map(Math.abs);
  const room = Math.min(8192, 1024 + 32 * sizes.length);
  const step = Math.max(sizes.reduce(gcd, 0), total(sizes) / room);
  return changes.map((change) => Math.sign(change) * Math.round(Math.abs(change) / step)).filter(Boolean);
}

/** The chance that the sizes which a fair coin picks add up to at most `limit`. */
function chanceUpTo(sizes: Float64Array, limit: number): number {
  const ways = new Float64Array(limit + 1);
  ways[0] = 1;
  let reached = 0;
  let all = 1;
  for (const size of sizes) {
    reached = Math.min(limit, reached + size);
    for (let k = reached, from = (reached - size) | 0; from >= 0; k--, from--) {
      ways[k] = (ways[k] ?? 0) + (ways[from] ?? 0);
    }
    all *= 2;
  }
  return ways.reduce((count, more) => count + more, 0) / all;
}

/**
 * The one-sided paired permutation test: of all the ways to give each whole-number change a sign, the share whose sum
 * is at least the sum that was seen.
 */
export function chanceOfGain(changes: readonly number[]): number {
  const moved = changes.filter(Boolean);
  if (moved.length === 0) return 1;
  if (moved.length > MOST_EXACT_TASKS) return approximately(moved);
  const steps = inSteps(moved);
  const sizes = sorted(steps.map(Math.abs));
  const gains = sum(steps.filter((step) => step > 0));
  const losses = gains - sum(steps);
  // The distribution is symmetric, so the shorter tail is counted.
  return losses < gains ? chanceUpTo(sizes, losses) : 1 - chanceUpTo(sizes, gains - 1);
}

/** Past this the table's step is coarse, and would round the many tasks that tie all the same way. */
const MOST_EXACT_SHIFTED = 200;

/**
 * The same test of the claim that the changes lie above `floor`. When none is below it, those that are on it count as
 * above, so that equal scores clear a floor of zero.
 */
export function chanceOfClearing(changes: readonly number[], floor: number): number {
  const gaps = changes.map((change) => change - floor);
  if (gaps.every((gap) => gap >= 0)) return chanceOfSweep(gaps.length);
  return gaps.length > MOST_EXACT_SHIFTED ? approximately(gaps) : chanceOfGain(gaps);
}

/** The least p that `count` tasks can give. It halves in a loop, since runtimes may round `**` differently. */
export function chanceOfSweep(count: number): number {
  let chance = 1;
  for (let i = 0; i < Math.min(count, MOST_EXACT_TASKS); i++) chance /= 2;
  return chance;
}

/** The mean of some changes, and their variance. */
export interface Spread {
  mean: number;
  variance: number;
}

export function spreadOf(changes: readonly number[]): Spread {
  const count = changes.length;
  const mean = total(changes) / Math.max(1, count);
  return { mean, variance: Math.max(0, squares(changes) - count * mean * mean) / Math.max(1, count - 1) };
}

/**
 * How far an interval reaches from the mean of `count` changes, towards a bound that is `room` away. It allows for tasks
 * at that bound which did not turn up, so tasks that all agree still leave doubt.
 */
export const reachOf = (variance: number, count: number, z: number, room: number): number =>
  (z * Math.sqrt(count * variance + 0.75 * z * z * room * room)) / count;
