// What a successor must say of its predecessor. An audit works it out again from the predecessor's own log.

import { canonical } from '../../schema/canonical.ts';
import { contentId, shortId } from '../../schema/ids.ts';
import {
  type Lesson,
  type Lessons,
  MOST_EARLIER_TREES,
  MOST_LESSONS,
  type Predecessor,
} from '../../schema/succession.ts';
import { requireNoOpenLook } from './admit-sealed.ts';
import { hasFailed } from './groups.ts';
import { refuse } from './refuse.ts';
import { looksSpent } from './sealed.ts';
import type { TapeEntry, TreeState } from './state.ts';
import { headOf } from './survey.ts';
import { numberOf, scoreOf, type Version } from './version.ts';

function lessonOf(version: Version): Lesson[] {
  const { about, parent, code, hypothesis, repeatOf, onlyUndoes } = version;
  const score = scoreOf(version);
  if (!about || !parent || !score || repeatOf || onlyUndoes) return [];
  const numbers = { deltaBp: score.deltaMedianBp, tokenDeltaBp: score.tokenDeltaBp };
  return [{ number: numberOf(version), area: about.area, motif: about.motif, code, ...numbers, hypothesis }];
}

/** `state` must have been built with its objects, which hold each version's area. */
export function lessonsOf({ settings, tally, versions, earlier }: TreeState): Lessons {
  const latest = (isOfKind: (version: Version) => boolean): Lesson[] =>
    versions.filter(isOfKind).flatMap(lessonOf).slice(-MOST_LESSONS).reverse();
  const areas = [...tally.areas].map(([area, { totals, wins }]) => ({ area, tried: totals.versions, wins }));
  const { tree, model, bench } = settings;
  const own = {
    tree,
    model,
    bench,
    areas: areas.filter(({ tried }) => tried > 0),
    won: latest(({ status }) => status === 'accepted'),
    failed: latest(hasFailed),
  };
  return { protocol: 'petri/lessons/1', trees: [own, ...earlier].slice(0, MOST_EARLIER_TREES) };
}

export function asPredecessor(state: TreeState): Predecessor {
  const { settings, origin, tip } = state;
  const { tree, predecessor } = settings;
  const head = headOf(state) ?? refuse('refused', `Tree ${tree} has no root, so there is nothing to succeed.`);
  const lessons = contentId(lessonsOf(state));
  return {
    tree,
    genesis: origin,
    seq: tip.seq,
    chain: tip.chain,
    head: head.id,
    seed: predecessor?.seed ?? tree,
    lessons,
  };
}

export function admitSuccession(state: TreeState, key: string): void {
  const { tree } = state.settings;
  if (key !== state.owner)
    refuse('forbidden', `Only the owner of ${tree}, ${shortId(state.owner)}, may give it a successor.`);
  if (state.succeeded) refuseSecond(tree, state.succeeded.successor.tree);
  if (state.sealed) requireNoOpenLook(state.sealed);
}

export function refuseSecond(tree: string, successor: string): never {
  refuse(
    'conflict',
    `Tree ${tree} already has its successor, ${successor}. Succeed that one, with --tree ${successor}.`,
  );
}

const tapeKey = ({ id, key, source }: TapeEntry): string => `${id} ${key} ${source}`;

export interface Link {
  /** The predecessor at the entry that the successor names, built with its objects. */
  before: TreeState;
  /** The predecessor at the end of its log. */
  now: TreeState;
  successor: TreeState;
}

/** What is untrue in a successor's account of its predecessor, or in the predecessor's of it. */
export function linkFaults({ before, now, successor }: Link): string[] {
  const { tree, predecessor, sealed } = successor.settings;
  const name = now.settings.tree;
  if (predecessor?.genesis !== now.origin) return [`${tree} does not name this tree ${name} as its predecessor.`];
  const expected = new Map(Object.entries(before.root ? asPredecessor(before) : {}));
  const wrong = Object.entries(predecessor).flatMap(([field, value]) => (expected.get(field) === value ? [] : [field]));
  const recorded = new Set(now.tapes.map(tapeKey));
  const strays = successor.tapes.filter((tape) => tape.carried && !recorded.has(tapeKey(tape)));
  const isNamed = canonical(now.succeeded?.successor ?? {}) === canonical({ tree, genesis: successor.origin });
  const sameSet = now.sealed?.set.commitment === sealed?.commitment ? now.sealed : undefined;
  const hasRenewedLooks = sameSet && (sealed?.looks !== sameSet.set.looks || (sealed.spent ?? 0) < looksSpent(sameSet));
  return [
    successor.owner !== now.owner && `${tree} has another owner than its predecessor, ${name}.`,
    wrong.length > 0 && `What ${tree} says of ${name} does not follow from that tree's log: ${wrong.join(', ')}.`,
    now.format.extended && !isNamed && `${name} does not record ${tree} as its successor.`,
    strays[0] &&
      `${tree} credits tape ${shortId(strays[0].id)} to key ${shortId(strays[0].key)}, and ${name} does not.`,
    hasRenewedLooks && `${tree} has the sealed tasks of ${name}, with more looks than that tree left.`,
  ].filter((fault) => typeof fault === 'string');
}
