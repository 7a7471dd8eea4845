// Builds what `checkout --standalone` and `bench export` copy, since an installed package has no bundler.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { englishZod } from './build/app.ts';
import { DIST, ROOT } from './build/stale.ts';
import { engineNotices, noticesOf } from './notices.ts';

/** Deno finds a script's types only through this comment. */
const INDEX = `// @ts-self-types="./index.d.ts"
export { solve } from './runtime/solve.js';
`;

const SOLVE = `/** Rejects when the model cannot be reached, or when the harness throws or passes a limit. */
export declare function solve(task: HarnessTask | HarnessTextTask, options?: HarnessOptions): Promise<HarnessResult>;
`;

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

/** Both sources hold types alone, and the second imports only from the first. */
function declarations(): string {
  const api = read('cli/exports/solve/api.ts').replace(/^import .*\n/m, '');
  return [read('harness/contract.ts'), api, SOLVE].join('\n');
}

const FOLDER = join(DIST, 'standalone');

/** Gives the licences of what went into the bundle. */
async function bundle(entry: string, path: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outfile: join(FOLDER, path),
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    plugins: [englishZod],
    metafile: true,
    logLevel: 'warning',
  });
  const bundled = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  return [`# Petri (MIT)\n\n${read('LICENSE')}`, ...noticesOf(bundled)];
}

const noticesText = (notices: string[]): string =>
  `The files in this folder may hold code from these packages.\n\n${notices.join('\n\n')}`;

export async function buildStandalone(): Promise<void> {
  const [solve, text, code] = await Promise.all([
    bundle('cli/exports/solve/standalone.ts', 'runtime/solve.js'),
    bundle('cli/exports/harbor/score-text.ts', 'harbor/score-text.js'),
    bundle('cli/exports/harbor/score-code.ts', 'harbor/score-code.js'),
  ]);
  const engine = engineNotices('NOTICES.txt');
  const files = {
    'index.js': INDEX,
    'index.d.ts': declarations(),
    'runtime/NOTICES.txt': noticesText([...solve, engine]),
    'harbor/NOTICES-text.txt': noticesText(text),
    'harbor/NOTICES-code.txt': noticesText([...code, engine]),
    'runtime/NOTICES-PYTHON.txt': engineNotices('NOTICES-PYTHON.txt'),
  };
  for (const [path, contents] of Object.entries(files)) writeFileSync(join(FOLDER, path), contents);
}
