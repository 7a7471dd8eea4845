import type { Metric } from '../../../schema/fields.ts';
import type { VersionView } from '../../../schema/views.ts';
import { dollars } from '../../../tree/views/costs.ts';
import { formatP } from '../../../tree/views/explain.ts';
import { signedBp } from '../../../tree/views/words.ts';

export const AIMS: Record<Metric, string> = { score: 'accuracy', tokens: 'cost' };

export const grouped = (count: number): string => count.toLocaleString('en-US');
export const percent = (bp: number): string => `${Math.round(bp / 10) / 10}%`;
export const change = (bp: number): string => signedBp(bp).replace('-', '−');
export const percentChange = (bp: number): string => `${bp < 0 ? '−' : '+'}${percent(Math.abs(bp))}`;

/** What a task costs: dollars in a tree with prices, and otherwise tokens. */
export function spending({ tokensPerTask = 0, costPerTask }: Pick<VersionView, 'tokensPerTask' | 'costPerTask'>): {
  amount: number;
  value: string;
  unit: string;
} {
  return costPerTask === undefined
    ? { amount: tokensPerTask, value: grouped(tokensPerTask), unit: 'tokens a task' }
    : { amount: costPerTask, value: dollars(costPerTask), unit: 'a task' };
}

export const utcTime = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;

/** A status code as words: `WITHIN_NOISE` is "within noise". */
export function codeWords({ code }: Pick<VersionView, 'code'>): string {
  return code === 'INSUFFICIENT_VERIFICATIONS' ? 'waiting for keys' : code.toLowerCase().replace(/[-_]/g, ' ');
}

/** How a scored child compares with its baseline. */
export interface Effect {
  deltaBp: number;
  lowBp: number;
  highBp: number;
  flips: string;
  p: string;
  interval: string;
}

export function effectOf({ parent, deltaBp, gained, lost, pBp, intervalBp = [] }: VersionView): Effect | undefined {
  if (parent === 'root' || deltaBp === undefined || pBp === undefined) return undefined;
  const [lowBp = -10_000, highBp = 10_000] = intervalBp;
  const interval = `${change(lowBp)} to ${change(highBp)}`;
  return { deltaBp, lowBp, highBp, flips: `${gained} gained, ${lost} lost`, p: formatP(pBp), interval };
}
