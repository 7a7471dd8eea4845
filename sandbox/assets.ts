import type { Sandbox } from './api.ts';

/** The files that the build writes to dist/engine/. */
export const ASSETS = ['quickjs.wasm', 'test.bin', 'harness.bin', 'runner.txt', 'checker.txt'] as const;

export type AssetName = (typeof ASSETS)[number];

export interface RunnerAssets {
  wasm: WebAssembly.Module;
  testImage: Uint8Array;
  harnessImage: Uint8Array;
}

export type Runner = Pick<Sandbox, 'solve' | 'test'>;
export type Checker = Pick<Sandbox, 'check'>;

/** runner.txt is the body of a function that returns this. checker.txt is one that returns a `Checker`. */
export interface RunnerBundle {
  createRunner(assets: RunnerAssets): Runner;
}
