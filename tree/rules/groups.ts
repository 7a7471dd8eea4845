import { Lookup } from './lookup.ts';
import { Ranking } from './ranking.ts';
import type { Version } from './version.ts';

export const latest = (a: Version, b: Version): number => a.index - b.index;

/** A repeat of an earlier harness is no win, and neither is undoing a failure. */
export const isNew = ({ repeatOf, onlyUndoes }: Version): boolean => !repeatOf && !onlyUndoes;

/** A version that the tasks were too few to decide, or whose win did not hold for a verifier, is rejected, but its idea has not failed. */
export const hasFailed = ({ status, code }: Pick<Version, 'status' | 'code'>): boolean =>
  status === 'rejected' && code !== 'UNDECIDED' && code !== 'NOT_REPRODUCED';

/** Versions that belong together, the latest first. */
export class Group {
  readonly versions = new Ranking(latest);
  wins = 0;
  rejected = 0;

  set(version: Version, present: boolean): void {
    const step = present ? 1 : -1;
    this.versions.set(version, present);
    if (version.status === 'accepted' && isNew(version)) this.wins += step;
    if (hasFailed(version)) this.rejected += step;
  }

  /** Only rejections count. A version that never ran says nothing about its idea. */
  isSpent(after: number): boolean {
    return this.wins === 0 && this.rejected >= after;
  }
}

/** Some of a lookup's groups, that of the latest version first. It holds their keys, so they can stay in storage. */
export class RankedGroups {
  readonly keys: Ranking<string>;
  readonly #byKey: Lookup<Group>;

  constructor(byKey: Lookup<Group>) {
    const latestOf = (key: string): number => byKey.get(key)?.versions.at(0)?.index ?? -1;
    this.keys = new Ranking((a, b) => latestOf(a) - latestOf(b));
    this.#byKey = byKey;
  }

  get length(): number {
    return this.keys.length;
  }

  at(rank: number): Group | undefined {
    const key = this.keys.at(rank);
    return key === undefined ? undefined : this.#byKey.get(key);
  }
}

export class Groups {
  readonly byKey = new Lookup<Group>();
  /** Those that are not empty. */
  readonly ranked = new RankedGroups(this.byKey);

  set(key: string, version: Version, present: boolean): Group {
    const group = this.byKey.get(key) ?? new Group();
    this.byKey.set(key, group);
    this.ranked.keys.set(key, false);
    group.set(version, present);
    this.ranked.keys.set(key, group.versions.length > 0);
    return group;
  }
}
