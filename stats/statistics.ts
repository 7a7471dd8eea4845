/** The middle value of an odd number of values. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/**
 * The exact one-sided sign test: the chance that a fair coin gives at least `wins` in `wins + losses` throws.
 * Rounded up to whole bp, so comparing it with a policy's p is exact.
 */
export function signTestBp(wins: number, losses: number): number {
  const throws = BigInt(wins + losses);
  let ways = 1n;
  let tail = 0n;
  for (let k = 0n; k <= BigInt(losses); k++) {
    tail += ways;
    ways = (ways * (throws - k)) / (k + 1n);
  }
  const all = 2n ** throws;
  return Number((10_000n * tail + all - 1n) / all);
}

/** The fewest tasks gained, with none lost, that pass the sign test. */
export function fewestGains(maxPBp: number): number {
  let gains = 0;
  while (signTestBp(gains, 0) > maxPBp) gains++;
  return gains;
}

/** Student's t at 97.5%. The series is within 0.001 from four degrees of freedom up. */
function studentT(degrees: number): number {
  const few = [12.706, 4.303, 3.182, 2.776][degrees - 1];
  return few ?? 1.959964 + 2.372272 / degrees + 2.8225 / degrees ** 2 + 2.55585 / degrees ** 3 + 1.5895 / degrees ** 4;
}

/** A 95% t interval for the mean of each task's change in bp. One task gives no estimate of the spread. */
export function meanIntervalBp(changes: readonly number[]): [number, number] {
  const n = changes.length;
  if (n < 2) return [-10_000, 10_000];
  const mean = sum(changes) / n;
  const variance = sum(changes.map((change) => (change - mean) * (change - mean))) / (n - 1);
  const reach = studentT(n - 1) * Math.sqrt(variance / n);
  const clamp = (bp: number): number => Math.max(-10_000, Math.min(10_000, Math.round(bp))) || 0;
  return [clamp(mean - reach), clamp(mean + reach)];
}
