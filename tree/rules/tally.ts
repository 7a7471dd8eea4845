// Running counts and rankings of a tree's versions. The reducer keeps them, so that the head, the digest and admission
// cost no more in a large tree than in a small one.
import { AREAS, type Area } from '../../schema/fields.ts';
import type { Status, Totals } from '../../schema/views.ts';
import { Ranking } from './ranking.ts';
import type { Version } from './version.ts';
import { scoreOf } from './version.ts';

export const SATURATED_AFTER = 3;
export const EXHAUSTED_AFTER = 2;

export function totalsOf(versions: readonly { status: Status }[]): Totals {
  const totals = {
    versions: versions.length,
    accepted: 0,
    rejected: 0,
    pending: 0,
    contested: 0,
    blocked: 0,
    withdrawn: 0,
  };
  for (const { status } of versions) totals[status]++;
  return totals;
}

const latest = (a: Version, b: Version): number => a.index - b.index;
export const scoreBpOf = (version: Version): number => scoreOf(version)?.candMedianBp ?? -1;
export const spentBy = ({ found }: Version): number => found?.costPerTask ?? found?.tokensPerTask ?? 0;
const isNew = ({ repeatOf, onlyUndoes }: Version): boolean => !repeatOf && !onlyUndoes;
export const deltaOf = (version: Version): number => scoreOf(version)?.deltaMedianBp ?? 0;

/** The best score, then the lowest cost. */
export const better = (a: Version, b: Version): number => scoreBpOf(a) - scoreBpOf(b) || spentBy(b) - spentBy(a);

/** Versions that belong together, the latest first. */
export class Group {
  readonly versions = new Ranking(latest);
  /** A repeat of an earlier harness is no win, and neither is undoing a failure. */
  wins = 0;
  rejected = 0;

  set(version: Version, present: boolean): void {
    const step = present ? 1 : -1;
    this.versions.set(version, present);
    if (version.status === 'accepted' && isNew(version)) this.wins += step;
    if (version.status === 'rejected') this.rejected += step;
  }

  /** Only rejections count. A version that never ran says nothing about its idea. */
  isSpent(after: number): boolean {
    return this.wins === 0 && this.rejected >= after;
  }
}

const byLatest = (a: Group, b: Group): number => (a.versions.at(0)?.index ?? -1) - (b.versions.at(0)?.index ?? -1);

/** Groups by a key, with the group of the latest version first. */
export class Groups<Key> {
  readonly byKey = new Map<Key, Group>();
  readonly ranked = new Ranking(byLatest);

  set(key: Key, version: Version, present: boolean): Group {
    const group = this.byKey.get(key) ?? new Group();
    this.ranked.set(group, false);
    group.set(version, present);
    this.ranked.set(group, group.versions.length > 0);
    if (group.versions.length > 0) this.byKey.set(key, group);
    else this.byKey.delete(key);
    return group;
  }
}

function countIn(totals: Totals, { status }: Version, present: boolean): void {
  totals.versions += present ? 1 : -1;
  totals[status] += present ? 1 : -1;
}

export class AreaTally extends Group {
  readonly totals = totalsOf([]);
  /** Those with a verdict that are no repeat, the largest gain first. */
  readonly verified = new Ranking<Version>((a, b) => deltaOf(a) - deltaOf(b) || latest(b, a));

  override set(version: Version, present: boolean): void {
    super.set(version, present);
    countIn(this.totals, version, present);
    if ((version.status === 'accepted' || version.status === 'rejected') && isNew(version))
      this.verified.set(version, present);
  }
}

export const motifKey = ({ area, motif }: { area: Area; motif: string }): string => `${area} / ${motif}`;

export class Tally {
  readonly totals = totalsOf([]);
  readonly accepted = new Ranking<Version>((a, b) => better(a, b) || latest(b, a));
  readonly areas = new Map(AREAS.map((area) => [area, new AreaTally()]));
  readonly motifs = new Groups<string>();
  readonly exhausted = new Ranking(byLatest);
  /** Failures, by the first version to run their harness. */
  readonly rejected = new Groups<Version>();
  readonly unscorable = new Groups<Version>();

  /** Counts a version in, or out. It must be counted out before it changes, and in again after. */
  set(version: Version, present: boolean): void {
    const { status, code, about, parent, repeatOf = version } = version;
    countIn(this.totals, version, present);
    if (status === 'accepted') this.accepted.set(version, present);
    if (status === 'rejected') this.rejected.set(repeatOf, version, present);
    if (status === 'blocked' || code === 'NOT_SCORED') this.unscorable.set(repeatOf, version, present);
    // A root is no experiment, and belongs to no area.
    if (!parent || !about) return;
    this.areas.get(about.area)?.set(version, present);
    const before = this.motifs.byKey.get(motifKey(about));
    if (before) this.exhausted.set(before, false);
    const motif = this.motifs.set(motifKey(about), version, present);
    this.exhausted.set(motif, motif.isSpent(EXHAUSTED_AFTER));
  }
}
