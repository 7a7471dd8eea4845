import type { Status } from '../../../schema/views.ts';
import type { TreeState } from '../../rules/state.ts';
import { headOf } from '../../rules/survey.ts';
import { numberOf, scoreOf } from '../../rules/version.ts';

export interface Point {
  number: string;
  status: Status;
  /** When it was submitted, in milliseconds. */
  time: number;
  scoreBp: number;
  tokensPerTask: number;
  /** In billionths of a dollar, or 0 in a tree with no prices. */
  costPerTask: number;
}

export interface Plot {
  /** In log order. They include `records` and the head. */
  points: Point[];
  /** The root, and each accepted version that scored above all before it. */
  records: Point[];
  /** How many versions have a score, drawn or not. */
  scored: number;
}

const MOST_POINTS = 120;
const MOST_RECORDS = 60;

/** At most `count` items, evenly spread, with the first and the last among them. */
function thin<T>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  const kept = new Set(Array.from({ length: count }, (_, i) => Math.round((i * (items.length - 1)) / (count - 1))));
  return items.filter((_, i) => kept.has(i));
}

export function plotOf(state: TreeState): Plot {
  const head = headOf(state);
  const all: Point[] = [];
  const best: Point[] = [];
  const kept = new Set<Point>();
  for (const version of state.versions) {
    const scoreBp = scoreOf(version)?.candMedianBp;
    if (scoreBp === undefined) continue;
    const { status, consensusNanos, found, parent } = version;
    const time = Number(BigInt(consensusNanos) / 1_000_000n);
    const { tokensPerTask = 0, costPerTask = 0 } = found ?? {};
    const point = { number: numberOf(version), status, time, scoreBp, tokensPerTask, costPerTask };
    all.push(point);
    if ((!parent || status === 'accepted') && scoreBp > (best.at(-1)?.scoreBp ?? -1)) best.push(point);
    if (version === head) kept.add(point);
  }
  const records = thin(best, MOST_RECORDS);
  for (const point of [...records, ...thin(all, MOST_POINTS)]) kept.add(point);
  return { points: all.filter((point) => kept.has(point)), records, scored: all.length };
}
