// Finds the programs that Petri and its tests need, and gets those that are missing into folders of the checkout.
// That takes no root and changes nothing outside. Like launch.js it runs on old Nodes, and never writes to stdout.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { OFFLINE } from './offline.js';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));
export const windows = process.platform === 'win32';
export const env = { ...process.env, ...OFFLINE };

// `npm install -g` and `npm pack --dry-run` run this too, and their flags must not reach the installs made here.
for (const flag of ['global', 'location', 'prefix', 'dry_run', 'json']) delete env[`npm_config_${flag}`];

export function run(command, args, stdio = ['ignore', 2, 2]) {
  return spawnSync(command, args, { cwd: root, env, stdio, shell: windows && command === 'npm' }).status === 0;
}

export function fail(message) {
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

/** Unpacks packages of the distribution, with what they need and the machine lacks. Says whether it could. */
function fromApt(folder, names) {
  const script = `set -e
    mkdir -p apt/lists/partial apt/archives/partial
    # The machine's own settings are read but for their hooks, which would write outside the folder.
    printf '#clear APT::Update;\\n#clear DPkg;\\n' >apt/conf
    get() { apt-get -qq -c apt/conf -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o Debug::NoLocking=1 "$@"; }
    get update
    get install -y --download-only --reinstall --no-install-recommends ${names}
    for deb in apt/archives/*.deb; do dpkg -x "$deb" .; done`;
  const { status } = spawnSync('sh', ['-c', script], { cwd: folder, env, stdio: 'ignore' });
  rmSync(join(folder, 'apt'), { recursive: true, force: true });
  return status === 0;
}

export function findNode() {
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
export function findBubblewrap() {
  const folder = join(root, '.bubblewrap');
  const hasOverlays = () => /--tmp-overlay/.test(spawnSync('bwrap', ['--help'], { env }).stdout ?? '');
  if (process.platform !== 'linux' || hasOverlays()) return;
  env.PATH = [join(folder, 'bin'), join(folder, 'usr', 'bin'), env.PATH].join(delimiter);
  const tried = join(folder, 'tried');
  if (hasOverlays() || (existsSync(tried) && Date.now() - statSync(tried).mtimeMs < 86_400_000)) return;

  console.error('petri: getting bubblewrap into .bubblewrap/');
  if (!fromConda(folder, 'bubblewrap>=0.11')) fromApt(folder, 'bubblewrap');
  writeFileSync(tried, '');
  if (!hasOverlays()) console.error('petri: could not get bubblewrap 0.11 or later. See docs/commands.md.');
}

const BROWSERS = [
  ...['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    (env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
  ),
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];

/** Starts the unpacked browser on the libraries and fonts that lie beside it. */
const CHROMIUM = `#!/bin/sh
here=$(dirname "$0")
for libraries in "$here"/lib/*-linux-* "$here"/usr/lib/*-linux-* "$here"/usr/lib/*-linux-*/pulseaudio; do
  export LD_LIBRARY_PATH="$libraries\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export FONTCONFIG_FILE="$here/fonts.conf"
exec "$here/usr/lib/chromium/chromium-headless-shell" "$@"
`;
const FONTS = `<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="relative">font-cache</cachedir>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
  <alias><family>sans-serif</family><prefer><family>DejaVu Sans</family></prefer></alias>
</fontconfig>
`;

/** Names a browser in PETRI_CHROMIUM, for the tests of the pages. Where none can be had, only those tests fail. */
export function findChromium() {
  const folder = join(root, '.chromium');
  const fetched = join(folder, 'chromium');
  const found = () => env.PETRI_CHROMIUM || [fetched, ...BROWSERS].find(existsSync);
  if (!found() && process.platform === 'linux') {
    console.error('petri: getting Chromium into .chromium/');
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    if (fromApt(folder, 'chromium-headless-shell chromium-common fontconfig-config fonts-dejavu-core')) {
      writeFileSync(join(folder, 'fonts.conf'), FONTS);
      writeFileSync(fetched, CHROMIUM, { mode: 0o755 });
    }
  }
  if (found()) env.PETRI_CHROMIUM = found();
  else console.error('petri: could not get Chromium. Install it or Chrome, or set PETRI_CHROMIUM to its path.');
}

// `node scripts/tools.js` gets the tests' programs ahead of time, beside an install.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  findChromium();
  findBubblewrap();
}
