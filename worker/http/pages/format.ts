import type { Metric, Outcome } from '../../../schema/fields.ts';
import type { Language } from '../../../schema/task.ts';
import type { Confirmation, Status, StatusCode, TreeView, VersionView } from '../../../schema/views.ts';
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

const CODE_WORDS: Record<StatusCode, string> = {
  ROOT_BASELINE: 'the baseline',
  WIN: 'scores higher',
  CHEAPER: 'costs less',
  CONFIRMED: 'won on the sealed tasks',
  REGRESSION: 'scores lower',
  WITHIN_NOISE: 'no clear gain',
  UNDECIDED: 'undecided',
  NOT_CONFIRMED: 'no win on the sealed tasks',
  NOT_REPRODUCED: 'no win for a verifier',
  UNCHECKED: 'waiting for the host',
  NOT_SCORED: 'waiting for replies',
  INSUFFICIENT_VERIFICATIONS: 'waiting for keys',
  UNCONFIRMED: 'waiting for the sealed tasks',
  CONTESTED: 'results differ',
  WITHDRAWN: 'by its author',
  'patch-out-of-bounds': 'changes a file that it may not',
  'patch-too-large': 'changes too much',
  'sandbox-violation': 'reaches outside the sandbox',
  'contract-violation': 'breaks the contract',
  'typecheck-failed': 'typecheck failed',
  'answer-leak': 'holds an answer',
  'too-costly': 'needs too much fuel',
};

export const codeWords = ({ code }: Pick<VersionView, 'code'>): string => CODE_WORDS[code];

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
  p: string;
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
    p: formatP(pBp),
    interval: intervalText(intervalBp),
  };
}
