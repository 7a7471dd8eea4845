// What a version must show on the public tasks to get a look, and on the sealed tasks to pass it.
import type { Metric } from '../../schema/fields.ts';
import type { Measurement } from '../../schema/messages.ts';
import type { LookTotals, SealedSet } from '../../schema/sealed.ts';
import type { Policy } from '../../schema/settings.ts';
import { type Chance, chanceBp, permutationTest } from '../../stats/permutation.ts';
import { sum } from '../../stats/statistics.ts';

export type PublicNumbers = Pick<Measurement, 'runs' | 'deltaMedianBp' | 'tokenDeltaBp'> & { netPasses?: number };

/** One task's worth gained over the runs, or for a version that aims at cost the saving with no clear loss. */
export function isCandidate(numbers: PublicNumbers, metric: Metric, policy: Policy): boolean {
  const { runs, deltaMedianBp, tokenDeltaBp, netPasses = 0 } = numbers;
  if (metric === 'score') return netPasses >= runs;
  return tokenDeltaBp <= -policy.tokenMarginBp && deltaMedianBp >= -policy.marginBp;
}

export interface LookTerms {
  policy: Policy;
  sealed: Pick<SealedSet, 'tasks' | 'runs' | 'looks'>;
}

export interface Comparison {
  /** For each task, the runs that the candidate passed. */
  candidate: readonly number[];
  head: readonly number[];
  tokenDeltaBp: number;
}

/** A published figure is a harness's only way to send a number out, so it is coarse and bounded. */
const LARGEST_TOKEN_DELTA_BP = 100_000;

/** Every look gets an equal share of the tree's p, so all of them together stay within it. */
export const isSignificant = ({ ways, of }: Chance, { policy, sealed }: LookTerms): boolean =>
  ways * 10_000n * BigInt(sealed.looks) <= of * BigInt(policy.maxPBp);

/** Gives the totals if the candidate passes, and otherwise nothing. */
export function judgeLook(comparison: Comparison, metric: Metric, terms: LookTerms): LookTotals | undefined {
  const { candidate, head, tokenDeltaBp } = comparison;
  const { policy, sealed } = terms;
  if (metric === 'tokens' && tokenDeltaBp > -policy.tokenMarginBp) return undefined;
  const changes = candidate.map((passes, task) => passes - (head[task] ?? 0));
  // A saving must beat the head less the margin. Each task is in thousandths, rounded against the candidate.
  const overMargin = (change: number): number =>
    Math.floor((1000 * change) / sealed.runs) + Math.floor(policy.marginBp / 10);
  const chance = permutationTest(metric === 'tokens' ? changes.map(overMargin) : changes);
  if (!isSignificant(chance, terms)) return undefined;
  const meanBp = (passes: readonly number[]): number =>
    Math.floor((10_000 * sum(passes)) / (passes.length * sealed.runs));
  return {
    scoreBp: meanBp(candidate),
    headScoreBp: meanBp(head),
    gained: changes.filter((change) => change > 0).length,
    lost: changes.filter((change) => change < 0).length,
    pBp: chanceBp(chance),
    tokenDeltaBp: Math.min(Math.trunc(tokenDeltaBp / 100) * 100, LARGEST_TOKEN_DELTA_BP) || 0,
  };
}

/** The fewest sealed tasks gained, with none lost, that pass a look. */
export function fewestSealedGains(terms: LookTerms): number {
  let gains = 1;
  while (!isSignificant({ ways: 1n, of: 2n ** BigInt(gains) }, terms)) gains++;
  return gains;
}
