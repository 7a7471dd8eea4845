// The suites that take minutes, and what each rests on. CI leaves one out while all of that is as it was when it last passed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { z } from 'zod';
import { FOLDERS } from './layers.ts';

/** What a suite needs besides its own imports, which are found by following them. */
export interface Needs {
  /** The scripts that it starts. Their imports are followed too. */
  starts?: string[];
  /** What it reads or has built, as git's pathspecs. Tests and READMEs among those do not count. */
  reads?: string[];
  /** Whether it reads the public data. */
  corpus?: boolean;
}

const ENGINES = ['sandbox/engine*', 'scripts/build'];
const PRODUCT = [...FOLDERS.filter((name) => name !== 'tests'), 'bin', 'scripts/build*', 'package.json', 'tsconfig*'];
const BUILT = { reads: [...PRODUCT, 'tests/kits', 'examples'] };
const THROUGH_THE_CLI = { reads: [...BUILT.reads, 'docs/*bench*'], corpus: true };
const ON_DENO = { starts: ['scripts/deno.ts'], reads: [...BUILT.reads, 'deno.json'] };

export const LONG_SUITES: Record<string, Needs> = {
  'scripts/freeze.slow.test.ts': {
    starts: ['scripts/freeze.ts'],
    // The guests are bundled by path, and import from schema/.
    reads: [...ENGINES, 'sandbox/*.ts', 'sandbox/source', 'bench/evaluate', 'harness', 'schema', ':!sandbox/command'],
  },
  // It shows that a clone builds itself as it is installed. package.slow.test.ts, which always runs, uses what is built.
  'scripts/git-install.slow.test.ts': {
    starts: ['scripts/try-package.ts'],
    reads: ['scripts', 'bin', 'package.json', '*tsconfig*.json', '*.gitignore', '.gitattributes'],
  },
  'sandbox/corpus.slow.test.ts': { reads: ENGINES, corpus: true },
  'sandbox/source/python/corpus.slow.test.ts': { reads: ENGINES, corpus: true },
  'sandbox/source/limits.slow.test.ts': { starts: ['sandbox/testing/worker.ts'], reads: ENGINES },
  'sandbox/source/guest/jest/real-expect.test.ts': { reads: ENGINES },
  'sandbox/command/containers.slow.test.ts': { reads: ['sandbox/command'] },
  'stats/rule.slow.test.ts': { corpus: true },
  'tests/cli/public-benchmark.slow.test.ts': THROUGH_THE_CLI,
  'tests/cli/more-benchmarks.slow.test.ts': THROUGH_THE_CLI,
  // Kills, faults, limits and cheats, by the dozen. They run what is built, so any change to the product runs them.
  'worker/ledger/faults.slow.test.ts': BUILT,
  'worker/db/hosted-limits.slow.test.ts': BUILT,
  'worker/jobs/check/parts.slow.test.ts': BUILT,
  'cli/local/kill.slow.test.ts': BUILT,
  'cli/local/state-folder.slow.test.ts': BUILT,
  'cli/commands/record.slow.test.ts': BUILT,
  'tests/cli/compare-commands.slow.test.ts': BUILT,
  'tests/cli/replay.slow.test.ts': BUILT,
  'tests/cli/sealed-commands.slow.test.ts': BUILT,
  'tests/cli/gaming.slow.test.ts': BUILT,
  // The API's suite, which always runs on workerd, on the other runtime.
  'tests/api/deno.slow.test.ts': ON_DENO,
};

const EVERY_SUITE = [
  'package-lock.json',
  'vitest.config.ts',
  'tests/kits/setup.ts',
  'tests/kits/run-folder.ts',
  'tests/kits/remembering.ts',
];

/** For each suite, the hash of its inputs when it last passed. `npm run test:long` writes it. */
export const RECORD = '.ci/passed.json';

export const readRecord = (root: string): Record<string, string> =>
  z.record(z.string(), z.string()).parse(JSON.parse(readFileSync(join(root, RECORD), 'utf8')));

async function withImports(root: string, entryPoints: string[]): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    external: ['./dist/*'],
    loader: { '.sql': 'empty' },
    outdir: 'unwritten',
    write: false,
    metafile: true,
    logLevel: 'silent',
  });
  return Object.keys(metafile.inputs).map((path) => path.replace(/ with \{.*/, ''));
}

function filesAt(root: string, pathspecs: string[]): string[] {
  if (pathspecs.length === 0) return [];
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...pathspecs];
  const paths = execFileSync('git', args, { cwd: root, encoding: 'utf8' }).split('\0');
  return paths.filter((path) => path && !/\.test\.ts$|README\.md$/.test(path));
}

function hashFiles(folder: string, paths: string[]): string {
  const hash = createHash('sha256');
  for (const path of [...new Set(paths)].sort()) {
    if (!statSync(join(folder, path), { throwIfNoEntry: false })?.isFile()) continue;
    const bytes = readFileSync(join(folder, path));
    hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest('hex').slice(0, 16);
}

function corpusHash(): string {
  const folder = process.env.PETRI_CORPUS;
  return folder && existsSync(folder) ? hashFiles(folder, globSync('*/**', { cwd: folder })) : 'none';
}

/** Each suite with the hash that its inputs have now, for those whose hash is not the record's. */
export async function changedSuites(root: string, suites = LONG_SUITES): Promise<Map<string, string>> {
  const [passed, data] = [readRecord(root), corpusHash()];
  const changed = new Map<string, string>();
  for (const [suite, { starts = [], reads = [], corpus }] of Object.entries(suites)) {
    const files = [...EVERY_SUITE, ...(await withImports(root, [suite, ...starts])), ...filesAt(root, reads)];
    const hash = hashFiles(root, files) + (corpus ? `-${data}` : '');
    if (hash !== passed[suite]) changed.set(suite, hash);
  }
  return changed;
}
