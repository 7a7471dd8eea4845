import type { Metric, Outcome } from '../../../schema/fields.ts';
import type { Language } from '../../../schema/task.ts';
import type { Confirmation, Status, TreeView, VersionView } from '../../../schema/views.ts';
import { formatP, grouped, intervalText, percent, points } from '../../../schema/words.ts';
import { inRounds } from '../../../tree/rules/terms.ts';
import { changeText } from '../../../tree/views/change.ts';
import { dollars } from '../../../tree/views/costs.ts';

export const AIMS: Record<Metric, string> = { score: 'accuracy', tokens: 'cost' };

export const LANGUAGES: Record<Language, string> = {
  javascript: 'JavaScript',
  typescript: 'TypeScript',
  python: 'Python',
};

export const OUTCOMES: Record<Outcome, string> = {
  pass: 'passes',
  fail: 'fails',
  timeout: 'runs out of fuel',
  crash: 'runs out of memory or stack',
  'harness-error': 'fails in the harness',
};

/** The status whose shape and colour a look's state takes. */
export const LOOK_STATES: Record<Confirmation['state'], Status> = {
  recording: 'pending',
  verifying: 'pending',
  contested: 'contested',
  passed: 'accepted',
  failed: 'rejected',
  abandoned: 'withdrawn',
};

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

/** The head is not the best of all: a rejected version may score higher, and on a sealed tree so may an accepted one. */
export function headLabel({ sealed, totals }: TreeView): string {
  if (sealed) return "The head's public score";
  return totals.accepted > 0 ? 'Best accepted score' : "The root's score";
}

/** What a version must do to be accepted, for each aim. */
export function barsOf(tree: TreeView): Record<Metric, string> {
  const { policy, prices, sealed } = tree;
  const margin = percent(policy.tokenMarginBp);
  const saving = prices ? `cost ${margin} less` : `use ${margin} fewer tokens`;
  if (inRounds(tree) && !sealed) {
    return {
      tokens: `It must ${saving}, beyond chance, and score within ${points(policy.marginBp)} of the best head.`,
      score: `It must gain beyond chance, at p ≤ ${policy.maxPBp / 10_000}.`,
    };
  }
  return sealed
    ? {
        tokens: `It must ${saving} and score within ${points(policy.marginBp)}, on the public tasks and then on the sealed ones.`,
        score: `It must gain ${inRounds(tree) ? 'on the public tasks' : 'a public task in a mean run'}, and then beat the head on the sealed tasks.`,
      }
    : {
        tokens: `It must ${saving} and score no lower.`,
        score: `It must gain ${points(policy.marginBp)} and pass a sign test at p ≤ ${policy.maxPBp / 10_000}.`,
      };
}

/** How a scored child compares with its baseline. */
export interface Effect {
  deltaBp: number;
  lowBp: number;
  highBp: number;
  change: string;
  flips: string;
  /** Absent for a win on cost, which claims no gain for it to test. */
  p: string | undefined;
  interval: string;
}

export function effectOf(version: VersionView): Effect | undefined {
  const { parent, deltaBp, gained, lost, pBp, intervalBp } = version;
  if (parent === 'root' || deltaBp === undefined || pBp === undefined) return undefined;
  const [lowBp = -10_000, highBp = 10_000] = intervalBp ?? [];
  const flips = `${gained} gained, ${lost} lost`;
  return {
    deltaBp,
    lowBp,
    highBp,
    change: changeText(version),
    flips,
    p: version.metric === 'tokens' && ['CHEAPER', 'CONFIRMED'].includes(version.code) ? undefined : formatP(pBp),
    interval: intervalText(intervalBp),
  };
}
