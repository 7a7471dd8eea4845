import { slotKey } from '../../schema/slots.ts';
import type { Sandbox, SolveResult, TestJob, TestResult } from '../api.ts';
import { Solver } from './solve/solver.ts';
import { Tester } from './test/tester.ts';
import { decodeImage, decodeTestImages } from './vm/layout.ts';
import { Vm } from './vm/vm.ts';

interface RunnerAssets {
  wasm: WebAssembly.Module;
  testImage: Uint8Array;
  harnessImage: Uint8Array;
}

/** About 50 ms of work. */
const FUEL_BETWEEN_PAUSES = 5e6;

/** What a run costs the host besides its fuel, for pacing alone. */
const RUN_OVERHEAD = 20_000;

/**
 * Two VMs serve every run: one for harnesses and one for tests. A run restores its VM and finishes without waiting,
 * so calls that overlap can share them.
 */
export function createRunner({ wasm, testImage, harnessImage }: RunnerAssets): Pick<Sandbox, 'solve' | 'test'> {
  const testImages = decodeTestImages(testImage);
  let testVm: Vm | undefined;
  let solver: Solver | undefined;
  let sincePause = 0;

  function newTester(task: TestJob['task']): Tester {
    testVm ??= new Vm(wasm);
    return new Tester(testVm, task.format === 'jest' ? testImages.jest : testImages.plain, task);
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

  return {
    async test(jobs) {
      const results: TestResult[][] = [];
      for (const job of jobs) results.push(await runJob(job));
      return results;
    },

    async solve(job) {
      solver ??= new Solver(new Vm(wasm), decodeImage(harnessImage));
      const harness = solver.load(job.harness);
      // The first recording of a slot stands.
      const replies = new Map(job.replies.toReversed().map((reply) => [slotKey(reply), reply]));
      const results: SolveResult[] = [];
      let spent = 0;
      for (const attempt of job.attempts) {
        if (spent > job.fuelLeft) break;
        const result = solver.solve(harness, job, replies, attempt);
        results.push(result);
        spent += result.fuel;
        await pace(result.fuel - (result.fuelBefore ?? 0));
      }
      return results;
    },
  };
}
