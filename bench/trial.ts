// A trial is one harness on one task, once. This file says all that happens to it: a runner runs it, a scorer scores
// it, and `compare` asks for trials until the rule can answer.
import type { ReplySource } from '../model/tape.ts';
import type { Change } from '../schema/command-task.ts';
import { mapConcurrently } from '../schema/concurrent.ts';
import type { Outcome, SourceFile } from '../schema/fields.ts';
import type { TraceEvent } from '../schema/trace.ts';
import { type Answer, answerOf, nextRuns, type Paired, type Result, type Rule } from '../stats/rule.ts';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** In billionths of a dollar. Absent when a model has no price. */
  cost?: number;
}

/** What a harness did. */
export interface Trial {
  /** Which of the task's runs it is, from 0. Each run has replies of its own. */
  run: number;
  /** The answer to a text task. */
  output: string;
  /** The answer to a code task. */
  files: SourceFile[];
  /** The answer to a command task: what the harness changed in its working folder. */
  change?: Change;
  /** Set when the harness gave no answer through a fault of its own. Such a trial scores 0. */
  fault?: { outcome: Outcome; why: string };
  transcript: TraceEvent[];
  usage: Usage;
}

/**
 * Runs one kind of harness: runners/ has one for a prompt, one for wasm and one for a command. It rejects when the fault
 * is not the harness's, such as a provider's, so that is never scored. A command makes its own HTTP calls, so its runner
 * is made with a proxy, and does not read `replies`.
 */
export interface Runner<Harness, Task> {
  run(harness: Harness, task: Task, run: number, replies: ReplySource): Promise<Trial>;
}

export interface Score {
  /** From 0 to 10000. */
  scoreBp: number;
  /** What fell short, for a person to read. */
  why?: string;
}

/** Scores one kind of task. It rejects when it cannot tell, so a fault of its own is never a harness's zero. */
export interface Scorer<Task> {
  score(task: Task, trial: Trial): Promise<Score>;
}

/** One harness, ready to be tried. It gives a result for each of the runs of a task that it is asked for. */
export type Side<Task, Kept> = (task: Task, runs: readonly number[]) => Promise<Kept[]>;

export interface ScoredTrial extends Result, Score {
  trial: Trial;
}

/** A trial that ended in a fault of its harness scores 0, and no scorer sees it. */
export async function scoreTrial<Task>(scorer: Scorer<Task>, task: Task, trial: Trial): Promise<ScoredTrial> {
  const score = trial.fault ? { scoreBp: 0, why: trial.fault.why } : await scorer.score(task, trial);
  return { ...score, ...trial.usage, trial };
}

/** Makes a side of a harness: each of its trials is run and then scored. */
export function sideOf<Harness, Task>(
  harness: Harness,
  runner: Runner<Harness, Task>,
  scorer: Scorer<Task>,
  replies: ReplySource,
): Side<Task, ScoredTrial> {
  return (task, runs) =>
    mapConcurrently(runs, runs.length, async (run) =>
      scoreTrial(scorer, task, await runner.run(harness, task, run, replies)),
    );
}

export interface Pace {
  /** How many tasks are under way at once. With the default of one, they run in their order. */
  tasksAtOnce?: number;
  /** How many sides run a task at once. The default is all. */
  sidesAtOnce?: number;
  /** Hears how many of a round's trials are done. Rounds count from 1. */
  onProgress?(done: number, total: number, round: number): void;
}

/**
 * The one loop over tasks. `plan` says how many runs each task must have after the next round, or nothing when that is
 * all. Every side runs a task before the next task starts, so a provider that drifts treats the sides alike. Gives each
 * side's results, by task and then by run.
 */
export async function runRounds<Task, Kept>(
  sides: readonly Side<Task, Kept>[],
  tasks: readonly Task[],
  plan: (results: Kept[][][], round: number) => readonly number[] | undefined,
  { tasksAtOnce = 1, sidesAtOnce = sides.length, onProgress }: Pace = {},
): Promise<Kept[][][]> {
  const results = sides.map(() => tasks.map((): Kept[] => []));
  let had: readonly number[] = [];
  for (let round = 1; ; round++) {
    const wanted = plan(results, round);
    if (!wanted) return results;
    const due = tasks.map((task, i) => ({ task, runs: between(had[i] ?? 0, wanted[i] ?? 0) }));
    const total = sides.length * due.flatMap(({ runs }) => runs).length;
    let done = 0;
    await mapConcurrently(due, tasksAtOnce, ({ task, runs }, i) =>
      mapConcurrently(runs.length > 0 ? sides : [], sidesAtOnce, async (side, s) => {
        results[s]?.[i]?.push(...(await side(task, runs)));
        done += runs.length;
        onProgress?.(done, total, round);
      }),
    );
    had = wanted;
  }
}

/** The plan in which each task gets all its runs at once, as a tree's public tasks and a shard's do. */
export const oneRound =
  (tasks: number, runs: number) =>
  (_: unknown, round: number): number[] | undefined =>
    round === 1 ? new Array<number>(tasks).fill(runs) : undefined;

const between = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, i) => from + i);

export interface Comparison<Kept> extends Answer {
  /** Both sides' results for each task, in the tasks' order. */
  results: { a: Kept[]; b: Kept[] }[];
}

/** Says whether `b` is better than `a`. It runs trials in rounds, and stops when the rule can answer. */
export async function compare<Task, Kept extends Result>(
  a: Side<Task, Kept>,
  b: Side<Task, Kept>,
  tasks: readonly Task[],
  rule: Rule,
  pace?: Pace,
): Promise<Comparison<Kept>> {
  const paired = ([ofA = [], ofB = []]: Kept[][][]) => ofA.map((a, i) => ({ a, b: ofB[i] ?? [] }) satisfies Paired);
  const results = paired(await runRounds([a, b], tasks, (soFar) => nextRuns(rule, paired(soFar)), pace));
  return { ...answerOf(rule, results), results };
}
