import { slotKey } from '../../schema/slots.ts';
import type { Sandbox, SolveResult, TestJob } from '../api.ts';
import { pacer, runTestJobs } from './batches.ts';
import { Solver } from './solve/solver.ts';
import { Tester } from './test/tester.ts';
import { decodeImage } from './vm/layout.ts';
import { Vm } from './vm/vm.ts';

interface RunnerAssets {
  wasm: WebAssembly.Module;
  testImage: Uint8Array;
  harnessImage: Uint8Array;
}

/**
 * Two VMs serve every run: one for harnesses and one for tests. A run restores its VM and finishes without waiting,
 * so calls that overlap can share them.
 */
export function createRunner({ wasm, testImage, harnessImage }: RunnerAssets): Pick<Sandbox, 'solve' | 'test'> {
  const testBase = decodeImage(testImage);
  let testVm: Vm | undefined;
  let solver: Solver | undefined;
  const pace = pacer();

  function newTester(task: TestJob['task']): Tester {
    testVm ??= new Vm(wasm);
    return new Tester(testVm, testBase, task);
  }

  return {
    test: (jobs) => runTestJobs(jobs, newTester, pace),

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
