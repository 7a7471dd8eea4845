import { slotKey } from '../../schema/slots.ts';
import type { SolveJob, SolveResult, TestJob, TestResult } from '../api.ts';
import type { Runner, RunnerAssets } from '../assets.ts';
import { ENGINE_LIMITS } from './limits.ts';
import type { Setting } from './solve/harness-run.ts';
import { Solver } from './solve/solver.ts';
import { Tester } from './test/tester.ts';
import { decodeImage } from './vm/layout.ts';
import { Vm } from './vm/vm.ts';

/** About 50 ms of work. */
const FUEL_BETWEEN_PAUSES = 5e6;

/** What a run costs the host besides its fuel, for pacing alone. */
const RUN_OVERHEAD = 20_000;

/** How many of a harness's own tests are kept compiled while its attempts run. */
const CHECKS_KEPT = 8;

/**
 * Two VMs serve every run: one for harnesses and one for tests. A run restores its VM and finishes without waiting,
 * so calls that overlap can share them.
 */
export function createRunner({ wasm, testImage, harnessImage }: RunnerAssets): Runner {
  const testBase = decodeImage(testImage);
  let testVm: Vm | undefined;
  let solver: Solver | undefined;
  let sincePause = 0;

  function newTester(task: TestJob['task']): Tester {
    testVm ??= new Vm(wasm);
    return new Tester(testVm, testBase, task);
  }

  /** Lets the rest of the process run, since a local server has one thread. */
  async function pace(fuel: number): Promise<void> {
    sincePause += fuel + RUN_OVERHEAD;
    if (sincePause < FUEL_BETWEEN_PAUSES) return;
    sincePause = 0;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }

  async function runJob({ task, solutions, fuelLeft = Number.POSITIVE_INFINITY }: TestJob): Promise<TestResult[]> {
    const tester = newTester(task);
    const results: TestResult[] = [];
    let spent = 0;
    for (const { files, seed } of solutions) {
      if (spent > fuelLeft) break;
      const { result, ran } = tester.test(files, seed);
      results.push(result);
      spent += result.fuel;
      await pace(ran ? result.fuel : 0);
    }
    return results;
  }

  function settingOf(job: SolveJob): Setting {
    const { format, entryFile, exportedSymbols, starterFiles } = job.task;
    const task = { format, entry: entryFile, exports: [...exportedSymbols], starter: [...starterFiles] };
    const testers = new Map<string, Tester>();
    return {
      job,
      // The first recording of a slot stands.
      replies: new Map(job.replies.toReversed().map((reply) => [slotKey(reply), reply])),
      check({ files, test }, seed) {
        const tester = testers.get(test) ?? newTester({ ...task, test, fuel: ENGINE_LIMITS.checkFuel });
        if (testers.size < CHECKS_KEPT) testers.set(test, tester);
        return tester.test(files, seed).result;
      },
    };
  }

  return {
    async test(jobs) {
      const results: TestResult[][] = [];
      for (const job of jobs) results.push(await runJob(job));
      return results;
    },

    async solve(job) {
      solver ??= new Solver(new Vm(wasm), decodeImage(harnessImage));
      const harness = solver.prepare(job.harness);
      const setting = settingOf(job);
      const results: SolveResult[] = [];
      let spent = 0;
      for (const attempt of job.attempts) {
        if (spent > job.fuelLeft) break;
        const result = solver.solve(harness, setting, attempt);
        results.push(result);
        spent += result.fuel;
        await pace(result.fuel);
      }
      return results;
    },
  };
}
