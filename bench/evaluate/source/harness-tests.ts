// Runs the tests that harnesses ask for. They never run in a harness's own isolate, which is not given the task's tests.
import type { TestJob } from '../../../sandbox/api.ts';
import { LIMITS } from '../../../schema/limits.ts';
import type { Evaluator, PosedCode } from '../evaluator.ts';
import type { DrivenRun } from './driven-run.ts';
import { testedPart } from './jobs.ts';

/** The most that one call to the sandbox can use, unless a single test may use more. */
const BATCH_FUEL = 4e9;

/** A draft meets only the test that came with it, and gets the task's fuel. */
function testedBy(task: PosedCode, test: string | undefined): TestJob['task'] {
  const { format, entry, exports, starter, fuel = LIMITS.testFuel } = task;
  if (test !== undefined) return { format, entry, exports, starter, fuel, test };
  return testedPart({ ...task, fuel, test: task.test ?? '' });
}

/** Gives results to some of the runs that wait for them, and at least to one. */
export async function runSomeTests(evaluator: Evaluator, task: PosedCode, runs: readonly DrivenRun[]): Promise<void> {
  const asks = runs
    .flatMap((run) => run.tests.map((ask, i) => ({ ...ask, run, place: run.tested.length + i })))
    .slice(0, Math.ceil(BATCH_FUEL / (task.fuel ?? LIMITS.testFuel)));
  const groups = [...Map.groupBy(asks, ({ test }) => test)];
  const results = await evaluator.sandbox.test(
    groups.map(([test, group]) => ({
      engine: evaluator.settings.engine,
      task: testedBy(task, test),
      solutions: group.map(({ files, run, place }) => ({ files, seed: `${run.seed}/check/${place}` })),
    })),
  );
  for (const [job, [, group]] of groups.entries()) {
    for (const [i, { run, place }] of group.entries()) {
      const result = results[job]?.[i];
      if (!result) throw new Error('The sandbox left out a result.');
      run.tested[place] = result;
    }
  }
}
