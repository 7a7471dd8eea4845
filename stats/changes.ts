// What a comparison's trials measured: each task's change in score and in cost, and the totals that are shown.
import { gcd, total } from './chance.ts';
import { sum } from './statistics.ts';

/** A full score, or a certainty, in basis points. */
export const WHOLE = 10_000;

/** One trial. */
export interface Result {
  scoreBp: number;
  inputTokens: number;
  outputTokens: number;
  /** In billionths of a dollar. */
  cost?: number | undefined;
}

/** One task's trials, in the order of their runs. `a` is the baseline. */
export interface Paired {
  a: readonly Result[];
  b: readonly Result[];
}

/** Each task's mean on each side, multiplied by `unit` so that it is whole. */
interface Means {
  unit: number;
  a: number[];
  b: number[];
  /** `b - a`. */
  changes: number[];
}

/** Every number of runs up to 16 divides this. */
const LARGEST_UNIT = 720_720;

type Measure = (result: Result) => number;

const addUp = (results: readonly Result[], measure: Measure): number =>
  results.reduce((all, result) => all + measure(result), 0);

function meansOf(tasks: readonly Paired[], measure: Measure): Means {
  let unit = 1;
  const divide = (runs: number): void => {
    if (unit < LARGEST_UNIT) unit = Math.min(LARGEST_UNIT, (unit * runs) / gcd(unit, runs));
  };
  for (const { a, b } of tasks) {
    divide(a.length);
    divide(b.length);
  }
  const mean = (results: readonly Result[]): number => Math.round(addUp(results, measure) * (unit / results.length));
  const a = tasks.map((task) => mean(task.a));
  const b = tasks.map((task) => mean(task.b));
  return { unit, a, b, changes: b.map((value, i) => value - (a[i] ?? 0)) };
}

export interface Scores {
  aBp: number;
  bBp: number;
  /** Each task's change in basis points multiplied by `unit`, which makes it whole, and from -1 to 1. */
  unit: number;
  changes: number[];
  parts: number[];
  /** 1 for a rise and -1 for a fall. 0 when the change rounds to nothing, or is not there in all the runs pooled. */
  direction: number;
}

const scoreOf: Measure = ({ scoreBp }) => scoreBp;

export function scoresOf(tasks: readonly Paired[]): Scores {
  const { unit, a, b, changes } = meansOf(tasks, scoreOf);
  const meanBp = (means: number[]): number => Math.round(total(means) / (unit * Math.max(1, tasks.length)));
  const pooled = (side: keyof Paired): number =>
    sum(tasks.map((task) => addUp(task[side], scoreOf))) / sum(tasks.map((task) => task[side].length));
  const [aBp, bBp] = [meanBp(a), meanBp(b)];
  const direction = Math.sign(bBp - aBp) === Math.sign(pooled('b') - pooled('a')) ? Math.sign(bBp - aBp) : 0;
  return { aBp, bBp, unit, changes, parts: changes.map((change) => change / (unit * WHOLE)), direction };
}

export interface Costs extends Means {
  basis: 'money' | 'tokens';
  changeBp: number;
  /** Each task's change, as a part of A's mean cost. */
  parts: number[];
  /** As for scores. Tokens of one kind may cost many of the other, so it is 0 when one kind rose and the other fell. */
  direction: number;
}

/** A thousandfold rise, which also stands for a rise from nothing. */
const LARGEST_RISE_BP = 10_000_000;

export function costsOf(tasks: readonly Paired[]): Costs {
  const hasCost = ({ cost }: Result): boolean => cost !== undefined;
  const isPriced = tasks.every(({ a, b }) => a.every(hasCost) && b.every(hasCost));
  const means = meansOf(tasks, (result) => (isPriced ? (result.cost ?? 0) : result.inputTokens + result.outputTokens));
  const [before, change] = [total(means.a), total(means.changes)];
  const changeBp = Math.min(LARGEST_RISE_BP, Math.trunc((WHOLE * change) / before)) || 0;
  const goesAgainst = (measure: Measure): boolean => total(meansOf(tasks, measure).changes) * change < 0;
  const isMixed = !isPriced && (goesAgainst((one) => one.inputTokens) || goesAgainst((one) => one.outputTokens));
  const parts = means.changes.map((one) => (one * tasks.length) / Math.max(1, before));
  return {
    ...means,
    basis: isPriced ? 'money' : 'tokens',
    changeBp,
    parts,
    direction: isMixed ? 0 : Math.sign(changeBp),
  };
}

export const runsOf = ({ a, b }: Paired): number => Math.min(a.length, b.length);

export const withBothSides = (tasks: readonly Paired[]): Paired[] => tasks.filter((task) => runsOf(task) > 0);
