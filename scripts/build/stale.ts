import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';

export const ROOT: string = join(import.meta.dirname, '..', '..');
export const DIST: string = join(ROOT, 'dist');

function sourceFiles(path: string): string[] {
  if (!existsSync(path) || /(\.test\.ts|[\\/]testing)$/.test(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => sourceFiles(join(path, name)));
}

type Step = (hash: string) => Promise<void>;

/** Runs a build step unless its inputs, the build scripts and the dependencies are as they were last time. */
export const whenStale = (name: string, inputs: string[], step: Step): Promise<void> =>
  whenChanged(name, [...inputs, 'scripts/build', 'package-lock.json'], step);

/** Runs a build step unless exactly these inputs are as they were last time. It gets their hash. */
export async function whenChanged(name: string, inputs: string[], step: Step): Promise<void> {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap((at) => sourceFiles(join(ROOT, at)))) {
    hash.update(relative(ROOT, file)).update(readFileSync(file));
  }
  const state = hash.digest('hex');
  const stamp = join(DIST, `.${name}.stamp`);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state) return;
  mkdirSync(DIST, { recursive: true });
  await step(state);
  writeFileSync(stamp, state);
}
