// Builds what `checkout --standalone` copies, since an installed package has no bundler.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { DIST, ROOT } from './build/stale.ts';
import { engineNotices, noticesOf } from './notices.ts';

/** Deno finds a script's types only through this comment. */
const INDEX = `// @ts-self-types="./index.d.ts"
export { solve } from './runtime/solve.js';
`;

const SOLVE = `/** Rejects when the model cannot be reached, or when the harness throws or passes a limit. */
export declare function solve(task: HarnessTask, options?: HarnessOptions): Promise<HarnessResult>;
`;

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

/** Both sources hold types alone, and the second imports only from the first. */
function declarations(): string {
  const api = read('cli/exports/solve/api.ts').replace(/^import .*\n/m, '');
  return [read('harness/contract.ts'), api, SOLVE].join('\n');
}

export async function buildStandalone(): Promise<void> {
  const folder = join(DIST, 'standalone');
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['cli/exports/solve/standalone.ts'],
    outfile: join(folder, 'runtime/solve.js'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    metafile: true,
    logLevel: 'warning',
  });
  const bundled = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  const notices = [`# Petri (MIT)\n\n${read('LICENSE')}`, ...noticesOf(bundled), engineNotices('NOTICES.txt')];
  const files = {
    'index.js': INDEX,
    'index.d.ts': declarations(),
    'runtime/NOTICES.txt': `The files in this folder may hold code from these packages.\n\n${notices.join('\n\n')}`,
    'runtime/NOTICES-PYTHON.txt': engineNotices('NOTICES-PYTHON.txt'),
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
}
