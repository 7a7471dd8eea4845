// A tally as lists of version numbers, in their order, so that reading it back loads no version.
import type { Area } from '../../../schema/fields.ts';
import type { Totals } from '../../../schema/views.ts';
import type { Ranking } from '../../../tree/rules/ranking.ts';
import { EXHAUSTED_AFTER, Group, type Groups, Tally } from '../../../tree/rules/tally.ts';
import type { Version } from '../../../tree/rules/version.ts';
import { indexOf } from './versions.ts';

type SavedGroup = [versions: number[], wins: number, rejected: number];

export interface SavedTally {
  totals: Totals;
  accepted: number[];
  areas: [Area, SavedGroup, Totals, verified: number[]][];
  motifs: [string, SavedGroup][];
  rejected: [number, SavedGroup][];
  unscorable: [number, SavedGroup][];
}

const all = <T>(ranking: Ranking<T>): T[] => ranking.slice(0, ranking.length);

const saveGroup = ({ versions, wins, rejected }: Group): SavedGroup => [all(versions).map(indexOf), wins, rejected];

function saveGroups<Key, Saved>({ byKey, ranked }: Groups<Key>, saveKey: (key: Key) => Saved): [Saved, SavedGroup][] {
  const keys = new Map([...byKey].map(([key, group]) => [group, key]));
  return all(ranked).flatMap((group) => {
    const key = keys.get(group);
    return key === undefined ? [] : [[saveKey(key), saveGroup(group)]];
  });
}

export function saveTally({ totals, accepted, areas, motifs, rejected, unscorable }: Tally): SavedTally {
  return {
    totals,
    accepted: all(accepted).map(indexOf),
    areas: [...areas].map(([name, area]) => [name, saveGroup(area), area.totals, all(area.verified).map(indexOf)]),
    motifs: saveGroups(motifs, String),
    rejected: saveGroups(rejected, indexOf),
    unscorable: saveGroups(unscorable, indexOf),
  };
}

export function loadTally(saved: SavedTally, versionAt: (index: number) => Version): Tally {
  function fillGroup(group: Group, [versions, wins, rejected]: SavedGroup): Group {
    group.versions.fill(versions.map(versionAt));
    group.wins = wins;
    group.rejected = rejected;
    return group;
  }
  function fillGroups<Key, Saved>(groups: Groups<Key>, from: [Saved, SavedGroup][], keyOf: (key: Saved) => Key): void {
    for (const [key, group] of from) groups.byKey.set(keyOf(key), fillGroup(new Group(), group));
    groups.ranked.fill([...groups.byKey.values()]);
  }

  const tally = new Tally();
  Object.assign(tally.totals, saved.totals);
  tally.accepted.fill(saved.accepted.map(versionAt));
  for (const [name, group, totals, verified] of saved.areas) {
    const area = tally.areas.get(name);
    if (!area) continue;
    fillGroup(area, group);
    Object.assign(area.totals, totals);
    area.verified.fill(verified.map(versionAt));
  }
  fillGroups(tally.motifs, saved.motifs, String);
  fillGroups(tally.rejected, saved.rejected, versionAt);
  fillGroups(tally.unscorable, saved.unscorable, versionAt);
  tally.exhausted.fill(all(tally.motifs.ranked).filter((motif) => motif.isSpent(EXHAUSTED_AFTER)));
  return tally;
}
