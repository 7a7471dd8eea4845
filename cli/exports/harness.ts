// The package's `petri/harness`: runs a checked-out harness from a Node program, in the engine that scored it.

import { readFile } from 'node:fs/promises';
import { directSandbox } from '../../sandbox/direct.ts';
import { packagePath } from '../files/package.ts';
import type { Harness, HarnessOptions } from './solve/api.ts';
import { loadInto } from './solve/load.ts';

export type * from './solve/api.ts';

const sandbox = directSandbox((name) => readFile(packagePath(`dist/${name}`)));

/**
 * Runs a prompt or a wasm harness. `folder` is what `petri checkout` wrote, or the `harness/` folder inside it.
 * @example
 * ```ts
 * import { loadHarness } from 'petri/harness';
 * const harness = await loadHarness('winner');
 * const { answer } = await harness.solve({ prompt: 'What is the capital of Peru?' });
 * ```
 */
export function loadHarness(folder: string, options: HarnessOptions = {}): Promise<Harness> {
  return loadInto(sandbox, folder, options);
}
