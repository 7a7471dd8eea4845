// Where a search can go on from: the best trades of score for cost, each task's best versions, and pairs to merge.

import type { FrontierView } from '../../schema/views.ts';
import { sum } from '../../stats/statistics.ts';
import { areInLine, pairKey } from '../rules/ancestry.ts';
import type { Specialist } from '../rules/standouts.ts';
import type { TreeState } from '../rules/state.ts';
import { scoreBpOf, spentBy } from '../rules/tally.ts';
import { numberOf, type Version } from '../rules/version.ts';
import { versionView } from './views.ts';

const SHOWN_VERSIONS = 100;
const SHOWN_MERGES = 5;

/** The counts are of the tasks that pass in most runs. */
export interface Pair {
  parent: Version;
  merges: Version;
  onlyParent: number;
  onlyMerges: number;
  either: number;
}

function pairOf(first: Specialist, second: Specialist, runs: number): Pair {
  const pair = { parent: first.version, merges: second.version, onlyParent: 0, onlyMerges: 0, either: 0 };
  for (const [task, count] of first.passes.entries()) {
    const ours = 2 * count > runs;
    const theirs = 2 * (second.passes[task] ?? 0) > runs;
    if (ours || theirs) pair.either++;
    if (ours !== theirs) pair[ours ? 'onlyParent' : 'onlyMerges']++;
  }
  return pair;
}

/** The pair that passes the most tasks between them comes first. Format 1 cannot record a merge, so it has none. */
export function mergesWorthTrying({ standouts: { specialists }, settings, merged, format }: TreeState): Pair[] {
  if (!format.extended) return [];
  const pairs = specialists
    .flatMap((first, i) => specialists.slice(i + 1).map((second) => pairOf(first, second, settings.runs)))
    .filter((pair) => pair.onlyParent > 0 && pair.onlyMerges > 0 && !merged.has(pairKey(pair.parent, pair.merges)))
    .sort((a, b) => b.either - a.either);
  const chosen: Pair[] = [];
  for (const pair of pairs) if (chosen.length < SHOWN_MERGES && !areInLine(pair.parent, pair.merges)) chosen.push(pair);
  return chosen;
}

function sharesBp(specialists: readonly Specialist[]): number[] {
  const leaders = (specialists[0]?.passes ?? []).map((_, task) => {
    const best = Math.max(1, ...specialists.map(({ passes }) => passes[task] ?? 0));
    return specialists.filter(({ passes }) => passes[task] === best);
  });
  return specialists.map((specialist) =>
    Math.round((10_000 * sum(leaders.map((led) => (led.includes(specialist) ? 1 / led.length : 0)))) / leaders.length),
  );
}

/** The frontier with one entry for each trade of score for cost. Of those that tie, an accepted one is first, and then the oldest. */
export function tradesOf({ standouts }: TreeState): { version: Version; ties: Version[] }[] {
  const alike = Map.groupBy(standouts.frontier, (version) => `${scoreBpOf(version)} ${spentBy(version)}`);
  return [...alike.values()].flatMap((versions) => {
    const version = versions.find(({ status }) => status === 'accepted') ?? versions[0];
    return version ? { version, ties: versions.filter((other) => other !== version) } : [];
  });
}

export const tiesText = (ties: readonly unknown[]): string => (ties.length > 0 ? `${ties.length} more the same` : '');

const mention = (version: Version): { id: string; number: string } => ({ id: version.id, number: numberOf(version) });

export function frontierView(state: TreeState, shown = SHOWN_VERSIONS): FrontierView {
  const { frontier, specialists } = state.standouts;
  // Ties are the first to be left out, so that they hide no other trade.
  const trades = tradesOf(state);
  const kept = new Set(
    [...trades.map(({ version }) => version), ...trades.flatMap(({ ties }) => ties)].slice(0, shown),
  );
  const shares = sharesBp(specialists);
  return {
    tree: state.settings.tree,
    versions: frontier.filter((version) => kept.has(version)).map((version) => versionView(state, version)),
    specialists: specialists.map(({ version }, i) => ({ ...mention(version), shareBp: shares[i] ?? 0 })),
    merges: mergesWorthTrying(state).map((pair) => ({
      ...pair,
      parent: mention(pair.parent),
      merges: mention(pair.merges),
    })),
  };
}

export function pairText(parent: string, merges: string, counts: Omit<Pair, 'parent' | 'merges'>): string {
  return `${parent} + ${merges}: between them they pass ${counts.either} tasks, ${counts.onlyParent} only by ${parent} and ${counts.onlyMerges} only by ${merges}`;
}
