// Runs a harness and buys each reply that it stops at.
import type { MissingReply } from '../../sandbox/api.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { slotKey } from '../../schema/slots.ts';
import type { Reply } from '../../schema/tape.ts';
import { mapConcurrently } from '../../tree/audit/concurrent.ts';
import type { RunPlan } from '../evaluate/driven-run.ts';
import type { Evaluator, PosedTask, ReplySource } from '../evaluate/evaluator.ts';
import { type RunResult, solveAll } from '../evaluate/solve.ts';
import { ReplyIndex } from '../evaluate/tape.ts';
import type { LiveModel } from './model.ts';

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
  onTask?: () => void,
): Promise<RunResult[]> {
  let fuelLeft = evaluator.settings.policy.fuel;
  const results = await mapConcurrently(tasks, limit, async (task) => {
    if (fuelLeft < 0) return [];
    const taskRuns = await solveAll(evaluator, harness, task, attempts, fuelLeft);
    fuelLeft -= taskRuns.fuel;
    onTask?.();
    return taskRuns.attempts;
  });
  return fuelLeft < 0 ? [] : results.flat();
}

export const distinctSlots = (slots: readonly MissingReply[]): MissingReply[] => [
  ...new Map(slots.map((slot) => [slotKey(slot), slot])).values(),
];

/** The slots at which a replay stops. Their replies may lead to more. */
export async function missingReplies(evaluator: Evaluator, plan: Plan): Promise<MissingReply[]> {
  const ran = await solveEach(evaluator, plan, SOLVES_AT_ONCE);
  return distinctSlots(ran.flatMap(({ solve }) => (solve.end === 'missing' ? solve.missing : [])));
}

/** The slots that hold `count` replies to each task's first request in each run. */
export async function repeatSlots(evaluator: Evaluator, plan: Plan, count: number): Promise<MissingReply[]> {
  const ran = await solveEach({ ...evaluator, replies: async () => [] }, plan, SOLVES_AT_ONCE);
  const firsts = ran.flatMap(({ solve }) => (solve.end === 'missing' ? solve.missing.slice(0, 1) : []));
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
  readonly #save: ((reply: Reply) => void) | undefined;

  /** `earlier` holds replies that were bought before and are not on the tape yet. */
  constructor(evaluator: Evaluator, live: LiveModel, earlier: readonly Reply[] = [], save?: (reply: Reply) => void) {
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

  #buy({ call, ...slot }: MissingReply): Promise<unknown> {
    const buying =
      this.#buying.get(slotKey(slot)) ??
      this.#live.ask(this.replay.settings.model, call, {
        group: this.#failed,
        keep: (answer) => {
          this.#save?.({ ...slot, ...answer });
          this.#bought.add([{ ...slot, ...answer }]);
        },
      });
    this.#buying.set(slotKey(slot), buying);
    return buying;
  }

  /** Afterwards `replay` can run the plan to its end. */
  async fill(plan: Plan, onTask?: () => void): Promise<void> {
    await solveEach({ ...this.replay, replies: this.source }, plan, this.#live.concurrency, onTask);
  }
}
