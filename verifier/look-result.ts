// A look: a candidate and the head, run on the sealed tasks.

import { z } from 'zod';
import { evaluateSides } from '../bench/evaluate/evaluate.ts';
import type { Evaluator, EvaluatorSettings } from '../bench/evaluate/evaluator.ts';
import { RepliesMissing, wasmRunner } from '../bench/runners/wasm.ts';
import { engineScorer } from '../bench/scorers/tests.ts';
import { type Comparison, compare, type Pace, type Side, sideOf } from '../bench/trial.ts';
import type { ReplySource } from '../model/tape.ts';
import { Bp, Count, type SourceFile } from '../schema/fields.ts';
import { contentId } from '../schema/ids.ts';
import { type ObjectSource, readVersionFiles } from '../schema/objects.ts';
import type { LookResult, SealedBench, SealedSet } from '../schema/sealed.ts';
import { type EngineTask, engineTask } from '../schema/tree-task.ts';
import { isCandidate, type Result, type Rule } from '../stats/rule.ts';
import { requireSealed } from '../tree/rules/admit-sealed.ts';
import { passes, tokenDeltaBp } from '../tree/rules/measure.ts';
import { fallOf } from '../tree/rules/sealed.ts';
import { judgeLook, publishedCostBp } from '../tree/rules/sign-rule.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { aimOf, inRounds, ruleOfLook, termsOf } from '../tree/rules/terms.ts';
import type { Look } from '../tree/rules/version.ts';
import { resultsOf, type SavedWork, savedSide, savedSteps, UNSAVED } from './saved-work.ts';

/** A run of a sealed task may use as much fuel as a run of a public one. */
export function sealedSettings(settings: EvaluatorSettings, publicTasks: number, set: SealedSet): EvaluatorSettings {
  const scale = Math.ceil((set.tasks * set.runs) / (publicTasks * settings.runs));
  const fuel = Math.min(scale * settings.policy.fuel, Number.MAX_SAFE_INTEGER);
  return { ...settings, runs: set.runs, policy: { ...settings.policy, fuel } };
}

export interface LookPlan {
  state: TreeState;
  objects: ObjectSource;
  saved?: SavedWork;
  /** Its replies are the look's sealed tapes. */
  evaluator: Evaluator;
  /** For a recorder: each side's tapes, backed by a provider. */
  replies?: Record<'candidate' | 'head', ReplySource>;
  bench: SealedBench;
  look: Look;
}

interface LookSide {
  /** Where its results are saved. */
  list: string;
  harness: SourceFile[];
  replies: ReplySource;
}

/** What a look's hash covers, and what it publishes. */
interface Outcome extends Pick<LookResult, 'totals' | 'undecided'> {
  candidate: readonly unknown[];
  head: readonly unknown[];
}

/** It is salted, so that nobody without the sealed key can test a guess at the results. */
export const lookHash = (results: Pick<Outcome, 'candidate' | 'head'> & { salt: string; look: number }): string =>
  contentId({ protocol: 'petri/look/1', ...results });

const NO_RESULTS: Outcome = { candidate: [], head: [] };

const Kept = z.object({ scoreBp: Bp, inputTokens: Count, outputTokens: Count, cost: Count.optional() });

type LookAt = Pick<LookPlan, 'state' | 'bench' | 'look'>;

/** A saving may lose only what the heads before it have not lost already. */
export function ruleOf({ state, look }: Omit<LookAt, 'bench'>): Rule {
  const { set, looks } = requireSealed(state);
  const allowedLossBp = state.settings.policy.marginBp - fallOf(looks.slice(0, look.number - 1));
  return ruleOfLook(termsOf(state.settings, { metric: look.version.metric, allowedLossBp }), set);
}

