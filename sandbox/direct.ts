import type { Sandbox } from './api.ts';
import type { AssetName, Checker, Runner, RunnerBundle } from './assets.ts';

/** Gives the bytes of one file of dist/engine/. */
export type ReadAsset = (name: AssetName) => Uint8Array | Promise<Uint8Array>;

/** Loads on first use. A load that failed is tried again. */
function lazy<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

/**
 * The sandbox on the caller's own thread, for Node and Deno. It runs the same bundles as the loaded workers do, with
 * the inner wall alone. TypeScript is read only when `check` is first called.
 */
export function directSandbox(read: ReadAsset): Sandbox {
  const evaluate = async <T>(name: AssetName): Promise<T> =>
    new Function(`'use strict';${new TextDecoder().decode(await read(name))}`)();

  const checker = lazy(() => evaluate<Checker>('checker.txt'));
  const runner = lazy(async (): Promise<Runner> => {
    const { createRunner } = await evaluate<RunnerBundle>('runner.txt');
    return createRunner({
      wasm: await WebAssembly.compile(new Uint8Array(await read('quickjs.wasm'))),
      testImage: await read('test.bin'),
      harnessImage: await read('harness.bin'),
    });
  });

  return {
    check: async (job) => (await checker()).check(job),
    solve: async (job) => (await runner()).solve(job),
    test: async (jobs) => (await runner()).test(jobs),
  };
}
