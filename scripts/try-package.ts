// Usage: npm run test:package [-- tarball | git] [STATE]
// Installs Petri outside the checkout, from `npm pack` and from a git URL, and uses it as a new user would.
// It is in the slow tier, and needs the package registry. The git install takes what is committed.
// STATE is a state folder that holds the sample tree, to go on from. Without one, both sample trees are built.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import manifest from '../package.json' with { type: 'json' };
import { ROOT } from './build/stale.ts';

const PROGRAM = `import { compare, type CompareResult, PetriClient, type VersionDetail } from 'petri';
import * as harness from 'petri/harness';

export const head: VersionDetail = await new PetriClient({ url: URL_HERE }).version('petri-main', 'head');
const same: CompareResult = await compare('head', 'head', { url: URL_HERE, tree: 'petri-main', runs: 1 });
console.log(head.status, Object.keys(harness).length > 0, same.change);
`;

const PYTHON_TASK = {
  task_id: 'double',
  entry_point: 'double',
  prompt: 'def double(n):\n    """Twice n."""\n',
  canonical_solution: '    return 2 * n\n',
  test: 'def check(candidate):\n    assert candidate(3) == 6\n',
};
const PYTHON_SAMPLES = ['n + n', 'n * n'].map((value) => ({ task_id: 'double', completion: `    return ${value}\n` }));

/** Packages of types hold no code, and Miniflare's own dependencies bring some of them. */
const DEV_ONLY = Object.keys(manifest.devDependencies).filter((name) => !/^@types\/|-types$/.test(name));

const scratch = mkdtempSync(join(tmpdir(), 'petri-package-'));
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(PETRI_|HEDERA_|npm_config_local_prefix)/.test(name)),
);

const [only, sampleState] = process.argv.slice(2);

/** What the sample trees and new harnesses are made from. */
const SAMPLE_FILES = execFileSync(
  'git',
  ['ls-files', 'fixtures', 'bench/tasks', 'examples', 'harness', 'sandbox/engine*/harness/*', ':!*.test.ts'],
  {
    cwd: ROOT,
    encoding: 'utf8',
  },
)
  .trim()
  .split('\n');

/** Two commands of the user's own, which need no model: one repeats a word, and one turns its x into y. */
const COMPARISON = {
  'a/harness.json': JSON.stringify({ run: 'cat' }),
  'b/harness.json': JSON.stringify({ run: 'tr x y' }),
  'words.csv': ['input,expected', ...[...'abcdefg'].map((letter) => `${letter}x,${letter}y`)].join('\n'),
};

async function tryInstall(name: string, spec: string): Promise<void> {
  const cwd = join(scratch, name);
  const env = { ...inherited, PETRI_HOME: join(cwd, 'home') };
  const run = (command: string, ...args: string[]): string =>
    execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"private": true, "type": "module"}');
  run('npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error', spec);
  const present = DEV_ONLY.filter((dev) => existsSync(join(cwd, 'node_modules', dev)));
  assert.deepEqual(present, [], 'no dev dependency is installed');

  const petri = join(cwd, 'node_modules', '.bin', 'petri');
  assert.match(run(petri, 'demo', '--compare'), /^B is better than A/);
  for (const [path, contents] of Object.entries(COMPARISON)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), contents);
  }
  const compared = run(petri, 'compare', 'a', 'b', '--tasks', 'words.csv', '--runs', '1');
  assert.match(compared, /^B is better than A: b scores 100% against 0%/);

  writeFileSync(join(cwd, 'tasks.jsonl'), JSON.stringify(PYTHON_TASK));
  writeFileSync(join(cwd, 'samples.jsonl'), PYTHON_SAMPLES.map((sample) => JSON.stringify(sample)).join('\n'));
  run(petri, 'bench', 'import', 'tasks.jsonl', '--out', 'tasks');
  const { results } = JSON.parse(run(petri, 'bench', 'score', 'tasks', 'samples.jsonl', '--json'));
  assert.deepEqual(
    results.map(({ outcome }: { outcome: string }) => outcome),
    ['pass', 'fail'],
  );
  assert.ok(existsSync(join(cwd, 'tasks/double/solution.py')), 'the task is in Python');

  const notices = readFileSync(join(cwd, 'node_modules/petri/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['hono', 'quickjs-wasi', 'node-diff3', 'CPython']) assert.ok(notices.includes(`# ${name}`), name);
  assert.equal(run(petri, '--version').trim(), manifest.version);
  console.log(`Installed from ${name}: a comparison of commands and a Python task work.`);

  const missing = SAMPLE_FILES.filter((path) => !existsSync(join(cwd, 'node_modules/petri', path)));
  assert.deepEqual(missing, [], "the samples' files are in the package");
  if (sampleState) cpSync(sampleState, join(cwd, '.petri'), { recursive: true });
  else assert.match(run(petri, 'demo', '--agent'), /CONFIRMED/);
  assert.match(run(petri, 'demo'), /# PETRI DIGEST petri-main/);
  const server = spawn(petri, ['serve', '--port', '0'], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(server, 'exit');
  try {
    const [url = ''] = /http:\S+/.exec(String(await Promise.race([once(server.stdout, 'data'), ended]))) ?? [];
    for (const path of ['/t/petri-main', '/llms.txt', '/openapi.json'])
      assert.equal((await fetch(url + path)).status, 200, path);
    const served = ['--url', url, '--tree', 'petri-main'];
    const { status, counted } = JSON.parse(run(petri, 'verify', 'head', ...served, '--json'));
    assert.deepEqual([status, counted], ['accepted', 3]);

    writeFileSync(join(cwd, 'program.ts'), PROGRAM.replaceAll('URL_HERE', JSON.stringify(url)));
    run(
      process.execPath,
      join(ROOT, 'node_modules/typescript/bin/tsc'),
      '--strict',
      '--noEmit',
      '--module',
      'nodenext',
      'program.ts',
    );
    assert.equal(run(process.execPath, 'program.ts'), 'accepted true 0\n');

    // It is written where no node_modules lies above it.
    const folder = join(scratch, `${name}-standalone`);
    run(petri, 'checkout', 'head', folder, '--standalone', ...served);
    assert.equal(
      run(process.execPath, '-p', 'typeof require(process.argv[1]).solve', join(folder, 'index.js')),
      'function\n',
    );
  } finally {
    server.kill();
    await ended;
  }
  console.log('So do the sample trees, serve, verify, a standalone folder, the exports and their types.');
}

try {
  if (only !== 'git') {
    execFileSync('npm', ['pack', '--loglevel=error', '--pack-destination', scratch], {
      cwd: ROOT,
      stdio: ['ignore', 'ignore', 2],
    });
    await tryInstall('tarball', join(scratch, readdirSync(scratch)[0] ?? ''));
  }
  if (only !== 'tarball') await tryInstall('git', `git+${pathToFileURL(ROOT).href}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
