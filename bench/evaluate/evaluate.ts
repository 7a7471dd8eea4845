// A version's evaluation, one task at a time. The host, the verifiers and `petri check` all go through here.
import { z } from 'zod';
import type { MissingReply, Sandbox } from '../../sandbox/api.ts';
import { Count, type SourceFile, TaskId } from '../../schema/fields.ts';
import { contentId, sortFiles } from '../../schema/ids.ts';
import { Evidence, Failure, LISTED_MISSING, type RunResult, TaskResults } from '../../schema/report.ts';
import { Slot, slotKey } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { cutText, oneLine } from '../../schema/text.ts';
import type { Trace } from '../../schema/trace.ts';
import type { Side } from '../../tree/rules/measure.ts';
import { sum } from '../../tree/rules/statistics.ts';
import { type Lab, requireEngine } from './evaluator.ts';
import { type Fault, patchFault } from './patch-guards.ts';
import { everyRun, outcomeOf, type Play, type Played, playTask } from './solve.ts';
import { failureTrace } from './trace.ts';

/** A harness, and its parent's unless it is a root. */
export interface Candidate {
  harness: SourceFile[];
  parent?: SourceFile[];
}

/** What is kept of a task once it has run. It is small, so a long evaluation can be saved and resumed. */
export const TaskSummary = z.object({
  task: TaskId,
  fuel: Count,
  leak: z.boolean(),
  missing: z.array(Slot),
  runs: TaskResults.shape.runs.optional(),
  failure: Failure.optional(),
  repeats: Evidence.shape.repeats,
});
export type TaskSummary = z.infer<typeof TaskSummary>;

export interface TaskEvaluation {
  summary: TaskSummary;
  trace?: Trace;
  missing: MissingReply[];
}

export type Evaluation =
  | ({ end: 'blocked' } & Fault)
  | { end: 'not-scored'; missing: NonNullable<Evidence['missing']> }
  | { end: 'scored'; side: Side; failures: Failure[]; repeats: Evidence['repeats'] };

/** The guards and the typecheck: all that can block a version before it runs. */
export async function screen(sandbox: Sandbox, { harness, parent }: Candidate): Promise<Fault | undefined> {
  return patchFault(parent, harness) ?? (await sandbox.check({ harness })).fault;
}

function resultOf(played: Played): RunResult {
  const files = played.solve.end === 'solved' ? sortFiles(played.solve.files) : [];
  const solution = contentId({ protocol: 'petri/solution/1', files });
  return { outcome: outcomeOf(played) ?? 'harness-error', solution, tokens: played.solve.tokens };
}

function repeatsOf(runs: readonly Played[], { replies }: Play): TaskSummary['repeats'] {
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

function mergeRepeats(all: TaskSummary['repeats'][]): TaskSummary['repeats'] {
  const known = all.filter((repeats) => repeats !== undefined);
  if (known.length === 0) return undefined;
  return { held: Math.min(...known.map(({ held }) => held)), used: Math.max(...known.map(({ used }) => used)) };
}

function failureOf(trace: Trace | undefined): Failure | undefined {
  const [commonest] = trace?.failures.toSorted((a, b) => b.runs.length - a.runs.length) ?? [];
  if (!trace || !commonest) return undefined;
  return {
    task: trace.task,
    failedRuns: sum(trace.failures.map((failure) => failure.runs.length)),
    outcome: commonest.outcome,
    why: oneLine(cutText(oneLine(commonest.output, 160), 240)),
    trace: contentId(trace),
  };
}

const passedEmpty = ({ attempts }: Play): boolean =>
  attempts.some((played) => played.empty && outcomeOf(played) === 'pass');

/** `before` holds the summaries of the tasks before this one, whose fuel is already spent. */
export async function evaluateTask(
  lab: Lab,
  { harness, parent }: Candidate,
  task: Task,
  before: readonly TaskSummary[],
): Promise<TaskEvaluation> {
  const fuelLeft = lab.settings.policy.fuel - sum(before.map((summary) => summary.fuel));
  const probes = parent ? everyRun(lab).map((attempt) => ({ ...attempt, empty: true })) : [];
  const play = await playTask(lab, harness, task, [...probes, ...everyRun(lab)], fuelLeft);
  const summary: TaskSummary = { task: task.id, fuel: play.fuel, leak: false, missing: [] };
  if (play.fuel > fuelLeft) return { summary, missing: [] };

  summary.leak = parent !== undefined && passedEmpty(play) && !passedEmpty(await playTask(lab, parent, task, probes));
  const runs = play.attempts.filter((played) => !played.empty);
  const missing = runs.flatMap(({ solve }) => (solve.end === 'missing' ? solve.missing : []));
  summary.missing = missing.map(({ request, run, repeat }) => ({ request, run, repeat }));
  if (missing.length > 0) return { summary, missing };

  const trace = failureTrace(task.id, runs);
  return {
    summary: { ...summary, runs: runs.map(resultOf), failure: failureOf(trace), repeats: repeatsOf(runs, play) },
    trace,
    missing,
  };
}

/** Why the evaluation ends after these tasks, if it does. */
export function faultSoFar(lab: Lab, summaries: readonly TaskSummary[]): Fault | undefined {
  const { fuel } = lab.settings.policy;
  if (sum(summaries.map((summary) => summary.fuel)) > fuel) {
    return {
      blocked: 'too-costly',
      evidence: `Its evaluation needs more than the ${fuel} fuel that this tree allows. Look for a loop that does not end.`,
    };
  }
  const leak = summaries.find((summary) => summary.leak);
  const evidence = `With every model reply empty it passes task ${JSON.stringify(leak?.task)}, and its parent does not.`;
  return leak && { blocked: 'answer-leak', evidence };
}

export function conclude(lab: Lab, summaries: readonly TaskSummary[]): Evaluation {
  const fault = faultSoFar(lab, summaries);
  if (fault) return { end: 'blocked', ...fault };
  const missing = [
    ...new Map(summaries.flatMap((summary) => summary.missing).map((slot) => [slotKey(slot), slot])).values(),
  ];
  if (missing.length > 0)
    return { end: 'not-scored', missing: { count: missing.length, slots: missing.slice(0, LISTED_MISSING) } };
  return {
    end: 'scored',
    side: summaries.map(({ task, runs = [] }) => ({ task, runs })),
    failures: summaries.flatMap((summary) => summary.failure ?? []),
    repeats: mergeRepeats(summaries.map((summary) => summary.repeats)),
  };
}

export type OnTask = (evaluation: TaskEvaluation, done: number) => void;

/** Scores a harness that is known to pass the guards. */
export async function scoreTasks(
  lab: Lab,
  candidate: Candidate,
  tasks: readonly Task[],
  onTask?: OnTask,
): Promise<Evaluation> {
  requireEngine(lab.settings);
  const summaries: TaskSummary[] = [];
  for (const task of tasks) {
    const evaluation = await evaluateTask(lab, candidate, task, summaries);
    summaries.push(evaluation.summary);
    onTask?.(evaluation, summaries.length);
    if (faultSoFar(lab, summaries)) break;
  }
  return conclude(lab, summaries);
}

export async function evaluate(
  lab: Lab,
  candidate: Candidate,
  tasks: readonly Task[],
  onTask?: OnTask,
): Promise<Evaluation> {
  requireEngine(lab.settings);
  const fault = await screen(lab.sandbox, candidate);
  return fault ? { end: 'blocked', ...fault } : scoreTasks(lab, candidate, tasks, onTask);
}
