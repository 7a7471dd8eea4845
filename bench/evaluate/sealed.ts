// A look: a candidate and the head, run on the sealed tasks.
import type { Metric, SourceFile } from '../../schema/fields.ts';
import { contentId } from '../../schema/ids.ts';
import type { LookResult, SealedBench, SealedSet } from '../../schema/sealed.ts';
import { judgeLook } from '../../tree/rules/look-test.ts';
import { passes, type Side, tokenDeltaBp } from '../../tree/rules/measure.ts';
import { scoreTasks } from './evaluate.ts';
import type { Evaluator, EvaluatorSettings } from './evaluator.ts';

/** A run of a sealed task may use as much fuel as a run of a public one. */
export function sealedSettings(settings: EvaluatorSettings, publicTasks: number, set: SealedSet): EvaluatorSettings {
  const scale = Math.ceil((set.tasks * set.runs) / (publicTasks * settings.runs));
  const fuel = Math.min(scale * settings.policy.fuel, Number.MAX_SAFE_INTEGER);
  return { ...settings, runs: set.runs, policy: { ...settings.policy, fuel } };
}

export interface LookPlan {
  set: SealedSet;
  bench: SealedBench;
  look: number;
  metric: Metric;
  candidate: SourceFile[];
  head: SourceFile[];
}

/**
 * A side that lacks a reply or runs out of fuel fails the look, and nothing tells that from any other failure. A
 * harness could otherwise choose how it fails, to send a message or to get another try.
 */
export async function evaluateLook(evaluator: Evaluator, plan: LookPlan, onTask?: () => void): Promise<LookResult> {
  const { set, bench, look, metric } = plan;
  const sideOf = async (harness: SourceFile[]): Promise<Side> => {
    const evaluation = await scoreTasks(evaluator, { harness }, bench.tasks, onTask);
    return evaluation.end === 'scored' ? evaluation.side : [];
  };
  const [candidate, head] = await Promise.all([sideOf(plan.candidate), sideOf(plan.head)]);
  const results = contentId({ protocol: 'petri/look/1', salt: bench.salt, look, candidate, head });
  if (candidate.length === 0 || head.length === 0) return { passed: false, results };
  const totals = judgeLook(
    { candidate: candidate.map(passes), head: head.map(passes), tokenDeltaBp: tokenDeltaBp(candidate, head) },
    metric,
    { policy: evaluator.settings.policy, sealed: set },
  );
  return { passed: totals !== undefined, results, totals };
}
