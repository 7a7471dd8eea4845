// What a version must show in a tree, as the terms of the rule that `petri compare` uses too.
import type { Metric } from '../../schema/fields.ts';
import { formatOf } from '../../schema/formats.ts';
import type { Finding, TreeCreated } from '../../schema/messages.ts';
import { type ReportedRun, type Side, scoreOfRun } from '../../schema/report.ts';
import type { SealedSet } from '../../schema/sealed.ts';
import type { Policy } from '../../schema/settings.ts';
import { tasksToShow } from '../../stats/estimates.ts';
import { answerOf, fixedRule, isCandidate, lookRule, type Paired, type Result, type Rule } from '../../stats/rule.ts';

export interface Terms extends Pick<TreeCreated, 'tree' | 'format' | 'policy' | 'prices'> {
  sealed?: Pick<SealedSet, 'tasks' | 'runs' | 'looks'>;
  metric: Metric;
  /** The score that a cheaper version may give up. Absent, it is all of the tree's margin. */
  allowedLossBp?: number;
}

export function termsOf(
  { tree, format, policy, prices, sealed }: Omit<Terms, 'metric' | 'allowedLossBp'>,
  { metric, allowedLossBp }: Pick<Terms, 'metric' | 'allowedLossBp'> = { metric: 'score' },
): Terms {
  const set = sealed && { tasks: sealed.tasks, runs: sealed.runs, looks: sealed.looks };
  return { tree, format, policy, prices, sealed: set, metric, allowedLossBp };
}

/** Formats 1 and 2 have a rule of their own, in sign-rule.ts. */
export const inRounds = (settings: Pick<TreeCreated, 'tree' | 'format'>): boolean =>
  formatOf(settings).rule === 'rounds';

const marginsOf = ({ maxPBp, marginBp, tokenMarginBp }: Policy, allowedLossBp = marginBp) => ({
  maxPBp,
  marginBp,
  savingBp: tokenMarginBp,
  allowedLossBp,
});

export const aimOf = (metric: Metric): 'saving' | 'score' => (metric === 'tokens' ? 'saving' : 'score');

export function ruleOfLook(
  { policy, metric, allowedLossBp }: Terms,
  { runs, looks }: Pick<SealedSet, 'runs' | 'looks'>,
): Rule {
  return lookRule(runs, { ...marginsOf(policy, allowedLossBp), looks, aim: aimOf(metric) });
}

/** A version's public score stands for good, and every later version is measured on it. So all its runs are one round. */
export const ruleOfCheck = ({ policy, allowedLossBp }: Terms, runs: number): Rule =>
  fixedRule(runs, marginsOf(policy, allowedLossBp));

export function resultOf({ tokens, outputTokens = 0, cost, ...run }: ReportedRun): Result {
  return { scoreBp: scoreOfRun(run), inputTokens: tokens - outputTokens, outputTokens, cost };
}

const pairsOf = (candidate: Side, baseline: Side): Paired[] =>
  candidate.map(({ runs }, i) => ({ a: baseline[i]?.runs.map(resultOf) ?? [], b: runs.map(resultOf) }));

/** The rule's answer on the public tasks, as a check signs it. */
export function findingOf(candidate: Side, baseline: Side, terms: Terms): Finding {
  const pairs = pairsOf(candidate, baseline);
  const answer = answerOf(ruleOfCheck(terms, candidate[0]?.runs.length ?? 1), pairs);
  const { verdict, intervalBp, pBp, cost, saves, tasksNeeded } = answer;
  const { sealed, metric } = terms;
  const look = sealed &&
    isCandidate(answer, aimOf(metric)) && {
      lookTasks: Math.min(tasksToShow(ruleOfLook(terms, sealed), pairs), Number.MAX_SAFE_INTEGER),
    };
  return { verdict, intervalBp, pBp, cost: cost.verdict, saves, tasksNeeded, ...look };
}
