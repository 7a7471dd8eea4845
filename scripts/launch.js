// Usage: node scripts/launch.js [SCRIPT [ARGS]]
// Gets a new enough Node, installs dependencies and builds, each only when needed, then runs SCRIPT.
// It has to run on old Nodes with nothing installed, and it never writes to stdout.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { env, fail, findBubblewrap, findChromium, findNode, root, run, windows } from './tools.js';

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
  if (/petri\.js|vitest|test-long|demo|perf/.test(script)) findBubblewrap();
  if (/vitest/.test(script)) findChromium();
  // npm moves to the package's folder, but a user's relative paths mean the folder that they typed in.
  const cwd = script === 'bin/petri.js' ? (env.INIT_CWD ?? process.cwd()) : root;
  const child = spawn(node, [join(root, script), ...args], { cwd, env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
