// Runs one part of a check. Of the tasks before it, a task's result depends only on the fuel that they left, and only
// if it needs more than that. So tasks can run in any order, and the limit is applied when they are read back in order.

import { evaluate, runStep, type Step, scoringOf, type TaskSource } from '../../../bench/evaluate/evaluate.ts';
import type { Evaluation, TaskSummary } from '../../../bench/evaluate/scoring.ts';
import type { Sandbox } from '../../../sandbox/api.ts';
import { pack, readListedTask } from '../../../schema/objects.ts';
import type { Bench } from '../../../schema/task.ts';
import { sum } from '../../../stats/statistics.ts';
import type { FinishedTask, SavedTask } from '../../db/work.ts';
import type { Part, Progress } from '../../ledger/schedule/job.ts';
import type { CheckPlan, Ending } from './plans.ts';
import { meterWork, type WorkMeter } from './work-meter.ts';

const fuelOf = (summaries: readonly TaskSummary[]): number => sum(summaries.map(({ fuel }) => fuel));

/** Follows one task's evaluation. Its first job is given all the fuel that is left, and each later one what remains. */
function watchFuel(sandbox: Sandbox): { sandbox: Sandbox; peak(): number } {
  let given: number | undefined;
  let peak = 0;
  const solve: Sandbox['solve'] = async (job) => {
    given ??= job.fuelLeft;
    const results = await sandbox.solve(job);
    peak = Math.max(peak, given - job.fuelLeft + sum(results.map(({ fuel }) => fuel)));
    return results;
  };
  return { sandbox: { ...sandbox, solve }, peak: () => peak };
}

/** Thrown at the first task that is left for another part. */
class PartEnded extends Error {
  readonly position: number;

  constructor(position: number) {
    super('The part has ended.');
    this.position = position;
  }
}

export class PartRun {
  /** The tasks that are to be saved, unless the check has ended. */
  readonly finished: FinishedTask[] = [];
  readonly #plan: CheckPlan;
  readonly #tasks: TaskSource;
  readonly #meter: WorkMeter;
  readonly #fuelLimit: number;
  #ran = 0;
  #fuel = 0;

  constructor(plan: CheckPlan, { tasks }: Bench) {
    this.#plan = plan;
    this.#tasks = { length: tasks.length, at: (index) => tasks[index] && readListedTask(plan.source, tasks[index]) };
    this.#meter = meterWork(plan.evaluator);
    this.#fuelLimit = plan.evaluator.settings.policy.fuel;
  }

  get queries(): number {
    return this.#meter.queries(this.#ran);
  }

  async #runTask(position: number, run: Step['run']): Promise<FinishedTask> {
    const { sandbox, peak } = watchFuel(this.#meter.evaluator.sandbox);
    const { summary, trace } = await run({ ...this.#meter.evaluator, sandbox });
    const peakFuel = Math.max(summary.fuel, peak());
    this.#ran++;
    this.#fuel += peakFuel;
    return { position, summary, peakFuel, trace: this.#plan.keepsTraces && trace ? pack(trace) : undefined };
  }

  /** A part that is plainly too large stops early, so that other consumers can share the rest sooner. */
  #stopsAt(position: number, { end }: Part): boolean {
    const load = this.#meter.load(this.finished);
    const isTooLarge = load >= 0.25 && (load / this.#ran) * (this.#ran + end - position) > 1.5;
    return position >= end || load >= 1 || isTooLarge;
  }

  /** Later parts are given half of what fits, so that few of them have to stop short. */
  #progress(reached: number): Progress {
    const fits = this.#ran && this.#ran / this.#meter.load(this.finished);
    return { reached, ran: this.#ran, fuel: this.#fuel, partTasks: Math.max(1, Math.floor(fits / 2)) };
  }

  /** In order, a task would have been stopped at the moment that it passed the fuel that was left. */
  #withLimit({ summary, peakFuel }: SavedTask, before: readonly TaskSummary[]): TaskSummary {
    return fuelOf(before) + peakFuel > this.#fuelLimit ? { ...summary, fuel: peakFuel } : summary;
  }

  /** Goes through the check from its start as a verifier does, and runs those tasks of the part that are not saved. */
  async inOrder(part: Part, saved: ReadonlyMap<number, SavedTask>): Promise<Ending | Progress> {
    const evaluations: Evaluation[] = [];
    let summaries: readonly TaskSummary[] = [];
    const take = async ({ index, before, run }: Step): Promise<TaskSummary> => {
      const position = evaluations.length * this.#tasks.length + index;
      const known = saved.get(position);
      summaries = before;
      if (known) return this.#withLimit(known, before);
      if (this.#stopsAt(position, part)) throw new PartEnded(position);
      const task = await this.#runTask(position, run);
      this.finished.push(task);
      return task.summary;
    };
    try {
      for (const side of this.#plan.sides) {
        const screens = side.screens && !saved.has(0);
        evaluations.push(await evaluate(this.#plan.evaluator, { ...side, screens, take }, this.#tasks));
        if (evaluations.at(-1)?.end === 'blocked') break;
      }
    } catch (error) {
      if (error instanceof PartEnded) return this.#progress(error.position);
      throw error;
    }
    return { evaluations, summaries, traces: this.finished.flatMap(({ trace }) => trace ?? []) };
  }

  /** A task that the allowance cuts short proves nothing, so it is not saved, and runs again with more. */
  async ahead(part: Part, allowance: number): Promise<Progress> {
    const { evaluator, sides } = this.#plan;
    let position = part.start;
    for (; !this.#stopsAt(position, part); position++) {
      const left = Math.min(allowance - this.#fuel, this.#fuelLimit);
      const side = sides[Math.floor(position / this.#tasks.length)];
      if (!side) throw new Error(`The check has no task at position ${position}.`);
      const before = [{ task: '', fuel: this.#fuelLimit - left, leak: false, missing: [] }];
      const step = { index: position % this.#tasks.length, before };
      const task = await this.#runTask(position, (metered = evaluator) =>
        runStep(metered, side.candidate, this.#tasks, step),
      );
      // An engine may have a limit for one task too.
      const fault = scoringOf(evaluator.settings).faultSoFar(evaluator, [task.summary]);
      if (task.summary.fuel > left || fault?.blocked === 'too-costly') break;
      this.finished.push(task);
    }
    return this.#progress(position);
  }
}
