// Counts what a queue message has really cost, so that a part is saved before it meets a hosted limit.
import type { Evaluator } from '../../../bench/evaluate/evaluator.ts';
import { sum } from '../../../stats/statistics.ts';
import type { FinishedTask } from '../../db/work.ts';

/** About three seconds, which is how long a turn is. With one more task on top, it is inside the hosted five minutes. */
const PART_FUEL = 3e8;

/** What a trip to the sandbox costs the host besides the fuel that it reports: about two milliseconds. */
const TRIP_FUEL = 2e5;

/** Three parts may share an invocation, in which hosted D1 allows 1,000. */
export const PART_QUERIES = 300;

/** Of those, for reading the version and saving the work. */
const OTHER_QUERIES = 20;

const PART_TRACE_CHARS = 1_000_000;

export interface WorkMeter {
  evaluator: Evaluator;
  /** How full the part is after these tasks. From 1 on, another might not fit. */
  load(tasks: readonly FinishedTask[]): number;
  /** At most how many queries the part has made once it has saved so many tasks. */
  queries(tasks: number): number;
}

/** A run is charged once, but the host pays each time that it starts again, and for the parent's leak probes too. */
export function meterWork({ sandbox, replies, settings }: Evaluator): WorkMeter {
  let fuel = 0;
  let queries = 0;
  function counted<Results extends { fuel: number; fuelBefore?: number }[]>(results: Results): Results {
    fuel += TRIP_FUEL + sum(results.map((result) => result.fuel - (result.fuelBefore ?? 0)));
    return results;
  }
  return {
    evaluator: {
      settings,
      sandbox: {
        ...sandbox,
        solve: async (job) => counted(await sandbox.solve(job)),
        test: async (jobs) => (await sandbox.test(jobs)).map(counted),
      },
      replies(missing) {
        queries++;
        return replies(missing);
      },
    },
    queries: (tasks) => queries + tasks + OTHER_QUERIES,
    load: (tasks) =>
      Math.max(
        fuel / PART_FUEL,
        // A task takes a query for itself until it has moved to the bucket, one to start its runs, and at most one for each call.
        (queries + tasks.length) / (PART_QUERIES - OTHER_QUERIES - settings.budget.calls - 2),
        sum(tasks.map(({ trace }) => trace?.body.length ?? 0)) / PART_TRACE_CHARS,
      ),
  };
}
