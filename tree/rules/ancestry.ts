// A merge has two parents, so a version's ancestors are reached through both.
import { refuse } from './refuse.ts';
import { numberOf, scoreOf, type Version } from './version.ts';

/** A version and its ancestors, leaving out those that came before version number `from`. */
function ancestorsOf(version: Version, from = 0): Set<Version> {
  const found = new Set([version]);
  for (const { parent, merges } of found)
    for (const next of [parent, merges]) if (next && next.index >= from) found.add(next);
  return found;
}

/** Whether one of the two already holds the other's changes. */
export function areInLine(a: Version, b: Version): boolean {
  return a.index < b.index ? ancestorsOf(b, a.index).has(a) : ancestorsOf(a, b.index).has(b);
}

/** The last version in the log that both descend from. Scored versions all descend from one root. */
export function mergeBase(a: Version, b: Version): Version {
  const ours = ancestorsOf(a);
  const shared = [...ancestorsOf(b)].filter((version) => ours.has(version));
  return shared.reduce((latest, version) => (version.index > latest.index ? version : latest));
}

export interface MergeIds {
  base: string;
  other: string;
}

export const mergeIds = (parent: Version | undefined, other: Version | undefined): MergeIds | undefined =>
  parent && other && { base: mergeBase(parent, other).id, other: other.id };

export const pairKey = (a: Version, b: Version): string => [a.index, b.index].sort((x, y) => x - y).join();

export function admitMerge(parent: Version, other: Version): void {
  const unscored = [parent, other].find((version) => !scoreOf(version));
  if (unscored) {
    const why = `The host has not scored ${numberOf(unscored)} (${unscored.code})`;
    refuse('parent-not-scored', `${why}, so it cannot be merged. Choose a scored version.`);
  }
  if (parent === other) refuse('refused', `Both sides are ${numberOf(parent)}, so there is nothing to merge.`);
  if (areInLine(parent, other)) {
    const [earlier, later] = [parent, other].sort((a, b) => a.index - b.index).map(numberOf);
    refuse('refused', `${later} descends from ${earlier}, so there is nothing to merge. Build on ${later}.`);
  }
}
