import type { Sandbox } from '../../api.ts';
import { pacer, runTestJobs } from '../batches.ts';
import { PYTHON_LIMITS } from './limits.ts';
import { PythonTester } from './run/tester.ts';
import { patchedImage } from './vm/image.ts';
import { PythonMachine } from './vm/machine.ts';

interface RunnerAssets {
  wasm: WebAssembly.Module;
  /** Engine 2's image, and what this engine changes in it. */
  image: Uint8Array;
  patch: Uint8Array;
  library: Uint8Array;
}

/** Two interpreters serve every run. A run restores them and ends without waiting, so calls that overlap share them. */
export function createRunner({ wasm, image: base, patch, library }: RunnerAssets): Pick<Sandbox, 'test'> {
  const image = patchedImage(base, patch);
  const test = new PythonMachine(wasm, PYTHON_LIMITS.testMemoryBytes);
  const solution = new PythonMachine(wasm, PYTHON_LIMITS.solutionMemoryBytes);
  const pace = pacer();
  return {
    test: (jobs) => runTestJobs(jobs, (task) => new PythonTester({ image, test, solution }, library, task), pace),
  };
}
