// Counts what a queue message has really cost, so that a check is saved before it meets a hosted limit.
import type { Evaluator } from '../../../bench/evaluate/evaluator.ts';
import { sum } from '../../../tree/rules/statistics.ts';

/** About ten seconds. With one more task on top, a chunk is inside the hosted limit of five minutes. */
const CHUNK_FUEL = 1e9;

/** What a trip to the sandbox costs the host besides the fuel that it reports: about two milliseconds. */
const TRIP_FUEL = 2e5;

/** Out of hosted D1's 1,000 an invocation. The rest are for reading the version and saving the work. */
const CHUNK_QUERIES = 800;

export interface WorkMeter {
  evaluator: Evaluator;
  /** Whether another task might not fit, after this many. */
  isFull(tasks: number): boolean;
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
    // A task takes a query for itself, one to start its runs, and at most one for each call.
    isFull: (tasks) => fuel >= CHUNK_FUEL || queries + tasks + settings.budget.calls + 2 > CHUNK_QUERIES,
  };
}
