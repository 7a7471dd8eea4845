import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commandScorer } from '../../bench/scorers/command.ts';
import { openSandbox } from '../../sandbox/command/open.ts';
import { entries, scratch } from '../../sandbox/command/testing/scratch.ts';
import { commandTaskId } from '../../schema/command-task.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { harborTask, under } from '../../tests/kits/harbor/folders.ts';
import { Build } from './dockerfile.ts';
import { readHarborTasks } from './harbor-tasks.ts';

const sandbox = openSandbox({ cache: scratch() });
const scorer = commandScorer(sandbox);
const NO_ENGINE = { PATH: '' };

const folderOf = (files) => join(scratch(under('task', harborTask(files))), 'task');
const read = async (files, env = NO_ENGINE) => (await readHarborTasks([folderOf(files)], [], env)).tasks[0];
const dockerfile = (...lines) => ({
  'environment/Dockerfile': ['FROM ubuntu:24.04', 'WORKDIR /app', ...lines].join('\n'),
});
const scoreOf = async (task, texts) => (await scorer.score(task, { change: entries(texts) })).scoreBp;

describe('a Dockerfile', () => {
  const context = entries({ 'a.txt': 'a', 'b.txt': 'b', 'src/m.py': 'm', 'src/deep/.n': 'n', 'with space': 's' });
  const built = (text, more = {}) => new Build(`FROM python:3.13-slim\n${text}`, [...context, ...entries(more)]);
  const filesOf = (build) => [...build.files.values()].filter(({ kind }) => kind === 'text').map(({ path }) => path);

  test.each([
    ['COPY a.txt /x/renamed', ['/x/renamed']],
    ['COPY a.txt /x/', ['/x/a.txt']],
    ['WORKDIR /x\nCOPY a.txt /x', ['/x/a.txt']],
    ['WORKDIR /x\nWORKDIR y\ncopy ./*.txt .', ['/x/y/a.txt', '/x/y/b.txt']],
    ['COPY src /x', ['/x/m.py', '/x/deep/.n']],
    ['COPY --chown=1:1 src/deep/ \\\n# a comment\n  a.txt /x/', ['/x/.n', '/x/a.txt']],
    ['ADD ["with space", "/x/"]', ['/x/with space']],
    ['ARG TO=/x\nENV SUB="$TO/y z"\nCOPY a.txt $SUB/', ['/x/y z/a.txt']],
    ['COPY ../a.txt none* /tmp', ['/tmp/a.txt']],
    ['COPY <<EOF /x/made\nRUN nothing\nEOF', ['/x/made']],
  ])('%j copies what Docker would', (text, paths) => {
    const build = built(text);
    expect([filesOf(build), build.setup, build.needsImage]).toEqual([paths, undefined, undefined]);
  });

  test('leaves out what .dockerignore names', () => {
    const build = built('COPY . /x', { '.dockerignore': '# why\n*.txt\r\n!b.txt\n**/deep\n.docker*\n' });
    expect(filesOf(build)).toEqual(['/x/b.txt', '/x/src/m.py', '/x/with space']);
  });

  test('gives back any value that ENV quotes', async () => {
    await fc.assert(
      fc.property(fc.string(), (value) => {
        const quoted = value.replace(/[$"\\]/g, '\\$&');
        expect(built(`ENV A=1 B="${quoted}" C=2`).env).toEqual(new Map(Object.entries({ A: '1', B: value, C: '2' })));
      }),
    );
  });
});

describe('with no container engine', () => {
  test('a task that only copies files is checked and scored', async () => {
    const task = await read();
    expect(await scorer.check(task)).toEqual({ open: [] });
    expect([await scoreOf(task, {}), await scoreOf(task, { answer: '42\n' })]).toEqual([0, 10_000]);
  });

  test('files, variables and RUN lines that move files take effect in their order', async () => {
    const task = await read({
      ...dockerfile(
        'ENV PATH=/opt/own:$PATH',
        'COPY tool /opt/own/',
        'RUN mkdir data && echo "[$LATER]" >data/seen && echo first >answer',
        'COPY answer .',
        'RUN <<EOF\ncp answer data/copy\nEOF',
        'ENV LATER two words',
        'WORKDIR /elsewhere',
      ),
      'environment/tool': '#!/bin/sh\necho ran',
      'task.toml': `[environment]\nworkdir = "/app"\n[environment.env]\nA = "$\{PATH:-default}"\n[verifier.env]\nB = "b"`,
      check: 'grep -qx 42 answer && [ $B = b ]',
    });
    const layers = [await sandbox.prepare({ ...task, files: task.starter })];
    const run = 'pwd; tool; cat data/seen data/copy; echo "$LATER $A [$B]"; ls /tests /solution /.petri-build';
    expect((await sandbox.run({ run, layers, env: task.env })).stdout).toBe(
      '/app\nran\n[]\n41\ntwo words default []\n',
    );
    expect(await scorer.check(task)).toEqual({ open: [] });
  });

  test('a reward in JSON comes before one in text, as in Harbor', async () => {
    const script = 'cd /logs/verifier; echo 1 >reward.txt; cp /app/answer reward.json';
    const task = await read({
      'tests/test.sh': script,
      'environment/answer': '{"a": 0}',
      'solution/solve.sh': `echo '{"a": 1}' >answer`,
    });
    expect(await scoreOf(task, { answer: '{"style": 1, "reward": 0.25}' })).toBe(2500);
    await expect(scoreOf(task, { answer: '{"a": 1, "b": 0}' })).rejects.toThrow(/cannot be scored/);
  });

  test('a separate verifier that only copies its tests in is followed', async () => {
    const task = await read({
      'task.toml': 'artifacts = ["/app/answer"]\n[verifier]\nenvironment_mode = "separate"',
      'tests/Dockerfile': 'FROM ubuntu:24.04\nENV WANT=42\nWORKDIR /checks\nCOPY . /tests/',
      check: '[ $PWD = /checks ] && grep -qx $WANT /app/answer',
    });
    expect([await scoreOf(task, {}), await scoreOf(task, { answer: '42\n' })]).toEqual([0, 10_000]);
  });

  test('a task saved on Windows gives the same prompt and scores', async () => {
    const saved = Object.entries(harborTask()).map(([path, text]) => [
      path,
      path.endsWith('answer') ? text : `\ufeff${text.replaceAll('\n', '\r\n')}`,
    ]);
    const task = await read(Object.fromEntries(saved));
    expect([task.prompt, await scorer.check(task)]).toEqual(['Make the answer 42.\n', { open: [] }]);
  });

  test('a reference that works outside the working folder is named, and nothing scores 0 for it', async () => {
    const task = await read({ 'solution/solve.sh': 'touch /tmp/done', check: '[ -e /tmp/done ]' });
    await expect(scoreOf(task, {})).rejects.toThrow(/reference fails here.*Only its changes to \/app/s);
  });

  test("the reference has the agent's time, and not the verifier's", async () => {
    const limits = '[agent]\ntimeout_sec = 0.5\n[verifier]\ntimeout_sec = 600';
    const task = await read({ 'task.toml': limits, 'solution/solve.sh': 'sleep 60' });
    expect((await scorer.check(task)).problem.why).toBe('The reference ran for more than 1 s.');
  });
});

test('takes the name, the limits and the instruction without its canary', async () => {
  const task = await read({
    'task.toml':
      'version = "1.0"\n[task]\nname = "org/fix"\n[agent]\ntimeout_sec = 120.0\n[verifier]\ntimeout_sec = 30\n[environment]\nmemory = "2G"\nstorage_mb = 512\ngpus = 0\nmcp_servers = []',
    'instruction.md': '<!-- harbor-canary GUID 1 -->\n# CANARY\n\nFeed the canary.\n# canary\n',
  });
  expect(task).toMatchObject({ id: 'org/fix', harnessSeconds: 120, timeoutSeconds: 30, memoryMb: 2048, diskMb: 512 });
  expect(task.prompt).toBe('Feed the canary.\n# canary\n');
});

test('has the same id wherever it lies, and another when a test or a copied file changes', async () => {
  const ids = [{}, {}, { check: 'false' }, { 'environment/answer': '40' }].map(async (files) =>
    commandTaskId(await read(files)),
  );
  expect(new Set(await Promise.all(ids)).size).toBe(3);
});

const STOCK_TEST = `#!/bin/bash
apt-get update
apt-get install -y curl
curl -LsSf https://astral.sh/uv/0.9.7/install.sh | sh
uvx pytest /tests/test_outputs.py && echo 1 >/logs/verifier/reward.txt || echo 0 >/logs/verifier/reward.txt`;
const SEPARATE = '[verifier]\nenvironment_mode = "separate"';

test.each([
  [
    dockerfile('RUN mkdir a \\\n && pip install b'),
    /Dockerfile line 3 \(RUN mkdir a +&& pip install b\) installs.*Docker or Podman\. Install/,
  ],
  [dockerfile('RUN echo "$(pip install b)"'), /line 3 .* installs/],
  [{ 'environment/Dockerfile': 'FROM team/repo-at-commit' }, /line 1 \(FROM team\/repo-at-commit\).*Docker or Podman/],
  [
    { 'task.toml': '[environment]\ndocker_image = "a/b:1"' },
    /names the docker_image a\/b:1, so it needs Docker or Podman/,
  ],
  [dockerfile('COPY --from=a /uv /bin/'), /line 3 .* copies from another image\..*docker build -t NAME/],
  [dockerfile('FROM node'), /line 3 .* second stage/],
  [dockerfile('ADD https://example.com/a /a'), /line 3 .* downloads/],
  [dockerfile('ENV A=$GOPATH/bin'), /line 3 .* reads \$GOPATH/],
  [dockerfile('USER app', 'RUN touch a'), /line 4 .* runs as the user app/],
  [dockerfile('COPY gone .'), /line 3 .* copies gone, which is not there/],
  [dockerfile('ENTRYPOINT ["/start-db"]'), /line 3 .* no services/],
  [{ 'environment/Dockerfile': undefined }, /no environment\/Dockerfile/],
  [{ 'environment/docker-compose.yaml': '' }, /needs services \(environment\/docker-compose\.yaml\)/],
  [{ 'task.toml': '[[steps]]\nname = "a"', 'instruction.md': undefined }, /needs several steps/],
  [{ 'task.toml': '[environment]\ngpus = 1\nos = "Windows"' }, /needs a GPU \(gpus\) and Windows/],
  [{ 'task.toml': '[[environment.mcp_servers]]\nname = "a"' }, /needs MCP servers/],
  [{ 'task.toml': '[environment.healthcheck]\ncommand = "true"' }, /healthcheck/],
  [{ 'task.toml': `[verifier.env]\nKEY = "$\{PATH}"` }, /\[verifier\.env\] asks for your PATH/],
  [{ 'task.toml': `artifacts = ["/var/out"]\n${SEPARATE}` }, /artifact \/var\/out/],
  [
    { 'task.toml': SEPARATE, 'tests/Dockerfile': 'FROM python\nRUN pip install pytest' },
    /tests\/Dockerfile line 2 .* installs/,
  ],
  [{ 'task.toml': '\n[agent' }, /task\.toml line 2 is not TOML/],
  [{ 'task.toml': '[agent]\ntimeout_sec = "long"' }, /agent\.timeout_sec/],
  [{ 'instruction.md': 'Write /logs/artifacts/a.' }, /asks for files in \/logs\/artifacts/],
  [{ 'tests/test.sh': undefined }, /no tests\/test\.sh/],
  [{ 'tests/test.sh': STOCK_TEST }, /test\.sh line 4 .* astral\.sh, so it needs the network/],
])('refuses %j by name', async (files, message) => {
  await expect(read(files)).rejects.toThrow(message);
});

describe('with a stand-in for Docker', () => {
  const standIn = join(import.meta.dirname, '../../sandbox/command/testing/docker.mjs');
  const bin = scratch({ docker: `#!/bin/sh\nexec "${process.execPath}" "${standIn}" "$@"` });
  const env = { PATH: `${bin}:${process.env.PATH}`, STAND_IN_STATE: scratch() };

  test('a Dockerfile that builds something runs on its base image', async () => {
    const text = 'FROM python:3.13-slim\nWORKDIR /work\nRUN head /etc/image >~/built\nCOPY answer .';
    const task = await read({ 'environment/Dockerfile': text }, env);
    const engine = openSandbox({ cache: scratch(), env });
    const layers = [await engine.prepare({ ...task, files: task.starter })];
    expect((await engine.run({ run: 'cat answer /root/built', layers })).stdout).toBe('41\npython:3.13-slim');
  });

  test('a docker_image is used as it is, in the folder that its Dockerfile names', async () => {
    const text = 'FROM a AS b\nWORKDIR /b\nFROM c\nENV TO=/work\nCOPY --from=b . .\nWORKDIR $TO';
    const task = await read(
      { 'task.toml': '[environment]\ndocker_image = "a/b"', 'environment/Dockerfile': text },
      env,
    );
    expect(task).toMatchObject({ image: 'a/b', workdir: '/work', setup: undefined });
  });

  test('a task that only copies files gets its own image where containers serve in any case', async () => {
    expect((await read({}, env)).image).toBeUndefined();
    expect((await read({}, { ...env, PETRI_SANDBOX: 'docker' })).image).toBe('ubuntu:24.04');
  });
});

describe('bench check', () => {
  const cli = scratchCli({ PETRI_SANDBOX: 'bubblewrap' });

  test("finds Harbor's tasks in groups, and says whose tools they run on", async () => {
    const inside = { 'environment/task.toml': '', 'tests/test.js': '' };
    cli.write({ ...under('good/set/one', harborTask(inside)), ...under('good/two', harborTask()) });
    const { stdout, stderr } = await cli.ok(['bench', 'check', 'good', '--runs', '2']);
    expect(stdout).toBe('Checked 2 tasks: 0 problems.\n');
    expect(stderr).toMatch(/good\/set\/one, good\/two will run on this machine's tools, in place of ubuntu:24\.04/);
  });

  test('names every task that cannot run, with each cause once', async () => {
    const stock = harborTask({ 'tests/test.sh': STOCK_TEST });
    const gpu = harborTask({ 'task.toml': '[environment]\ngpus = 1' });
    cli.write({
      ...under('bad/a', stock),
      ...under('bad/b', stock),
      ...under('bad/c', gpu),
      ...under('bad/d', harborTask()),
    });
    const { code, stderr } = await cli.run(['bench', 'check', 'bad']);
    expect(code).toBe(1);
    expect(stderr).toMatch(/cannot run 3 of 4 Harbor tasks\.\n +bad\/a, bad\/b: .*network.*\n +bad\/c: .*GPU/);
  });
});
