import type { SourceFile } from '../../schema/fields.ts';
import type { TestJob, TestResult } from '../api.ts';

/** About 50 ms of work. */
const FUEL_BETWEEN_PAUSES = 5e6;

/** What a run costs the host besides its fuel, for pacing alone. */
const RUN_OVERHEAD = 20_000;

/** Call it after each run. It lets the rest of the process run now and then, since a local server has one thread. */
export function pacer(): (fuel: number) => Promise<void> {
  let sincePause = 0;
  return async (fuel) => {
    sincePause += fuel + RUN_OVERHEAD;
    if (sincePause < FUEL_BETWEEN_PAUSES) return;
    sincePause = 0;
    await new Promise((resolve) => setTimeout(resolve, 1));
  };
}

interface TaskTester {
  /** `ran` is false when an identical run gave the result. */
  test(files: SourceFile[], seed: string): { result: TestResult; ran: boolean };
}

export async function runTestJobs(
  jobs: TestJob[],
  testerOf: (task: TestJob['task']) => TaskTester,
  pace: (fuel: number) => Promise<void>,
): Promise<TestResult[][]> {
  const all: TestResult[][] = [];
  for (const { task, solutions, fuelLeft = Number.POSITIVE_INFINITY } of jobs) {
    const tester = testerOf(task);
    const results: TestResult[] = [];
    let spent = 0;
    for (const { files, seed } of solutions) {
      if (spent > fuelLeft) break;
      const { result, ran } = tester.test(files, seed);
      results.push(result);
      spent += result.fuel;
      await pace(ran ? result.fuel : 0);
    }
    all.push(results);
  }
  return all;
}
