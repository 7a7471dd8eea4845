// Usage: node scripts/launch.js [SCRIPT [ARGS]]
// Gets a new enough Node, installs dependencies and builds, each only when needed, then runs SCRIPT.
// It has to run on old Nodes with nothing installed, and it never writes to stdout.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { OFFLINE } from './offline.js';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const windows = process.platform === 'win32';
const env = { ...process.env, ...OFFLINE };

// `npm install -g` and `npm pack --dry-run` run this too, and their flags must not reach the installs made here.
for (const flag of ['global', 'location', 'prefix', 'dry_run', 'json']) delete env[`npm_config_${flag}`];

function run(command, args, stdio = ['ignore', 2, 2]) {
  return spawnSync(command, args, { cwd: root, env, stdio, shell: windows && command === 'npm' }).status === 0;
}

function fail(message) {
  console.error(`petri: ${message}`);
  process.exit(5);
}

/** Installs a package of conda-forge into a new folder. Says whether it could. */
function fromConda(folder, name) {
  const conda = ['micromamba', 'conda'].find((tool) => run(tool, ['--version'], 'ignore'));
  const create = ['create', '-y', '-q', '-p', folder, '--override-channels', '-c', 'conda-forge', name];
  rmSync(folder, { recursive: true, force: true });
  if (conda && run(conda, create, ['ignore', 'ignore', 2])) return true;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  return false;
}

function findNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major >= 24 || (major === 22 && minor >= 19)) return process.execPath;

  const folder = join(root, '.node');
  const places = windows ? ['node.exe', 'node_modules/node/bin/node.exe'] : ['bin/node', 'node_modules/node/bin/node'];
  const fetched = () => places.map((place) => join(folder, place)).find(existsSync);
  const complete = join(folder, 'complete');
  if (existsSync(complete) && fetched()) return fetched();

  console.error(`petri: Node ${process.versions.node} is too old, so getting Node 24 into .node/`);
  if (!fromConda(folder, 'nodejs=24')) {
    run('npm', ['install', '--prefix', folder, '--loglevel=error', 'node@24'], ['ignore', 'ignore', 2]);
  }
  if (!fetched()) fail('could not get Node 24. Install Node 22.19 or later, then run this again.');
  writeFileSync(complete, '');
  return fetched();
}

/** Commands run in bubblewrap. Where it cannot be had, all else still works, and a command says what to install. */
function findBubblewrap() {
  const folder = join(root, '.bubblewrap');
  const hasOverlays = () => /--tmp-overlay/.test(spawnSync('bwrap', ['--help'], { env }).stdout ?? '');
  if (process.platform !== 'linux' || hasOverlays()) return;
  env.PATH = [join(folder, 'bin'), join(folder, 'usr', 'bin'), env.PATH].join(delimiter);
  const tried = join(folder, 'tried');
  if (hasOverlays() || (existsSync(tried) && Date.now() - statSync(tried).mtimeMs < 86_400_000)) return;

  console.error('petri: getting bubblewrap into .bubblewrap/');
  if (!fromConda(folder, 'bubblewrap>=0.11')) {
    // The distribution's package is only unpacked, which takes no root and changes nothing outside the folder.
    const apt = 'apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/lists"';
    const unpack = `mkdir -p lists/partial; ${apt} update; ${apt} download bubblewrap && dpkg -x *.deb .; rm -r lists`;
    spawnSync('sh', ['-c', unpack], { cwd: folder, env, stdio: 'ignore' });
  }
  writeFileSync(tried, '');
  if (!hasOverlays()) console.error('petri: could not get bubblewrap 0.11 or later. See docs/commands.md.');
}

/** npm's own record of what it installed is written last, so an install that was cut short does not count. */
function isInstalled() {
  const packagesIn = (path) => JSON.parse(readFileSync(join(root, path), 'utf8')).packages;
  if (!existsSync(join(root, 'node_modules', '.package-lock.json'))) return false;
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

function install() {
  if (isInstalled()) return;
  console.error('petri: installing dependencies');
  // Every native tool here ships its binary in a package, so no install script has to run.
  if (!run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error'], ['ignore', 'ignore', 2])) {
    fail('`npm ci` failed. Fix the error above, then run this again.');
  }
}

const node = findNode();
env.PATH = `${dirname(node)}${delimiter}${env.PATH}`;
install();

// npx puts node_modules/.bin first on PATH, so this link gives `npx wrangler` the fetched Node too.
// `deno task` would run the link as JavaScript, which is why deno.json says `env node`.
const link = join(root, 'node_modules', '.bin', 'node');
if (node !== process.execPath && !windows && !existsSync(link)) {
  rmSync(link, { force: true });
  symlinkSync(node, link);
}

if (!run(node, [join(root, 'scripts', 'build.ts')])) fail('the build failed. Fix the error above.');

const [script, ...args] = process.argv.slice(2);
if (script) {
  if (/petri\.js|vitest|demo|perf/.test(script)) findBubblewrap();
  // npm moves to the package's folder, but a user's relative paths mean the folder that they typed in.
  const cwd = script === 'bin/petri.js' ? (env.INIT_CWD ?? process.cwd()) : root;
  const child = spawn(node, [join(root, script), ...args], { cwd, env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
