// A snapshot keeps each version in a row of its own, and a ledger that wakes reads only those that it uses.
import type { TreeState } from '../../../tree/rules/state.ts';
import type { Version, Vote } from '../../../tree/rules/version.ts';

type Link = 'parent' | 'merges' | 'baseline' | 'repeatOf';

export interface VersionRow
  extends Omit<Version, Link | 'votes' | 'counted' | 'look' | 'replications'>,
    Record<Link, number | undefined> {
  /** A vote that shares the first one's claim has none here. */
  votes: (Omit<Vote, 'claim'> & Partial<Pick<Vote, 'claim'>>)[];
  counted: string[];
  replications: string[];
}

export type VersionAt = (index: number) => Version;

export const indexOf = ({ index }: Version): number => index;

export function atIn(versions: readonly Version[]): VersionAt {
  return (index) => {
    const version = versions[index];
    if (!version) throw new Error(`The snapshot has no version ${index}.`);
    return version;
  };
}

export function toRow({ look: _look, ...version }: Version): VersionRow {
  const { parent, merges, baseline, repeatOf, votes, counted, replications } = version;
  return {
    ...version,
    parent: parent?.index,
    merges: merges?.index,
    baseline: baseline?.index,
    repeatOf: repeatOf?.index,
    votes: votes.map((vote, i) => (i > 0 && vote.claim === votes[0]?.claim ? { ...vote, claim: undefined } : vote)),
    counted: [...counted],
    replications: replications.map(({ id }) => id),
  };
}

export function fromRow(row: VersionRow, { versions, sealed, replications }: TreeState): Version {
  const shared = row.votes[0]?.claim;
  return {
    ...row,
    parent: versions[row.parent ?? -1],
    merges: versions[row.merges ?? -1],
    baseline: versions[row.baseline ?? -1],
    repeatOf: versions[row.repeatOf ?? -1],
    votes: row.votes.flatMap(({ claim = shared, ...vote }) => (claim ? [{ ...vote, claim }] : [])),
    counted: new Set(row.counted),
    look: sealed?.looks.find((look) => look.version.index === row.index),
    replications: row.replications.flatMap((id) => replications.get(id) ?? []),
  };
}
