// Runs harnesses to find the replies that they lack.
import type { LiveModel } from '../../model/model.ts';
import { Replies, type RepliesOptions, unanswered } from '../../model/replies.ts';
import { markingFirsts, type ReplySource } from '../../model/tape.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Slot } from '../../schema/tape.ts';
import { oneRound, runRounds, type Side } from '../trial.ts';
import type { Evaluator, PosedTask } from './evaluator.ts';
import { type RunPlan, type RunResult, solveAll, type TaskRuns } from './solve.ts';

export interface Plan {
  harness: SourceFile[];
  tasks: readonly PosedTask[];
  attempts: RunPlan[];
}

/** Enough to keep a local worker's one thread busy. */
const SOLVES_AT_ONCE = 4;

/** A harness with the source of its replies. */
export interface Recording extends Plan {
  replies: ReplySource;
}

/**
 * Takes each side's runs as far as its replies allow, and scores none. The sides have the same tasks, and take turns.
 * A side stops early once it has used the fuel that would block it, and then gives nothing.
 */
export async function solveSides(
  evaluator: Evaluator,
  recordings: readonly Recording[],
  tasksAtOnce: number,
  onTask?: (taskRuns: TaskRuns) => void,
): Promise<RunResult[][][]> {
  const fuelLeft = recordings.map(() => evaluator.settings.policy.fuel);
  const sides = recordings.map(
    ({ harness, attempts, replies }, s): Side<PosedTask, RunResult> =>
      async (task) => {
        const left = fuelLeft[s] ?? 0;
        if (left < 0) return [];
        const taskRuns = await solveAll(
          { ...evaluator, replies: markingFirsts(replies) },
          harness,
          task,
          attempts,
          left,
        );
        fuelLeft[s] = (fuelLeft[s] ?? 0) - taskRuns.fuel;
        onTask?.(taskRuns);
        return taskRuns.attempts;
      },
  );
  const { tasks = [], attempts = [] } = recordings[0] ?? {};
  const results = await runRounds(sides, tasks, oneRound(tasks.length, attempts.length), { tasksAtOnce });
  return results.map((side, s) => ((fuelLeft[s] ?? 0) < 0 ? [] : side));
}

async function solveEach(evaluator: Evaluator, plan: Plan): Promise<RunResult[][]> {
  return (await solveSides(evaluator, [{ ...plan, replies: evaluator.replies }], SOLVES_AT_ONCE)).flat();
}

/** Where a replay stops. */
export interface Gaps {
  /** Their replies may lead to more. */
  slots: MissingReply[];
  /** How many tasks, and how many runs of them, are unfinished. */
  tasks: number;
  runs: number;
}

export async function gapsIn(evaluator: Evaluator, plan: Plan): Promise<Gaps> {
  const ran = await solveEach(evaluator, plan);
  const tasks = ran.map((runs) => runs.flatMap(({ solve }) => (solve.end === 'missing' ? [solve.missing] : [])));
  return {
    slots: unanswered(tasks.flat(2)),
    tasks: tasks.filter((runs) => runs.length > 0).length,
    runs: tasks.flat().length,
  };
}

/** The requests that a replay sends, and the slots whose replies it reads. */
export async function replayed(evaluator: Evaluator, plan: Plan): Promise<{ sent: MissingReply[]; used: Slot[] }> {
  const sent: MissingReply[] = [];
  const replies: ReplySource = (slots) => {
    sent.push(...slots);
    return evaluator.replies(slots);
  };
  const ran = await solveEach({ ...evaluator, replies }, plan);
  return { sent, used: ran.flat().flatMap(({ solve }) => solve.used) };
}

/** The slots that hold `count` replies to each task's first request in each run. */
export async function repeatSlots(evaluator: Evaluator, plan: Plan, count: number): Promise<MissingReply[]> {
  const ran = await solveEach({ ...evaluator, replies: async () => [] }, plan);
  const firsts = ran.flat().flatMap(({ solve }) => (solve.end === 'missing' ? solve.missing.slice(0, 1) : []));
  return unanswered(
    firsts.flatMap((slot) => Array.from({ length: count }, (_, repeat) => ({ ...slot, repeat, first: true }))),
  );
}

/** The evaluator's tape, backed by a provider. */
export function repliesFor(
  { settings, replies, confidential }: Evaluator,
  live: LiveModel,
  kept: Pick<RepliesOptions, 'journal' | 'server'> = {},
): Replies {
  // Engine 1 has no way to make a call reject.
  return new Replies(live, {
    models: settings,
    tape: replies,
    confidential,
    answersTooLong: settings.engine > 1,
    ...kept,
  });
}
