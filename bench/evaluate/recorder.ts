// Runs harnesses to find the replies that they lack.
import type { LiveModel } from '../../model/model.ts';
import { Replies, type RepliesOptions, unanswered } from '../../model/replies.ts';
import type { ReplySource } from '../../model/tape.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Slot } from '../../schema/tape.ts';
import type { Evaluator, PosedTask } from './evaluator.ts';
import { type RunPlan, type RunResult, solveAll, type TaskRuns } from './solve.ts';

export interface Plan {
  harness: SourceFile[];
  tasks: readonly PosedTask[];
  attempts: RunPlan[];
}

/** Enough to keep a local worker's one thread busy. */
const SOLVES_AT_ONCE = 4;

/** For one task: tells the source which requests a run makes before it has had any reply. */
function markingFirsts(source: ReplySource): ReplySource {
  const answered = new Set<number>();
  return async (slots) => {
    const replies = await source(slots.map((slot) => ({ ...slot, first: !answered.has(slot.run) })));
    for (const { run } of replies) answered.add(run);
    return replies;
  };
}

/** Stops early once the harness has used the fuel that would block it. */
export async function solveEach(
  evaluator: Evaluator,
  { harness, tasks, attempts }: Plan,
  limit: number,
  onTask?: (taskRuns: TaskRuns) => void,
): Promise<RunResult[][]> {
  let fuelLeft = evaluator.settings.policy.fuel;
  const results = await mapConcurrently(tasks, limit, async (task) => {
    if (fuelLeft < 0) return [];
    const taskRuns = await solveAll(
      { ...evaluator, replies: markingFirsts(evaluator.replies) },
      harness,
      task,
      attempts,
      fuelLeft,
    );
    fuelLeft -= taskRuns.fuel;
    onTask?.(taskRuns);
    return taskRuns.attempts;
  });
  return fuelLeft < 0 ? [] : results;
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
  const ran = await solveEach(evaluator, plan, SOLVES_AT_ONCE);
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
  const ran = await solveEach({ ...evaluator, replies }, plan, SOLVES_AT_ONCE);
  return { sent, used: ran.flat().flatMap(({ solve }) => solve.used) };
}

/** The slots that hold `count` replies to each task's first request in each run. */
export async function repeatSlots(evaluator: Evaluator, plan: Plan, count: number): Promise<MissingReply[]> {
  const ran = await solveEach({ ...evaluator, replies: async () => [] }, plan, SOLVES_AT_ONCE);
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
