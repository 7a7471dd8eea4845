// Usage: npm run freeze -- NUMBER [FOLDER] [--evaluator]
// Builds the sources as engine NUMBER, with its manifest, in sandbox/engineNUMBER/ or in FOLDER.
// With --evaluator it builds only what runs outside the sandbox, and keeps the rest of that folder.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { GUEST_ENTRIES } from '../bench/evaluate/source/guests.ts';
import * as evaluator from '../bench/evaluate/source/index.ts';
import { PORTABLE } from '../sandbox/source/build/bundle.ts';
import type { Built } from '../sandbox/source/build/engine.ts';
import { withFixedUnicode } from '../sandbox/source/build/unicode.ts';
import {
  ENGINE_SOURCES,
  engineFolder,
  fileHash,
  LAST_RELEASED,
  type Manifest,
  readFrozen,
  readManifest,
} from './build/frozen.ts';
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

/** The sandbox has Unicode tables of its own, so these keep their `\p{…}`. */
async function buildGuests(): Promise<string> {
  const guests: Record<string, string> = {};
  for (const [name, entry] of Object.entries(GUEST_ENTRIES)) {
    const { outputFiles } = await build({ ...PORTABLE, entryPoints: [entry], format: 'esm', minifyWhitespace: true });
    guests[name] = outputFiles?.[0]?.text ?? '';
  }
  return `const GUESTS = ${JSON.stringify(guests, undefined, 2)};\n`;
}

async function buildEvaluator(): Promise<Built> {
  const { outputFiles } = await build({ ...PORTABLE, entryPoints: ['bench/evaluate/source/index.ts'], format: 'esm' });
  const declared = Object.keys(evaluator).map((name) => `export declare const ${name}: never;\n`);
  return {
    'evaluator.js': (await buildGuests()) + withFixedUnicode(outputFiles?.[0]?.text ?? ''),
    'evaluator.d.ts': `// The files in bench/evaluate/ that import these give them their types.\n${declared.join('')}`,
  };
}

/** For each file that an earlier engine has byte for byte, the first such engine. A harness is shared whole or not at all. */
function sharedOf(engine: number, hashes: Manifest['files']): Record<string, number> {
  const earlier = Array.from({ length: engine - 1 }, (_, i) => readManifest(engineFolder(i + 1)));
  const names = Object.keys(hashes);
  const harness = names.filter((name) => name.startsWith('harness/'));
  return Object.fromEntries(
    names.flatMap((name) => {
      const together = harness.includes(name) ? harness : [name];
      const owner = earlier.find(({ files }) => together.every((each) => files[each] === hashes[each]));
      // Other code imports the evaluator by its path.
      return owner && !name.startsWith('evaluator.') ? [[name, owner.engine]] : [];
    }),
  );
}

const { positionals, values } = parseArgs({ allowPositionals: true, options: { evaluator: { type: 'boolean' } } });
const [number = '', elsewhere] = positionals;
if (!/^[1-9]\d*$/.test(number)) fail('Usage: npm run freeze -- NUMBER [FOLDER] [--evaluator]');
const engine = Number(number);
const folder = elsewhere ? resolve(process.env.INIT_CWD ?? '', elsewhere) : engineFolder(engine);
if (!elsewhere && engine <= LAST_RELEASED)
  fail(`Engine ${engine} is released, and never changes. Give the next number, or another folder.`);

const isolates = values.evaluator
  ? Object.fromEntries([...readFrozen(folder)].filter(([name]) => !name.startsWith('harness/')))
  : await (await import('../sandbox/source/build/engine.ts')).buildIsolates();
const files: Built = {
  ...isolates,
  ...(await buildEvaluator()),
  ...Object.fromEntries(readdirSync(join(ROOT, 'harness')).map((name) => [`harness/${name}`, read(`harness/${name}`)])),
  'NOTICES.txt': noticesOf(PACKAGES).join('\n\n'),
  'NOTICES-PYTHON.txt': read('sandbox/source/python/NOTICES.txt'),
};
const hashes = Object.fromEntries(
  Object.entries(files)
    .map(([name, contents]) => [name, fileHash(contents)])
    .sort(),
);
const shared = sharedOf(engine, hashes);
const manifest: Manifest = {
  engine,
  commit: git('describe', '--always', '--abbrev=40', '--exclude=*', '--dirty'),
  node: process.versions.node,
  // A part of a build does not stand for all the sources.
  sources: values.evaluator ? undefined : hashOf(ENGINE_SOURCES),
  files: hashes,
  shared,
};
for (const [name, contents] of Object.entries({
  ...files,
  'manifest.json': `${JSON.stringify(manifest, undefined, 2)}\n`,
})) {
  rmSync(join(folder, name), { force: true });
  if (name in shared) continue;
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), contents);
}
console.log(`Built engine ${engine} from ${manifest.commit} in ${folder}.`);
