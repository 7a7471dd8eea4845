import { gcd } from './chance.ts';
import { sum } from './statistics.ts';

/** An exact probability. */
export interface Chance {
  ways: bigint;
  of: bigint;
}

/**
 * How many subsets of `weights` sum to at most `limit`: the first coefficients of P = Π(1 + x^w), added up. They follow
 * from x·P' = Σ w·Q(w), where Q(w) = P·x^w / (1 + x^w). So the work grows with the distinct weights, not with all.
 */
function subsetsUpTo(weights: readonly number[], limit: number): bigint {
  // `later` is a ring of Q's next `weight` coefficients.
  const groups = [...Map.groupBy(weights, (weight) => weight)].map(([weight, same]) => ({
    weight,
    factor: BigInt(weight * same.length),
    later: new Array<bigint>(weight).fill(0n),
  }));
  let total = 0n;
  for (let k = 0; k <= limit; k++) {
    let scaled = 0n;
    for (const { weight, factor, later } of groups) scaled += factor * (later[k % weight] ?? 0n);
    const coefficient = k === 0 ? 1n : scaled / BigInt(k);
    for (const { weight, later } of groups) later[k % weight] = coefficient - (later[k % weight] ?? 0n);
    total += coefficient;
  }
  return total;
}

/**
 * The exact one-sided paired permutation test: of all the ways to give each whole-number change a sign, the share whose
 * sum is at least the sum that was seen.
 */
export function permutationTest(changes: readonly number[]): Chance {
  const sizes = changes.filter((change) => change !== 0).map(Math.abs);
  const unit = sizes.reduce(gcd, 0) || 1;
  const weights = sizes.map((size) => size / unit);
  const losses = -sum(changes.filter((change) => change < 0)) / unit;
  const gains = sum(weights) - losses;
  const of = 2n ** BigInt(weights.length);
  // The distribution is symmetric, so the shorter tail is counted.
  return { ways: losses < gains ? subsetsUpTo(weights, losses) : of - subsetsUpTo(weights, gains - 1), of };
}

/** Rounded up. */
export const chanceBp = ({ ways, of }: Chance): number => Number((10_000n * ways + of - 1n) / of);
