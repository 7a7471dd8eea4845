// The program of a standalone folder. Its bundle is in the folder's runtime/, beside the engine's files.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { directSandbox } from '../../../sandbox/direct.ts';
import { PetriError } from '../../../schema/errors.ts';
import type { HarnessOptions, HarnessResult, HarnessTask, HarnessTextTask } from './api.ts';
import { loadInto } from './load.ts';

const pathTo = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

const sandbox = directSandbox((name) => {
  if (existsSync(pathTo(name))) return readFile(pathTo(name));
  throw new PetriError(
    'environment',
    `${pathTo(name)} is missing. A standalone folder has only its tree's engine, and Python only if the tree has Python tasks. Copy all of runtime/, or check the harness out again.`,
  );
});

export async function solve(task: HarnessTask | HarnessTextTask, options: HarnessOptions = {}): Promise<HarnessResult> {
  return (await loadInto(sandbox, pathTo('..'), options)).solve(task);
}
