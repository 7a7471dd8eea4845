import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, openSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { HOME, PORT } from './api.ts';
import { openSandbox } from './open.ts';
import { contract } from './testing/contract.ts';
import { files, scratch } from './testing/scratch.ts';
import { findProgram } from './tools.ts';

const bwrap = findProgram('bwrap', process.env);

/** A PATH with bubblewrap alone, so that no language of this machine is looked for. */
function pathWith(programs = {}) {
  const dir = scratch(programs);
  if (!programs.bwrap) symlinkSync(bwrap, join(dir, 'bwrap'));
  return dir;
}

contract({ env: { PATH: pathWith() } });

async function outputOf(options, run, setup = undefined) {
  const sandbox = openSandbox({ cache: scratch(), ...options });
  return (await sandbox.run({ run, layers: [await sandbox.prepare({ setup })] })).stdout;
}

describe("the machine's tools", () => {
  const python = '.pyenv/versions/3.99';
  const home = scratch({
    [`${python}/bin/python3`]: '#!/bin/sh\necho the real one',
    [`${python}/pip.conf`]: 'dummy-index',
    [`${python}/state/ledger`]: 'dummy-ledger',
    '.pyenv/versions/private/notes': 'dummy-notes',
    'bin/java': '#!/bin/sh',
    'diary.txt': 'dummy-diary',
  });
  const shims = pathWith({ python3: `#!/bin/sh\necho ${home}/${python}; echo 3.99` });
  const options = { env: { HOME: home, PATH: `${shims}:${home}/bin` }, hidden: [`${home}/${python}/state`] };

  it('include a language that lives in the home, and nothing else there', async () => {
    expect(await outputOf(options, `python3; grep -rs dummy ${home}; ls -A ${home}`)).toBe('the real one\n.pyenv\n');
    expect(await openSandbox({ cache: scratch(), ...options }).tools()).toContain('python3 3.99');
  });

  it('take what setup installs, and are not changed by it or by a trial', async () => {
    const [installed, written] = [`${home}/${python}/installed`, `${home}/${python}/written`];
    expect(await outputOf(options, `cat ${installed}; touch ${written} && echo`, `echo yes > ${installed}`)).toBe(
      'yes\n\n',
    );
    expect([installed, written].filter(existsSync)).toEqual([]);
  });

  it('include the folders that PETRI_TOOLS names', async () => {
    const tools = scratch({ 'bin/zig': '#!/bin/sh\necho zig' });
    expect(await outputOf({ env: { PATH: pathWith(), PETRI_TOOLS: tools } }, 'zig')).toBe('zig\n');
  });

  it("include Petri's own Node, and nothing under /opt, /srv, /mnt or /var", async () => {
    const run =
      'node -p process.version; find /opt /srv /mnt /var -type f -not -path "$(dirname $(dirname $(command -v node)))/*"';
    expect(await outputOf({ env: { PATH: pathWith() } }, run)).toBe(`${process.version}\n`);
  });
});

it('opens the port on a machine without Perl', async () => {
  const socket = join(scratch(), 'proxy');
  const server = createServer((_, response) => response.end('hello')).listen(socket);
  onTestFinished(() => void server.close());
  const sandbox = openSandbox({ cache: scratch(), env: { PATH: pathWith() } });
  const layer = await sandbox.prepare({ files: files({ [`${HOME}/.local/bin/perl`]: '#!/bin/sh\nexit 127' }) });
  expect((await sandbox.run({ run: `curl -s 127.0.0.1:${PORT}`, layers: [layer], socket })).stdout).toBe('hello');
});

describe('a Petri in a process of its own', () => {
  const program = (root, cache, run) => [
    '--input-type=module',
    '-e',
    `const sandbox = (await import('${root}/open.mjs')).openSandbox({ cache: '${cache}' });
     const layer = await sandbox.prepare({ setup: 'mkdir -p ~/ro/in; echo made > ~/ro/in/a; chmod -R a-w ~/ro' });
     const done = await sandbox.run({ run: '${run}', layers: [layer], readChange: true });
     console.log(JSON.stringify(done));`,
  ];

  it('works as a plain user, and passes on no file that it was started with', async ({ skip }) => {
    // The run's own folder, and perhaps the checkout, are closed to other users.
    const dir = mkdtempSync('/tmp/petri-plain-');
    onTestFinished(() => spawnSync('sh', ['-c', 'chmod -R u+w "$0"; rm -r "$0"', dir]));
    chmodSync(dir, 0o777);
    const { build } = await import('esbuild');
    const entryPoints = [join(import.meta.dirname, 'open.ts')];
    await build({ entryPoints, bundle: true, platform: 'node', format: 'esm', outfile: `${dir}/open.mjs` });
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    const open = openSync(join(scratch({ key: 'dummy-key' }), 'key'), 'r');
    const run = 'cat ~/ro/in/a; cat <&40; mkdir d; echo x > d/x; chmod 0 d/x d /app /petri /';
    const { stdout, stderr, error } = spawnSync(process.execPath, program(dir, `${dir}/cache`, run), {
      ...user,
      cwd: dir,
      env: { HOME: dir, PATH: dirname(bwrap), PETRI_SANDBOX: 'bubblewrap' },
      stdio: ['ignore', 'pipe', 'pipe', ...Array(37).fill('ignore'), open],
      encoding: 'utf8',
    });
    skip(error?.code === 'EACCES', 'No other user may run this Node.');
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject({ stdout: 'made\n', change: [{ path: 'd/x', mode: 0, text: 'x\n' }] });
  });
});

describe('a refusal', () => {
  const failing = (message) => `#!/bin/sh\necho "${message}" >&2; exit 1`;
  const refusal = (PATH, image = undefined) => openSandbox({ cache: scratch(), env: { PATH } }).prepare({ image });

  it('says what to install when there is no sandbox', async () => {
    await expect(refusal(scratch())).rejects.toMatchObject({
      code: 'environment',
      message: expect.stringMatching(/only in a sandbox.*apt install bubblewrap.*Docker or Podman/),
    });
  });

  it.each([
    ['bwrap: setting up uid map: Permission denied', /apparmor_restrict_unprivileged_userns=0/],
    ['bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted', /apparmor_restrict_unprivileged_userns=0/],
    ['bwrap: Unknown option --overlay-src', /too old.*0\.11 or later/],
  ])('says what to do about "%s"', async (message, remedy) => {
    await expect(refusal(pathWith({ bwrap: failing(message) }))).rejects.toThrow(remedy);
  });

  it("never runs an image's task on the machine's tools", async () => {
    const stopped = pathWith({ docker: failing('Cannot connect to the Docker daemon') });
    await expect(refusal(stopped, 'python:3.13-slim')).rejects.toThrow(
      /needs a container engine.*Cannot connect.*start its engine/,
    );
  });
});
