// Runs a harness and buys each reply that it stops at.

import { type Cost, totalOf } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import type { ReplySource } from '../../model/tape.ts';
import { type Bought, ReplyIndex } from '../../model/tape.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { modelFor } from '../../schema/settings.ts';
import { slotKey } from '../../schema/slots.ts';
import type { Reply } from '../../schema/tape.ts';
import type { Evaluator, PosedTask } from './evaluator.ts';
import { type RunPlan, type RunResult, solveAll, type TaskRuns } from './solve.ts';

export interface Plan {
  harness: SourceFile[];
  tasks: readonly PosedTask[];
  attempts: RunPlan[];
}

/** Enough to keep a local worker's one thread busy. */
const SOLVES_AT_ONCE = 4;

/** Stops early once the harness has used the fuel that would block it. */
async function solveEach(
  evaluator: Evaluator,
  { harness, tasks, attempts }: Plan,
  limit: number,
  onTask?: (taskRuns: TaskRuns) => void,
): Promise<RunResult[][]> {
  let fuelLeft = evaluator.settings.policy.fuel;
  const results = await mapConcurrently(tasks, limit, async (task) => {
    if (fuelLeft < 0) return [];
    const taskRuns = await solveAll(evaluator, harness, task, attempts, fuelLeft);
    fuelLeft -= taskRuns.fuel;
    onTask?.(taskRuns);
    return taskRuns.attempts;
  });
  return fuelLeft < 0 ? [] : results;
}

export const distinctSlots = (slots: readonly MissingReply[]): MissingReply[] => [
  ...new Map(slots.map((slot) => [slotKey(slot), slot])).values(),
];

/** Where a replay stops. */
export interface Gaps {
  /** Their replies may lead to more. */
  slots: MissingReply[];
  /** How many tasks, and how many runs of them, are unfinished. */
  tasks: number;
  runs: number;
}

export async function gapsIn(evaluator: Evaluator, plans: readonly Plan[]): Promise<Gaps> {
  const ran = await Promise.all(plans.map((plan) => solveEach(evaluator, plan, SOLVES_AT_ONCE)));
  const tasks = ran.flat().map((runs) => runs.flatMap(({ solve }) => (solve.end === 'missing' ? [solve.missing] : [])));
  return {
    slots: distinctSlots(tasks.flat(2)),
    tasks: tasks.filter((runs) => runs.length > 0).length,
    runs: tasks.flat().length,
  };
}

/** The slots that hold `count` replies to each task's first request in each run. */
export async function repeatSlots(evaluator: Evaluator, plan: Plan, count: number): Promise<MissingReply[]> {
  const ran = await solveEach({ ...evaluator, replies: async () => [] }, plan, SOLVES_AT_ONCE);
  const firsts = ran.flat().flatMap(({ solve }) => (solve.end === 'missing' ? solve.missing.slice(0, 1) : []));
  return distinctSlots(firsts.flatMap((slot) => Array.from({ length: count }, (_, repeat) => ({ ...slot, repeat }))));
}

/** Buys each slot at most once. After its first failure it buys nothing more. */
export class Recorder {
  /** Replays the tape, and then what has been bought. */
  readonly replay: Evaluator;
  readonly #live: LiveModel;
  readonly #bought = new ReplyIndex();
  readonly #buying = new Map<string, Promise<unknown>>();
  readonly #failed = new AbortController();
  readonly #costs = new Map<string, Cost>();
  readonly #save: ((bought: Bought) => void) | undefined;

  /** `earlier` holds replies that were bought before and are not on the tape yet. `save` may throw to refuse a new one. */
  constructor(evaluator: Evaluator, live: LiveModel, earlier: readonly Reply[] = [], save?: (bought: Bought) => void) {
    this.#live = live;
    this.#save = save;
    this.#bought.add(earlier);
    this.replay = {
      ...evaluator,
      replies: async (slots) => [...(await evaluator.replies(slots)), ...(await this.#bought.source(slots))],
    };
  }

  /** How many slots it has set out to buy. */
  get asked(): number {
    return this.#buying.size;
  }

  /** Those of the slots that have no reply yet. */
  async lacking(slots: MissingReply[]): Promise<MissingReply[]> {
    const held = new Set((await this.replay.replies(slots)).map(slotKey));
    return slots.filter((slot) => !held.has(slotKey(slot)));
  }

  /** It waits for every call that it started, even when one fails. */
  readonly source: ReplySource = async (slots) => {
    const calls = await Promise.allSettled((await this.lacking(slots)).map((slot) => this.#buy(slot)));
    if (calls.some(({ status }) => status === 'rejected')) throw this.#failed.signal.reason;
    return this.replay.replies(slots);
  };

  #buy({ call, role, ...slot }: MissingReply): Promise<unknown> {
    const { settings } = this.replay;
    const model = modelFor(settings, role);
    const buying =
      this.#buying.get(slotKey(slot)) ??
      this.#live.ask(model, call, {
        role,
        // Engine 1 has no way to make a call reject.
        answersTooLong: settings.engine > 1,
        confidential: this.replay.confidential,
        group: this.#failed,
        keep: (answer, cost) => {
          const reply = { ...slot, ...answer };
          this.#save?.({ model, reply });
          this.#bought.add([reply]);
          this.#costs.set(slotKey(slot), cost);
        },
      });
    this.#buying.set(slotKey(slot), buying);
    return buying;
  }

  /** Afterwards `replay` can run the plan to its end. `onTask` hears what each task's new replies cost. */
  async fill(plan: Plan, onTask?: (cost: Cost) => void): Promise<void> {
    await solveEach({ ...this.replay, replies: this.source }, plan, this.#live.concurrency, ({ replies }) =>
      onTask?.(totalOf(replies.flatMap((reply) => this.#costs.get(slotKey(reply)) ?? []))),
    );
  }
}
