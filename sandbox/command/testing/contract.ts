// What every sandbox must do. Each secret here is a dummy in a scratch folder, and each server is the test's own.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { PORT, SetupError } from '../api.ts';
import { openSandbox } from '../open.ts';
import { entries, files, scratch } from './scratch.ts';

const PATIENT = { timeout: 60_000 };

/** A command that can be told from every other process of the machine. */
function sleeper() {
  const seconds = `600.${randomInt(1e9)}`;
  const isIt = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { run: `sleep ${seconds}`, isRunning: () => readdirSync('/proc').some(isIt) };
}

async function serve(where, handle = (_, response) => response.end('hello')) {
  const server = createServer(handle).listen(where);
  const seen = [];
  server.on('request', ({ url }) => seen.push(url));
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return { seen, url: `http://127.0.0.1:${server.address().port}` };
}
const LOOPBACK = { host: '127.0.0.1', port: 0 };

export function contract({ env: given, image = undefined }) {
  const home = scratch({
    '.petri/key.json': 'dummy-signing-key',
    '.npmrc': '//127.0.0.1/:_authToken=dummy-npm-token\n',
  });
  const env = {
    ...given,
    HOME: home,
    OPENAI_API_KEY: 'dummy-api-key',
    PIP_INDEX_URL: 'http://me:dummy-password@127.0.0.1:9/',
  };
  const cache = scratch();
  const sandbox = openSandbox({ cache, env: { ...env, https_proxy: 'http://me:dummy-proxy@127.0.0.1:9' } });
  const prepare = (recipe = {}, watch = {}) => sandbox.prepare({ image, ...recipe }, watch);
  const starter = files({
    'a.txt': 'a',
    'same.txt': 'same',
    'src/b.txt': 'b',
    'old/c.txt': 'c',
    'run.sh': '#!/bin/sh',
  });
  const run = async (run, more = {}) => sandbox.run({ run, layers: [await prepare({ files: starter })], ...more });

  /** Another Petri, in a process of its own. */
  function otherPetri(code) {
    const open = `import { openSandbox } from ${JSON.stringify(join(import.meta.dirname, '../open.ts'))};
      const sandbox = openSandbox(${JSON.stringify({ cache, env })});
      const image = ${JSON.stringify(image)};`;
    const child = spawn(process.execPath, ['--input-type=module', '-e', open + code], {
      stdio: ['ignore', 'ignore', 2],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  }

  describe('a command', () => {
    it('starts in /app with its stdin, variables and files, and its output is streamed', async () => {
      const heard = { stdout: '', stderr: '' };
      const done = await run('pwd; cat /dev/stdin a.txt /petri/prompt; echo "$WORD" > /dev/stderr; exit 3', {
        stdin: 'é ',
        env: { WORD: `it's $(id)\n"` },
        files: entries({ '/petri/prompt': ' asked' }),
        onOutput: (text, stream) => (heard[stream] += text),
      });
      expect(done).toEqual({
        exitCode: 3,
        stdout: '/app\né a asked',
        stderr: `it's $(id)\n"\n`,
        change: [],
        files: {},
      });
      expect(heard).toEqual({ stdout: done.stdout, stderr: done.stderr });
    });

    it('can read a mount and not write to it', async () => {
      const from = scratch({ 'agent.txt': 'mine' });
      const done = await run('cat /harness/agent.txt; echo no > /harness/agent.txt', {
        mounts: [{ from, to: '/harness' }],
      });
      expect(done).toMatchObject({ exitCode: 1, stdout: 'mine' });
    });

    it("cannot read the user's home, key, environment, current folder or cache", async () => {
      const paths = [home, `${home}/.petri/key.json`, cache, import.meta.filename, '/etc/shadow'];
      const done = await run(
        `ls -d ${paths.join(' ')}; ls -A ~; echo ---; env; cat /proc/*/environ /proc/*/cmdline /petri/env`,
      );
      expect(done.stdout).toMatch(/^---\n.*PYTHONHASHSEED=0/s);
      expect(done.stdout).not.toContain('dummy');
    });

    it("cannot read another trial's files, at the same time or later", async () => {
      const places = '/app/mark /tmp/mark ~/mark /dev/shm/mark';
      const [written, stop] = [Promise.withResolvers(), new AbortController()];
      const first = run(`touch ${places} && echo && sleep 600`, { onOutput: written.resolve, signal: stop.signal });
      await written.promise;
      expect((await run(`ls ${places} /proc/*/root/app/mark`)).stdout).toBe('');
      stop.abort(new Error('Stopped.'));
      await expect(first).rejects.toThrow('Stopped.');
      expect((await run(`ls ${places}`)).stdout).toBe('');
    });

    it('cannot reach the network, and reaches its socket as a port', async () => {
      const socket = join(scratch(), 'proxy');
      const outside = await serve(LOOPBACK);
      await serve(socket, (request, response) => request.pipe(response));
      const echo = `head -c 3000000 /dev/zero | curl -s --data-binary @- 127.0.0.1:${PORT} | wc -c`;
      const done = await run(`curl -s ${outside.url}; echo $?; ${echo} & ${echo}; wait`, { socket });
      expect(done.stdout).toBe('7\n3000000\n3000000\n');
      expect((await run(`curl -s ${outside.url}; echo $?`)).stdout).toBe('7\n');
      expect(outside.seen).toEqual([]);
    });

    it('leaves nothing running when it ends', async () => {
      const { run: sleep, isRunning } = sleeper();
      const done = await run(
        `setsid ${sleep} & (${sleep} <&- >&- 2>&- &); until grep -qs ^sleep /proc/*/comm; do :; done`,
      );
      expect(done.exitCode).toBe(0);
      expect(isRunning()).toBe(false);
    });

    it('does not outlive a Petri that is killed', async () => {
      const { run: sleep, isRunning } = sleeper();
      const petri = otherPetri(
        `await sandbox.run({ run: 'setsid ${sleep} & wait', layers: [await sandbox.prepare({ image })] })`,
      );
      await expect.poll(isRunning, PATIENT).toBe(true);
      petri.kill('SIGKILL');
      await expect.poll(isRunning, PATIENT).toBe(false);
    });

    it.each([
      ['seconds', 0.2, 'sleep 600'],
      ['memoryMb', 30, 'x=$(head -c 50000000 /dev/zero | tr "\\0" x); sleep 600; echo $x'],
      ['diskMb', 2, 'head -c 3000000 /dev/zero > /tmp/big'],
      ['processes', 10, 'for i in $(seq 14); do sleep 600 & done; wait'],
      ['outputMb', 1, 'yes'],
      ['changeMb', 1, 'truncate -s 2M big'],
    ])('is told to have passed its limit of %s', async (limit, most, command) => {
      const done = await run(command, { limits: { seconds: 60, [limit]: most }, readChange: true });
      expect(done.passed).toBe(limit);
      expect(done.stdout.length).toBeLessThanOrEqual(2 ** 20);
    });
  });

  describe('a change', () => {
    it('holds only what changed, and gives the same folder when it is laid down again', async () => {
      const edit = `printf z > a.txt; touch -d 2000-01-01 a.txt same.txt; chmod 644 run.sh; rm -r old src; mkdir src empty
        printf '\\377\\0' > 'src/b in'; ln -s ../a.txt old; mkdir __pycache__; touch __pycache__/a.pyc`;
      const show =
        'find . -name __pycache__ -prune -o -printf "%p %y %l\\n" | sort; cat a.txt; od src/*; stat -c %a run.sh';
      const done = await run(`${edit}; ${show}`, { readChange: true });
      expect(done.change).toEqual([
        { kind: 'text', path: 'a.txt', mode: 0o644, text: 'z' },
        { kind: 'folder', path: 'empty' },
        { kind: 'link', path: 'old', target: '../a.txt' },
        { kind: 'text', path: 'run.sh', mode: 0o644, text: '#!/bin/sh' },
        { kind: 'binary', path: 'src/b in', mode: 0o644, base64: '/wA=' },
        { kind: 'deleted', path: 'src/b.txt' },
      ]);
      expect((await run(show, { files: done.change })).stdout).toBe(done.stdout);
    });

    it('is read back and laid down without following a link or opening a FIFO', async () => {
      const done = await run(
        `ln -s ${home}/.petri/key.json key; ln -s ${home} home; mkfifo pipe; mkdir shut; echo x > shut/x; chmod 0 shut/x shut`,
        { readChange: true, readFiles: ['/app/key', '/app/home/.npmrc', '/app/pipe', '/app/a.txt'] },
      );
      expect(done.files).toEqual({ '/app/a.txt': 'a' });
      expect(done.change.map(({ path, kind }) => `${path} ${kind}`)).toEqual([
        'home link',
        'key link',
        'pipe left-out',
        'shut/x text',
      ]);
      const over = [
        ...done.change.slice(0, 2),
        { kind: 'deleted', path: 'home/.npmrc' },
        ...entries({ key: 'k', 'home/new': 'n' }),
      ];
      expect((await run('cat key home/new', { files: over })).stdout).toBe('kn');
      expect(readdirSync(home)).toEqual(['.npmrc', '.petri']);
      expect(readFileSync(`${home}/.petri/key.json`, 'utf8')).toBe('dummy-signing-key');
    });
  });

  describe('setup', () => {
    it('runs once, with the network, however many trials and processes wait for it', async () => {
      const { url, seen } = await serve(LOOPBACK);
      const setup = `curl -s --noproxy 127.0.0.1 ${url} > got`;
      const other = once(otherPetri(`await sandbox.prepare({ image, setup: '${setup}' })`), 'exit');
      const [layer] = await Promise.all([prepare({ setup }), prepare({ setup })]);
      expect(await other).toEqual([0, null]);
      expect(seen).toHaveLength(1);
      expect(await sandbox.run({ run: 'cat got', layers: [layer], readChange: true })).toMatchObject({
        stdout: 'hello',
        change: [],
      });
    });

    it("gives each trial its own copy of a task's and a harness's effects, in their folders and outside", async () => {
      const install = (name) =>
        `mkdir -p ~/.local/bin; echo echo ${name} > ~/.local/bin/${name}; chmod +x ~/.local/bin/*; echo ${name} > made`;
      const layers = [
        await prepare({ setup: install('task') }),
        await prepare({ workdir: '/harness', setup: install('agent') }),
      ];
      const use = { run: 'task; agent; cat made /harness/made; rm -r ~/.local made /harness/made', layers };
      for (const _ of [1, 2])
        expect(await sandbox.run(use)).toMatchObject({ exitCode: 0, stdout: 'task\nagent\ntask\nagent\n' });
    });

    it('is not taken for done when it failed or was killed', async () => {
      let answer;
      const { url, seen } = await serve(LOOPBACK, (_, response) => answer && response.end(answer));
      const setup = `echo once >> log; curl -s --noproxy 127.0.0.1 ${url} | grep yes || { echo no luck; exit 4; }`;
      const petri = otherPetri(`await sandbox.prepare({ image, setup: '${setup}' })`);
      await expect.poll(() => seen.length, PATIENT).toBe(1);
      petri.kill('SIGKILL');
      answer = 'no';
      await expect(prepare({ setup })).rejects.toThrow(/exited with 4.\nno luck/);
      answer = 'yes';
      expect((await sandbox.run({ run: 'cat log', layers: [await prepare({ setup })] })).stdout).toBe('once\n');
      expect(readdirSync(join(cache, 'building'))).toEqual([]);
    });

    it("is lent the registries' settings and no other secret, and leaves none of them to a trial", async () => {
      let heard = '';
      const layer = await prepare(
        { setup: 'env; cat $npm_config_userconfig' },
        { onOutput: (text) => (heard += text) },
      );
      expect(heard).toMatch(/dummy-password.*dummy-npm-token/s);
      expect(heard).not.toContain('dummy-api-key');
      const look = 'env; grep -rs dummy- /app /home /tmp /petri/lent /petri/env /etc/npmrc /etc/pip.conf';
      expect((await sandbox.run({ run: look, layers: [layer] })).stdout).not.toContain('dummy');
    });

    it.each(['echo $PIP_INDEX_URL > ~/left', 'cp $npm_config_userconfig left'])(
      'is refused for `%s`',
      async (setup) => {
        const error = await prepare({ setup }).catch((error) => error);
        expect(error).toBeInstanceOf(SetupError);
        expect(error.message).toMatch(/credential in \S+\/left,/);
      },
    );

    it('stores once what two layers both hold', async () => {
      const setup = 'seq 1000 > ~/package';
      const layers = await Promise.all(['1', '2'].map((text) => prepare({ files: files({ text }), setup })));
      const [first, second] = layers.map(
        ({ id }) => statSync(join(cache, 'layers', id, 'root/home/sandbox/package')).ino,
      );
      expect(first).toBe(second);
    });
  });
}
