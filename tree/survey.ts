// Questions about a whole tree. Each is one pass over the versions.
import { PetriError } from '../schema/errors.ts';
import { AREAS, type Area } from '../schema/fields.ts';
import { oneLine, shortId } from '../schema/text.ts';
import type { Idea } from '../schema/version.ts';
import type { AreaView, Status, Totals } from '../schema/views.ts';
import { numberOf, scoreOf, type TreeState, type Version } from './state.ts';

const SATURATED_AFTER = 3;
const EXHAUSTED_AFTER = 2;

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

/** Among the root and the accepted versions: the best score, then the fewest tokens, then the first. */
export function headOf(state: TreeState): Version | undefined {
  const score = (version: Version): number => scoreOf(version)?.candMedianBp ?? -1;
  const tokens = (version: Version): number => version.found?.tokensPerTask ?? 0;
  let head = state.root;
  for (const version of state.versions) {
    if (!head || version.status !== 'accepted') continue;
    if ((score(version) - score(head) || tokens(head) - tokens(version)) > 0) head = version;
  }
  return head;
}

/** A repeat of an earlier harness earns its area and its motif nothing. */
export const isWin = (version: Version): boolean => version.status === 'accepted' && !version.repeatOf;

/** Only rejections count. A version that never ran says nothing about its idea. */
function isSpent(versions: readonly Version[], after: number): boolean {
  if (versions.length < after || versions.some(isWin)) return false;
  return versions.filter((version) => version.status === 'rejected').length >= after;
}

export const isExhausted = (motif: readonly Version[]): boolean => isSpent(motif, EXHAUSTED_AFTER);

/** The versions that declare each area. A root is no experiment, and belongs to none. */
export function versionsByArea(state: TreeState): Map<Area, Version[]> {
  const areas = new Map<Area, Version[]>(AREAS.map((area) => [area, []]));
  for (const version of state.versions)
    if (version.parent && version.about) areas.get(version.about.area)?.push(version);
  return areas;
}

export function areaView(area: Area, versions: readonly Version[]): AreaView {
  const delta = (version: Version): number => scoreOf(version)?.deltaMedianBp ?? 0;
  let best: Version | undefined;
  let wins = 0;
  for (const version of versions) {
    if (isWin(version)) wins++;
    const verified = version.status === 'accepted' || version.status === 'rejected';
    if (verified && !version.repeatOf && (!best || delta(version) > delta(best))) best = version;
  }
  const open = isSpent(versions, SATURATED_AFTER) ? 'SATURATED' : 'OPEN';
  return {
    area,
    ...totalsOf(versions),
    verdict: wins > 0 ? 'PRODUCTIVE' : versions.length === 0 ? 'NEVER TRIED' : open,
    wins,
    best: best && { id: best.id, number: numberOf(best), deltaBp: delta(best) },
  };
}

/** An idea in ground that has only given rejections must say what is new. This is a rule of the door alone. */
export function requireFreshIdea(
  state: TreeState,
  idea: Pick<Idea, 'area' | 'motif' | 'whyNotUntested' | 'contradicts'>,
): void {
  const inArea = state.versions.filter((version) => version.parent && version.about?.area === idea.area);
  if (!idea.whyNotUntested && isSpent(inArea, SATURATED_AFTER)) {
    throw new PetriError(
      'area-saturated',
      `Area ${idea.area} is saturated: ${SATURATED_AFTER} or more rejections and no win. Say in whyNotUntested (--why-not-untested) why you chose it over an untried area.`,
    );
  }
  if (!idea.contradicts && isExhausted(inArea.filter((version) => version.about?.motif === idea.motif))) {
    throw new PetriError(
      'motif-exhausted',
      `Motif ${idea.motif} is exhausted: ${EXHAUSTED_AFTER} or more rejections and no win. Say in contradicts (--contradicts) what is different this time.`,
    );
  }
}

const label = (version: Version): string => `${shortId(version.id)} (${numberOf(version)})`;

function nearest(state: TreeState, ref: string): Version | undefined {
  const distance = ({ id }: Version): number => {
    let [start, end] = [0, 0];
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

  const matches = ref === '' ? [] : state.versions.filter((version) => version.id.startsWith(ref));
  if (matches[0] && matches.length === 1) return matches[0];
  if (matches.length > 1) {
    const some = matches.slice(0, 5).map(label).join(', ');
    throw new PetriError('ambiguous', `${ref} starts ${matches.length} version ids: ${some}. Type more of the id.`);
  }
  const numbered = /^\d{1,5}$/.test(ref) ? state.versions[Number(ref)] : undefined;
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
