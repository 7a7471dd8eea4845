// The rule of formats 1 and 2, which their stored verdicts rest on: a sign test on the public tasks, and for a look a
// permutation test over a fixed number of runs.
import type { Metric } from '../../schema/fields.ts';
import type { Measurement } from '../../schema/messages.ts';
import type { LookTotals, SealedSet } from '../../schema/sealed.ts';
import type { Policy } from '../../schema/settings.ts';
import type { StatusCode } from '../../schema/views.ts';
import { type Chance, chanceBp, permutationTest } from '../../stats/permutation.ts';
import { signTestBp, sum } from '../../stats/statistics.ts';

export type PublicNumbers = Pick<Measurement, 'runs' | 'deltaMedianBp' | 'tokenDeltaBp'> & { netPasses?: number };

export function judgeBySigns(numbers: Measurement, metric: Metric, policy: Policy): StatusCode {
  const { deltaMedianBp: delta, gained, lost, tokenDeltaBp } = numbers;
  if (delta >= policy.marginBp && signTestBp(gained, lost) <= policy.maxPBp) return 'WIN';
  if (metric === 'tokens' && delta >= 0 && lost <= gained && tokenDeltaBp <= -policy.tokenMarginBp) return 'CHEAPER';
  return delta <= -policy.marginBp && signTestBp(lost, gained) <= policy.maxPBp ? 'REGRESSION' : 'WITHIN_NOISE';
}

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
export const publishedCostBp = (changeBp: number): number => Math.min(Math.trunc(changeBp / 100) * 100, 100_000) || 0;

/** Every look gets an equal share of the tree's p, so all of them together stay within it. */
const isSignificant = ({ ways, of }: Chance, { policy, sealed }: LookTerms): boolean =>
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
    tokenDeltaBp: publishedCostBp(tokenDeltaBp),
  };
}
