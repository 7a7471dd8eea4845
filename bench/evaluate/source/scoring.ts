// How a version is screened, run and scored.

import { isFiltered, patchLimits } from '../../../schema/derived.ts';
import { contentId, sortFiles } from '../../../schema/ids.ts';
import { LIMITS } from '../../../schema/limits.ts';
import { isPrompt } from '../../../schema/patch.ts';
import type { ReportedRun } from '../../../schema/report.ts';
import { slotKey } from '../../../schema/slots.ts';
import type { EngineTask } from '../../../schema/tree-task.ts';
import { sum } from '../../../stats/statistics.ts';
import type { Evaluator } from '../evaluator.ts';
import type { Candidate, Evaluation, Fault, Scoring, TaskEvaluation, TaskSummary } from '../scoring.ts';
import { addsQuote, knowsAnswer, probesOf } from './leaks.ts';
import { patchFault } from './patch-guards.ts';
import { everyRun, outcomeOf, type RunResult, runTask, type TaskRuns } from './solve.ts';
import { runTrace, traceOf } from './trace.ts';

/** About two and a half minutes. A host saves its work between tasks, so one task has to fit its CPU limit. */
const TASK_FUEL = 1.5e10;

async function screen(
  { sandbox, settings }: Evaluator,
  { harness, parent, merge }: Candidate,
): Promise<Fault | undefined> {
  const fault = patchFault(parent, harness, patchLimits(settings.policy), merge, settings.commands);
  // A prompt has no code. A command is a program in any language, which only its own run can try.
  if (fault || settings.commands || isPrompt(harness)) return fault;
  return (await sandbox.typecheck({ engine: settings.engine, harness })).fault;
}

function resultOf(ran: RunResult): ReportedRun {
  const files = ran.solve.end === 'solved' ? sortFiles(ran.solve.files) : [];
  const solution = contentId({ protocol: 'petri/solution/1', files });
  const { outputTokens, cost } = ran;
  const score = { outcome: outcomeOf(ran) ?? 'harness-error', scoreBp: ran.test?.scoreBp };
  return { ...score, solution, tokens: ran.solve.tokens, outputTokens, cost };
}

function repeatsOf(runs: readonly RunResult[], { replies }: TaskRuns): TaskSummary['repeats'] {
  const onTape = new Set(replies.map(slotKey));
  return mergeRepeats(
    runs.map(({ solve: { used } }) => {
      const [first] = used;
      if (!first) return undefined;
      let held = 0;
      while (onTape.has(slotKey({ ...first, repeat: held }))) held++;
      return { held, used: used.filter((slot) => slot.request === first.request).length };
    }),
  );
}

function refusedCalls(runs: readonly RunResult[], { replies }: TaskRuns): number | undefined {
  const refused = new Set(replies.filter((reply) => reply.tooLong !== undefined || isFiltered(reply)).map(slotKey));
  return runs.flatMap(({ solve }) => solve.used).filter((slot) => refused.has(slotKey(slot))).length || undefined;
}

function mergeRepeats(all: TaskSummary['repeats'][]): TaskSummary['repeats'] {
  const known = all.filter((repeats) => repeats !== undefined);
  if (known.length === 0) return undefined;
  return { held: Math.min(...known.map(({ held }) => held)), used: Math.max(...known.map(({ used }) => used)) };
}

async function evaluateTask(
  evaluator: Evaluator,
  candidate: Candidate,
  task: EngineTask,
  before: readonly TaskSummary[],
): Promise<TaskEvaluation> {
  if (addsQuote(candidate, task))
    return { summary: { task: task.id, fuel: 0, leak: true, quoted: true, missing: [] }, missing: [] };
  const fuelLeft = Math.min(TASK_FUEL, evaluator.settings.policy.fuel - sum(before.map((summary) => summary.fuel)));
  const plans = [...probesOf(evaluator, candidate), ...everyRun(evaluator)];
  const taskRuns = await runTask(evaluator, candidate.harness, task, plans, fuelLeft);
  const summary: TaskSummary = { task: task.id, fuel: taskRuns.fuel, leak: false, missing: [] };
  // How far past the limit it got depends on how its runs were batched, which must not change the evidence.
  if (taskRuns.fuel > fuelLeft) return { summary: { ...summary, fuel: fuelLeft + 1 }, missing: [] };

  summary.leak = await knowsAnswer(evaluator, candidate, task, taskRuns);
  const runs = taskRuns.attempts.filter((ran) => !ran.empty);
  const missing = runs.flatMap(({ solve }) => (solve.end === 'missing' ? solve.missing : []));
  summary.missing = missing.map(({ request, run, repeat }) => ({ request, run, repeat }));
  if (missing.length > 0) return { summary, missing };

  const traced = runs.map((ran) => ({ ...runTrace(ran, task), run: ran.run }));
  const { trace, ...row } = traceOf(task.id, traced);
  return {
    summary: {
      ...summary,
      runs: runs.map(resultOf),
      ...row,
      repeats: repeatsOf(runs, taskRuns),
      refusedCalls: refusedCalls(runs, taskRuns),
    },
    trace,
    missing,
  };
}

function faultSoFar(evaluator: Evaluator, summaries: readonly TaskSummary[]): Fault | undefined {
  const { fuel } = evaluator.settings.policy;
  if (sum(summaries.map((summary) => summary.fuel)) > fuel) {
    return {
      blocked: 'too-costly',
      evidence: `Its evaluation needs more than the ${fuel} fuel that this tree allows. Look for a loop that does not end.`,
    };
  }
  const long = summaries.find((summary) => summary.fuel > TASK_FUEL);
  if (long) {
    const task = JSON.stringify(long.task);
    return {
      blocked: 'too-costly',
      evidence: `Its runs of task ${task} need more than the ${TASK_FUEL} fuel that one task may use.`,
    };
  }
  const leak = summaries.find((summary) => summary.leak);
  if (!leak) return undefined;
  const task = JSON.stringify(leak.task);
  const evidence = leak.quoted
    ? `It quotes task ${task}, and its parent does not. An example must not be one of the tree's tasks, so write your own.`
    : `With every model reply empty it passes task ${task}, and its parent does not.`;
  return { blocked: 'answer-leak', evidence };
}

function conclude(evaluator: Evaluator, summaries: readonly TaskSummary[]): Evaluation {
  const fault = faultSoFar(evaluator, summaries);
  if (fault) return { end: 'blocked', ...fault };
  const missing = [
    ...new Map(summaries.flatMap((summary) => summary.missing).map((slot) => [slotKey(slot), slot])).values(),
  ];
  if (missing.length > 0)
    return { end: 'not-scored', missing: { count: missing.length, slots: missing.slice(0, LIMITS.listedMissing) } };
  return {
    end: 'scored',
    side: summaries.map(({ task, runs = [] }) => ({ task, runs })),
    failures: summaries.flatMap((summary) => summary.failure ?? []),
    passes: summaries.flatMap((summary) => summary.passing ?? []),
    repeats: mergeRepeats(summaries.map((summary) => summary.repeats)),
    refusedCalls: sum(summaries.map((summary) => summary.refusedCalls ?? 0)) || undefined,
  };
}

export const SCORING: Scoring = { screen, evaluateTask, faultSoFar, conclude };
