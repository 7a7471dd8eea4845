// How one of a tree's limits is divided among its keys, so that whoever floods it is stopped before anyone else is.
import { sum } from '../../stats/statistics.ts';

export interface Writer {
  key: string;
  /** The other keys that have written from its address. */
  neighbours: readonly string[];
  /** The tree's authors, verifiers and recorders. */
  listed: ReadonlySet<string>;
}

export interface Pool {
  limit: number;
  /** What this write would add. */
  adding: number;
  total: number;
  spentBy(key: string): number;
}

/** Whose limit a write has met, and what that limit is. */
export interface Shortfall {
  of: 'tree' | 'key' | 'address' | 'reserve';
  limit: number;
}

/** A write may pass its writer's share once, so that a share never makes an entry too large to send. */
export function shortfallOf(
  { limit, adding, total, spentBy }: Pool,
  { key, neighbours, listed }: Writer,
): Shortfall | undefined {
  if (total + adding > limit) return { of: 'tree', limit };
  const quarter = Math.ceil(limit / 4);
  const own = spentBy(key);
  const share = listed.has(key) ? Math.ceil(limit / 2) : quarter;
  if (own >= share) return { of: 'key', limit: share };
  if (!listed.has(key) && own + sum(neighbours.filter((other) => !listed.has(other)).map(spentBy)) >= quarter)
    return { of: 'address', limit: quarter };
  const open = listed.size > 0 ? limit - Math.floor(limit / 4) : limit;
  const mayUseReserve = listed.has(key) && own < quarter;
  return total + adding > open && !mayUseReserve ? { of: 'reserve', limit: open } : undefined;
}
