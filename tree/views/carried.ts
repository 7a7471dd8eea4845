// The edits that a version holds and that never won. A version is measured against its baseline, so when it is built on a
// rejected parent the two edits are measured together, and a win ships both.
import type { CarriedEdit, VersionView } from '../../schema/views.ts';
import { areInLine } from '../rules/ancestry.ts';
import type { TreeState } from '../rules/state.ts';
import { numberOf, type Version } from '../rules/version.ts';

/** A bound on the walk, since a list of versions makes it for each. */
const MOST_CARRIED = 50;

/** Its ancestors back to its baseline, through both sides of a merge, that are not accepted. The oldest is first. */
export function carriedBy({ format }: TreeState, version: Version): CarriedEdit[] | undefined {
  // In format 1 the baseline is the parent, whether or not that won.
  const baseline = format.comparesWith === 'baseline' ? version.baseline : undefined;
  const isInBaseline = (one: Version): boolean =>
    baseline !== undefined && (one === baseline || (one.index < baseline.index && areInLine(one, baseline)));
  const found = new Set([version]);
  for (const { parent, merges } of found)
    for (const next of [parent, merges])
      if (next?.parent && next.status !== 'accepted' && found.size <= MOST_CARRIED && !isInBaseline(next))
        found.add(next);
  const carried = [...found].slice(1).sort((a, b) => a.index - b.index);
  if (carried.length === 0) return undefined;
  return carried.map((one) => ({
    id: one.id,
    number: numberOf(one),
    motif: one.about?.motif,
    status: one.status,
    code: one.code,
  }));
}

export const carriedNote = ({ motif, status, code }: CarriedEdit): string =>
  `(${motif ? `${motif}, ` : ''}${code === 'UNDECIDED' ? 'undecided' : status})`;

export const carriedCaveat = ({ length }: readonly CarriedEdit[]): string =>
  `${length === 1 ? 'That edit has not won by itself. It is' : 'Those edits have not won by themselves. They are'} part of this version, unless a later edit undid ${length === 1 ? 'it' : 'them'}.`;

export function carriedText({ carries }: Pick<VersionView, 'carries'>): string | undefined {
  return (
    carries && `${carries.map((one) => `${one.number} ${carriedNote(one)}`).join(', ')}. ${carriedCaveat(carries)}`
  );
}
