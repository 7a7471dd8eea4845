// Running counts and rankings of a tree's versions. The reducer keeps them, so that the head, the digest and admission
// cost no more in a large tree than in a small one.
import { AREAS, type Area } from '../../schema/fields.ts';
import type { Status, Totals } from '../../schema/views.ts';
import { Group, Groups, hasFailed, isNew, latest, RankedGroups } from './groups.ts';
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

export const scoreBpOf = (version: Version): number => scoreOf(version)?.candMedianBp ?? -1;
export const spentBy = ({ found }: Version): number => found?.costPerTask ?? found?.tokensPerTask ?? 0;
export const deltaOf = (version: Version): number => scoreOf(version)?.deltaMedianBp ?? 0;

/** The best score, then the lowest cost. */
export const better = (a: Version, b: Version): number => scoreBpOf(a) - scoreBpOf(b) || spentBy(b) - spentBy(a);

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
  readonly motifs = new Groups();
  readonly exhausted = new RankedGroups(this.motifs.byKey);
  /** Failures, by the index of the first version with a result for their harness. */
  readonly rejected = new Groups();
  readonly undecided = new Groups();
  readonly unscorable = new Groups();

  /** Counts a version in, or out. It must be counted out before it changes, and in again after. */
  set(version: Version, present: boolean): void {
    const { status, code, about, parent, repeatOf = version } = version;
    countIn(this.totals, version, present);
    if (status === 'accepted') this.accepted.set(version, present);
    if (status === 'rejected')
      (hasFailed(version) ? this.rejected : this.undecided).set(String(repeatOf.index), version, present);
    if (status === 'blocked' || code === 'NOT_SCORED') this.unscorable.set(String(repeatOf.index), version, present);
    // A root is no experiment, and belongs to no area.
    if (!parent || !about) return;
    this.areas.get(about.area)?.set(version, present);
    const motif = motifKey(about);
    this.exhausted.keys.set(motif, false);
    this.exhausted.keys.set(motif, this.motifs.set(motif, version, present).isSpent(EXHAUSTED_AFTER));
  }
}
