// Where each round of `evolve` starts. It draws nothing at random, so `--dry-run` shows the round that would be made.
import type { FrontierView } from '../../schema/views.ts';

/** A change to `parent`, or its merge with another version. Both are ids. */
export interface Move {
  parent: string;
  merges?: string;
}

export type Leads = Pick<FrontierView, 'specialists' | 'merges'>;

export const NO_LEADS: Leads = { specialists: [], merges: [] };

function untriedMerge({ merges }: Leads, made: readonly Move[]): Move | undefined {
  return merges
    .map((pair) => ({ parent: pair.parent.id, merges: pair.merges.id }))
    .find((pair) => !made.some((move) => move.parent === pair.parent && move.merges === pair.merges));
}

/** A version's turn comes the sooner the more tasks it is best on, and the fewer children it has had. */
function nextSpecialist({ specialists }: Leads, changes: readonly Move[]): string | undefined {
  const children = Map.groupBy(changes, ({ parent }) => parent);
  const claims = specialists.map(({ id, shareBp }) => ({ id, claim: shareBp / (1 + (children.get(id)?.length ?? 0)) }));
  return claims.sort((a, b) => b.claim - a.claim)[0]?.id;
}

/**
 * `made` holds the tree's versions and then the rounds that are not in it, in order. A merge never follows a merge,
 * and the head gets at least every second change, so leads that go nowhere cannot take the whole budget.
 */
export function chooseMove(leads: Leads, head: string, made: readonly Move[]): Move {
  const merge = made.at(-1)?.merges === undefined && untriedMerge(leads, made);
  if (merge) return merge;
  const changes = made.filter(({ merges }) => merges === undefined);
  return { parent: (changes.at(-1)?.parent === head && nextSpecialist(leads, changes)) || head };
}

export function chooseMoves(leads: Leads, head: string, made: readonly Move[], count: number): Move[] {
  const moves: Move[] = [];
  while (moves.length < count) moves.push(chooseMove(leads, head, [...made, ...moves]));
  return moves;
}
