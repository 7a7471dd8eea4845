import { createHash } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { FOLDERS } from '../layers.ts';

export const ROOT: string = join(import.meta.dirname, '..', '..');
export const DIST: string = join(ROOT, 'dist');

/** The build's first step checks the engines' files against their manifests, which stand for them in the later steps. */
const SANDBOX = globSync('sandbox/{*.ts,command/*.ts,*/manifest.json}', { cwd: ROOT });

/** All that code in this folder may import: itself, and the folders before it. */
export const sourcesThrough = (folder: string): string[] =>
  FOLDERS.slice(0, FOLDERS.indexOf(folder) + 1).flatMap((name) => (name === 'sandbox' ? SANDBOX : name));

function sourceFiles(path: string): string[] {
  if (!existsSync(path) || /(\.test\.ts|[\\/]testing|README\.md)$/.test(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => sourceFiles(join(path, name)));
}

/** A hash of the files at these paths, apart from tests. It is the same in every checkout. */
export function hashOf(inputs: string[]): string {
  const hash = createHash('sha256');
  const paths = inputs
    .flatMap((at) => sourceFiles(join(ROOT, at)))
    .map((file) => relative(ROOT, file).replaceAll('\\', '/'));
  for (const path of paths.sort()) hash.update(path).update(readFileSync(join(ROOT, path)));
  return hash.digest('hex');
}

/** Runs a build step unless its inputs, the build scripts and the dependencies are as they were last time. It gets their hash. */
export async function whenStale(name: string, inputs: string[], step: (hash: string) => Promise<void>): Promise<void> {
  const state = hashOf([...inputs, 'scripts/build', 'package-lock.json']);
  const stamp = join(DIST, `.${name}.stamp`);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state) return;
  mkdirSync(DIST, { recursive: true });
  await step(state);
  writeFileSync(stamp, state);
}
