// The points of a tree's charts.

import type { Status } from '../../../schema/views.ts';
import { hasPassed } from '../../rules/sealed.ts';
import type { TreeState } from '../../rules/state.ts';
import { better, scoreBpOf } from '../../rules/tally.ts';
import { numberOf, scoreOf, type Version } from '../../rules/version.ts';

export interface Point {
  number: string;
  status: Status;
  /** Its place among the tree's versions. */
  index: number;
  scoreBp: number;
  tokensPerTask: number;
  /** In billionths of a dollar, in a tree with prices. */
  costPerTask: number | undefined;
}

export interface Plot {
  /** In log order. They include `records` and the head. */
  points: Point[];
  /** The root, and each version that was better than the head before it, up to the head. */
  records: Point[];
  /** How many versions have a score, drawn or not. */
  scored: number;
}

const MOST_POINTS = 120;
const MOST_RECORDS = 60;

/** At most `count` items, evenly spread, with the first and the last among them. */
export function thin<T>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  const kept = new Set(Array.from({ length: count }, (_, i) => Math.round((i * (items.length - 1)) / (count - 1))));
  return items.filter((_, i) => kept.has(i));
}

/** On a sealed tree the looks decide, in their order, whatever the public scores say. */
function headsOf({ sealed, root, versions }: TreeState): Version[] {
  const heads = root ? [root] : [];
  if (sealed) return [...heads, ...sealed.looks.map(({ version }) => version).filter(hasPassed)];
  for (const version of versions)
    if (version.status === 'accepted' && better(version, heads.at(-1) ?? version) > 0) heads.push(version);
  return heads;
}

function pointOf(version: Version): Point {
  const { status, index, found: { tokensPerTask = 0, costPerTask } = {} } = version;
  return { number: numberOf(version), status, index, scoreBp: scoreBpOf(version), tokensPerTask, costPerTask };
}

export function plotOf(state: TreeState): Plot {
  const scored = state.versions.filter(scoreOf);
  const records = thin(headsOf(state).filter(scoreOf), MOST_RECORDS);
  const kept = new Set([...records, ...thin(scored, MOST_POINTS)]);
  const points = scored.filter((version) => kept.has(version)).map(pointOf);
  return { points, records: records.map(pointOf), scored: scored.length };
}
