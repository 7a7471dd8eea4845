// Questions about a whole tree.
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import { oneLine } from '../../schema/text.ts';
import type { Idea } from '../../schema/version.ts';
import type { TreeState } from './state.ts';
import { better, EXHAUSTED_AFTER, motifKey, SATURATED_AFTER } from './tally.ts';
import type { Version } from './version.ts';
import { numberOf } from './version.ts';

/**
 * On a sealed tree, the last version to pass its look. On any other, the best of the root and the accepted versions:
 * the best score, then the fewest tokens, then the first.
 */
export function headOf({ root, tally, sealed }: TreeState): Version | undefined {
  if (sealed) return sealed.head ?? root;
  const best = tally.accepted.at(0);
  return root && best && better(best, root) > 0 ? best : root;
}

type Ground = Pick<Idea, 'area' | 'motif'>;

export const isSaturated = ({ tally }: TreeState, { area }: Ground): boolean =>
  tally.areas.get(area)?.isSpent(SATURATED_AFTER) ?? false;

export const isExhausted = ({ tally }: TreeState, ground: Ground): boolean =>
  tally.motifs.byKey.get(motifKey(ground))?.isSpent(EXHAUSTED_AFTER) ?? false;

/** An idea in ground that has only given rejections must say what is new. A host asks this, and an audit does not. */
export function requireFreshIdea(
  state: TreeState,
  idea: Pick<Idea, 'area' | 'motif' | 'whyNotUntested' | 'contradicts'>,
): void {
  if (!idea.whyNotUntested && isSaturated(state, idea)) {
    throw new PetriError(
      'area-saturated',
      `Area ${idea.area} is saturated: ${SATURATED_AFTER} or more rejections and no win. Say in whyNotUntested (--why-not-untested) why you chose it over an untried area.`,
    );
  }
  if (!idea.contradicts && isExhausted(state, idea)) {
    throw new PetriError(
      'motif-exhausted',
      `Motif ${idea.motif} is exhausted: ${EXHAUSTED_AFTER} or more rejections and no win. Say in contradicts (--contradicts) what is different this time.`,
    );
  }
}

const label = (version: Version): string => `${shortId(version.id)} (${numberOf(version)})`;

function nearest(state: TreeState, ref: string): Version | undefined {
  const distance = ({ id }: Version): number => {
    let start = 0;
    let end = 0;
    while (start < ref.length && ref[start] === id[start]) start++;
    const shifted = [-1, 0, 1].map((shift) => {
      for (end = 0; start + end < ref.length && ref.at(-1 - end) === id[ref.length + shift - 1 - end]; ) end++;
      return end;
    });
    return ref.length - start - Math.max(...shifted);
  };
  return ref.length < 5 ? undefined : state.versions.find((version) => distance(version) <= 2);
}

/** Finds a version by a unique prefix of its id, its number, `root` or `head`. */
export function resolveVersion(state: TreeState, reference: string): Version {
  const ref = reference.trim().toLowerCase();
  const known = ref === 'root' ? state.root : ref === 'head' ? headOf(state) : state.byId.get(ref);
  const exact = /^n\d+$/.test(ref) ? state.versions[Number(ref.slice(1))] : known;
  if (exact) return exact;

  const matches = ref === '' ? [] : state.byId.startingWith(ref).sort((a, b) => a.index - b.index);
  const numbered = /^\d{1,5}$/.test(ref) ? state.versions[Number(ref)] : undefined;
  const other = matches.find((version) => version !== numbered);
  if (numbered && other) {
    throw new PetriError(
      'ambiguous',
      `${ref} is the number of ${numberOf(numbered)}, and also starts the id ${label(other)}. Did you mean ${numberOf(numbered)}?`,
    );
  }
  if (matches[0] && matches.length === 1) return matches[0];
  if (matches.length > 1) {
    const some = matches.slice(0, 5).map(label).join(', ');
    throw new PetriError('ambiguous', `${ref} starts ${matches.length} version ids: ${some}. Type more of the id.`);
  }
  const word = ['head', 'root'].find(
    (name) => [...name].filter((letter) => ref.includes(letter)).length >= 3 && ref.length <= 5,
  );
  const close = numbered ?? nearest(state, ref);
  const last = state.versions.at(-1);
  const range = last ? `Its versions are n000 to ${numberOf(last)}` : 'It has no versions yet';
  const hint = close || word ? `Did you mean ${close ? label(close) : word}?` : `${range}; \`petri tree\` lists them.`;
  throw new PetriError(
    'not-found',
    `Tree ${state.settings.tree} has no version ${JSON.stringify(oneLine(reference, 70))}. ${hint}`,
  );
}
