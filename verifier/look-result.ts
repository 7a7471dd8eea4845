// A look: a candidate and the head, run on the sealed tasks.

import type { Evaluator, EvaluatorSettings } from '../bench/evaluate/evaluator.ts';
import type { Evaluation } from '../bench/evaluate/scoring.ts';
import type { Metric } from '../schema/fields.ts';
import { contentId } from '../schema/ids.ts';
import type { Side } from '../schema/report.ts';
import type { LookResult, SealedBench, SealedSet } from '../schema/sealed.ts';
import { judgeLook } from '../tree/rules/look-test.ts';
import { passes, tokenDeltaBp } from '../tree/rules/measure.ts';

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
}

/**
 * `evaluations` are the candidate's and the head's.
 *
 * A side that lacks a reply or runs out of fuel fails the look, and nothing tells that from any other failure. A
 * harness could otherwise choose how it fails, to send a message or to get another try.
 */
export function concludeLook(
  evaluator: Evaluator,
  { set, bench, look, metric }: LookPlan,
  evaluations: readonly Evaluation[],
): LookResult {
  const [candidate = [], head = []] = evaluations.map((side): Side => (side.end === 'scored' ? side.side : []));
  const results = contentId({ protocol: 'petri/look/1', salt: bench.salt, look, candidate, head });
  if (candidate.length === 0 || head.length === 0) return { passed: false, results };
  const totals = judgeLook(
    { candidate: candidate.map(passes), head: head.map(passes), tokenDeltaBp: tokenDeltaBp(candidate, head) },
    metric,
    { policy: evaluator.settings.policy, sealed: set },
  );
  return { passed: totals !== undefined, results, totals };
}