function outcomeOf({ version: { metric } }: Look, found: Comparison<Result>): Outcome {
  const { aBp: headScoreBp, bBp: scoreBp, gained, lost, pBp, intervalBp, cost, results } = found;
  const totals = { scoreBp, headScoreBp, gained, lost, pBp, intervalBp, tokenDeltaBp: publishedCostBp(cost.changeBp) };
  const hashed = { candidate: results.map(({ b }) => b), head: results.map(({ a }) => a) };
  if (metric === 'tokens' ? found.saves : found.verdict === 'better') return { ...hashed, totals };
  // The size of a look's tapes already shows whether it gave up early, so this tells authors next to nothing more.
  return { ...hashed, undecided: isCandidate(found, aimOf(metric)) || undefined };
}

function resultFrom({ bench, look }: LookAt, { candidate, head, totals, undecided }: Outcome): LookResult {
  const results = lookHash({ salt: bench.salt, look: look.number, candidate, head });
  return { passed: totals !== undefined, results, totals, undecided };
}

/** What is signed of a look in rounds. With no comparison, a side lacked a trial or a reply. */
export const lookResultOf = (at: LookAt, found: Comparison<Result> | undefined): LookResult =>
  resultFrom(at, found ? outcomeOf(at.look, found) : NO_RESULTS);

async function lookInRounds(plan: LookPlan, sides: LookSide[], pace: Pace): Promise<Outcome> {
  const { evaluator, bench, look, saved = UNSAVED } = plan;
  const [candidate, head] = await Promise.all(
    sides.map(async ({ list, harness, replies }): Promise<Side<EngineTask, Result>> => {
      const scorer = engineScorer({ ...evaluator, replies });
      const side = sideOf<SourceFile[], EngineTask>(harness, wasmRunner(evaluator), scorer, replies);
      const { take } = await savedSteps(saved, list, z.array(Kept));
      return (task, runs) => take(async () => z.array(Kept).parse(await side(task, runs)));
    }),
  );
  if (!candidate || !head) throw new Error('A look has two sides.');
  return outcomeOf(look, await compare(head, candidate, bench.tasks.map(engineTask), ruleOf(plan), pace));
}

/** Format 2 gives every task all the set's runs. */
async function lookAtOnce(plan: LookPlan, sides: LookSide[], pace: Pace): Promise<Outcome> {
  const { state, evaluator, bench, look, saved = UNSAVED } = plan;
  const plans = await Promise.all(sides.map(({ list, harness }) => savedSide(saved, list, { harness })));
  const evaluations = await evaluateSides(evaluator, plans, bench.tasks, pace);
  const [candidate = [], head = []] = evaluations.map((side) => (side.end === 'scored' ? side.side : []));
  if (candidate.length === 0 || head.length === 0) return { candidate, head };
  const totals = judgeLook(
    { candidate: candidate.map(passes), head: head.map(passes), tokenDeltaBp: tokenDeltaBp(candidate, head) },
    look.version.metric,
    { policy: evaluator.settings.policy, sealed: requireSealed(state).set },
  );
  return { candidate, head, totals };
}

/**
 * A side that lacks a reply fails the look, and nothing tells that from any other failure. A harness could otherwise
 * choose how it fails, to send a message or to get another try.
 */
export async function runLook(plan: LookPlan, pace: Pace = {}): Promise<LookResult> {
  const { state, objects, look, saved = UNSAVED } = plan;
  const sides = await Promise.all(
    (['candidate', 'head'] as const).map(async (name) => ({
      list: `${resultsOf(look.version.id)}look-${look.number}-${look.tapes}-${name}`,
      harness: await readVersionFiles(objects, (name === 'head' ? look.against : look.version).id),
      replies: plan.replies?.[name] ?? plan.evaluator.replies,
    })),
  );
  const run = inRounds(state.settings) ? lookInRounds : lookAtOnce;
  const outcome = await run(plan, sides, { sidesAtOnce: saved.sidesAtOnce, ...pace }).catch((error: unknown) => {
    if (error instanceof RepliesMissing) return NO_RESULTS;
    throw error;
  });
  return resultFrom(plan, outcome);
}
