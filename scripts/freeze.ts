// Usage: npm run freeze -- NUMBER [FOLDER]
// Builds the sources as engine NUMBER, with its manifest, in sandbox/engineNUMBER/ or in FOLDER.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';
import * as evaluator from '../bench/evaluate/source/index.ts';
import { PORTABLE } from '../sandbox/source/build/bundle.ts';
import { type Built, buildIsolates } from '../sandbox/source/build/engine.ts';
import { withFixedUnicode } from '../sandbox/source/build/unicode.ts';
import { ENGINE_SOURCES, engineFolder, fileHash, type Manifest } from './build/frozen.ts';
import { hashOf, ROOT } from './build/stale.ts';
import { noticesOf } from './notices.ts';

const PACKAGES = [
  'quickjs-wasi',
  'sucrase',
  'acorn',
  'acorn-walk',
  'engine1-typescript',
  '@noble/hashes',
  'lru-cache',
  'diff',
  'node-diff3',
];

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
const git = (...args: string[]): string => execFileSync('git', args, { cwd: ROOT, encoding: 'utf8' }).trim();

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

async function buildEvaluator(): Promise<Built> {
  const { outputFiles } = await build({ ...PORTABLE, entryPoints: ['bench/evaluate/source/index.ts'], format: 'esm' });
  const declared = Object.keys(evaluator).map((name) => `export declare const ${name}: never;\n`);
  return {
    'evaluator.js': withFixedUnicode(outputFiles?.[0]?.text ?? ''),
    'evaluator.d.ts': `// The files in bench/evaluate/ that import these give them their types.\n${declared.join('')}`,
  };
}

const [number = '', elsewhere] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(number)) fail('Usage: npm run freeze -- NUMBER [FOLDER]');
const engine = Number(number);
const folder = elsewhere ? resolve(process.env.INIT_CWD ?? '', elsewhere) : engineFolder(engine);
if (!elsewhere && git('ls-files', join(folder, 'manifest.json')))
  fail(`Engine ${engine} is committed, and never changes. Give the next number, or another folder.`);

const files: Built = {
  ...(await buildIsolates()),
  ...(await buildEvaluator()),
  ...Object.fromEntries(readdirSync(join(ROOT, 'harness')).map((name) => [`harness/${name}`, read(`harness/${name}`)])),
  'NOTICES.txt': noticesOf(PACKAGES).join('\n\n'),
  'NOTICES-PYTHON.txt': read('sandbox/source/python/NOTICES.txt'),
};
const manifest: Manifest = {
  engine,
  commit: git('describe', '--always', '--abbrev=40', '--exclude=*', '--dirty'),
  node: process.versions.node,
  sources: hashOf(ENGINE_SOURCES),
  files: Object.fromEntries(
    Object.entries(files)
      .map(([name, contents]) => [name, fileHash(contents)])
      .sort(),
  ),
};
for (const [name, contents] of Object.entries({
  ...files,
  'manifest.json': `${JSON.stringify(manifest, undefined, 2)}\n`,
})) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), contents);
}
console.log(`Built engine ${engine} from ${manifest.commit} in ${folder}.`);
