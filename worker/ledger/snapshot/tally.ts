// A tally as lists of indexes and keys, in their order, so that reading it back loads no version and no group.
import type { Area } from '../../../schema/fields.ts';
import type { Totals } from '../../../schema/views.ts';
import type { Group, RankedGroups } from '../../../tree/rules/groups.ts';
import type { Ranking } from '../../../tree/rules/ranking.ts';
import { Tally } from '../../../tree/rules/tally.ts';
import { indexOf, type VersionAt } from './versions.ts';

type SavedGroup = [versions: number[], wins: number, rejected: number];

export interface SavedTally {
  totals: Totals;
  accepted: number[];
  areas: [Area, SavedGroup, Totals, verified: number[]][];
  /** The keys of each of `rankedGroupsOf`. */
  groups: string[][];
}

const all = <T>(ranking: Ranking<T>): T[] => ranking.slice(0, ranking.length);

const rankedGroupsOf = ({ motifs, rejected, undecided, unscorable, exhausted }: Tally): RankedGroups[] => [
  motifs.ranked,
  rejected.ranked,
  undecided.ranked,
  unscorable.ranked,
  exhausted,
];

export const saveGroup = ({ versions, wins, rejected }: Group): SavedGroup => [
  all(versions).map(indexOf),
  wins,
  rejected,
];

export function fillGroup(group: Group, [versions, wins, rejected]: SavedGroup, at: VersionAt): Group {
  group.versions.fill(versions.map(at));
  group.wins = wins;
  group.rejected = rejected;
  return group;
}

export function saveTally(tally: Tally): SavedTally {
  return {
    totals: tally.totals,
    accepted: all(tally.accepted).map(indexOf),
    areas: [...tally.areas].map(([name, area]) => [
      name,
      saveGroup(area),
      area.totals,
      all(area.verified).map(indexOf),
    ]),
    groups: rankedGroupsOf(tally).map(({ keys }) => all(keys)),
  };
}

export function loadTally(saved: SavedTally, at: VersionAt): Tally {
  const tally = new Tally();
  Object.assign(tally.totals, saved.totals);
  tally.accepted.fill(saved.accepted.map(at));
  for (const [name, group, totals, verified] of saved.areas) {
    const area = tally.areas.get(name);
    if (!area) continue;
    fillGroup(area, group, at);
    Object.assign(area.totals, totals);
    area.verified.fill(verified.map(at));
  }
  for (const [i, { keys }] of rankedGroupsOf(tally).entries()) keys.fill(saved.groups[i] ?? []);
  return tally;
}
