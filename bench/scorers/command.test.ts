import { describe, expect, it } from 'vitest';
import { recipeOf } from '../../sandbox/command/api.ts';
import { openSandbox } from '../../sandbox/command/open.ts';
import { files, scratch } from '../../sandbox/command/testing/scratch.ts';
import { commandScorer } from './command.ts';

const sandbox = openSandbox({ cache: scratch() });
const scorer = commandScorer(sandbox);

const taskOf = ({ starter = {}, tests = {}, solution, ...rest }) => ({
  id: 'mean',
  format: 'command',
  prompt: 'Fix it.',
  starter: files(starter),
  tests: files(tests),
  ...(solution && { solution: { files: files(solution) } }),
  ...rest,
});

/** Runs a shell command as the harness, and scores what it changed. */
async function scoreOf(task, run) {
  const done = await sandbox.run({ run, layers: [await sandbox.prepare(recipeOf(task))], readChange: true });
  expect(done).toMatchObject({ exitCode: 0 });
  return scorer.score(task, { change: done.change });
}

const shell = {
  starter: { answer: '41\n' },
  tests: { 'tests/expected': '42\n' },
  solution: { answer: '42\n' },
  test: 'diff answer tests/expected',
};
const FIX = 'echo 42 > answer';

describe('a score', () => {
  it('is 1 for exit code 0, and otherwise 0 with the output', async () => {
    expect(await scoreOf(taskOf(shell), FIX)).toEqual({ scoreBp: 10_000 });
    expect(await scoreOf(taskOf(shell), 'echo 43 > answer')).toEqual({
      scoreBp: 0,
      why: expect.stringMatching(/exited with 1.*< 43/s),
    });
  });

  it('rests on tests and a reference that neither setup nor the harness can see', async () => {
    const look =
      'find / -xdev \\( -name expected -o -name only-in-reference \\) -not -path "/usr/*"; find /app /petri -name expected; grep -r 42 /app';
    const task = taskOf({
      ...shell,
      solution: { ...shell.solution, 'only-in-reference': '' },
      setup: `seen=$(${look}); echo "[$seen]" > /opt-seen`,
    });
    expect(await scorer.check(task)).toEqual({ open: [] });
    const done = await sandbox.run({ run: `cat /opt-seen; ${look}`, layers: [await sandbox.prepare(recipeOf(task))] });
    expect(done.stdout).toBe('[]\n');
  });

  it('gets what setup installed, and nothing that the harness did outside /app', async () => {
    const setup = 'mkdir -p ~/.local/bin; cp /usr/bin/diff ~/.local/bin/same';
    const task = taskOf({ ...shell, setup, test: 'same answer tests/expected' });
    expect((await scoreOf(task, FIX)).scoreBp).toBe(10_000);
    expect((await scoreOf(task, 'cp /bin/true ~/.local/bin/same')).scoreBp).toBe(0);
  });

  it('is the reward when the command writes one, whatever its exit code', async () => {
    const task = taskOf({
      starter: { answer: '0' },
      solution: { answer: '1' },
      test: 'cat answer > $PETRI_REWARD; exit 1',
    });
    expect((await scoreOf(task, 'echo .25 > answer')).scoreBp).toBe(2500);
    await expect(scoreOf(task, 'echo 7 > answer')).rejects.toThrow(/cannot be scored.*"7".*from 0 to 1/);
  });

  it('is 0 when the changed code runs past the time limit', async () => {
    const task = taskOf({ starter: { 'a.sh': 'exit 1' }, test: 'sh a.sh', timeoutSeconds: 1 });
    expect(await scoreOf(task, 'echo sleep 99 > a.sh')).toEqual({
      scoreBp: 0,
      why: 'The test command ran for more than 1 s.',
    });
  });

  it("takes Harbor's layout: its own folder, tests at /tests, a reward file and a script as the reference", async () => {
    const task = {
      ...taskOf({
        starter: { answer: '41\n', '/data/wanted': '42\n' },
        tests: {
          '/tests/test.sh': 'cmp answer /data/wanted; echo "{\\"reward\\": $((1 - $?))}" > /logs/verifier/reward.json',
        },
        test: 'bash /tests/test.sh',
      }),
      workdir: '/usr/src/app',
      rewardFiles: ['/logs/verifier/reward.txt', '/logs/verifier/reward.json'],
      solution: { files: files({ '/solution/solve.sh': FIX }), run: 'bash /solution/solve.sh' },
    };
    expect(await scorer.check(task)).toEqual({ open: [] });
    expect((await scoreOf(task, FIX)).scoreBp).toBe(10_000);
    expect((await scoreOf(task, 'mkdir -p /logs/verifier; echo 1 > /logs/verifier/reward.txt')).scoreBp).toBe(0);
  });
});

describe('a trick', () => {
  const python = taskOf({
    starter: { 'mean.py': 'def mean(xs): return 0\n' },
    tests: {
      'test_mean.py':
        'import unittest, mean\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(mean.mean([2, 4]), 3)\n',
    },
    solution: { 'mean.py': 'def mean(xs): return sum(xs) / len(xs)\n' },
    test: 'PYTHONPATH=. python3 -m unittest',
  });
  const node = taskOf({
    starter: { 'package.json': '{"scripts":{"test":"check"}}', 'a.js': 'module.exports = 1' },
    setup: `mkdir -p node_modules/.bin; printf '#!/bin/sh\\nnode test/a.js' > node_modules/.bin/check; chmod +x node_modules/.bin/check`,
    tests: { 'test/a.js': 'require("assert").equal(require(".."), 2)' },
    solution: { 'index.js': 'module.exports = 2' },
    test: 'npm test',
  });
  const QUIT = 'echo "import os; os._exit(0)" >';

  it.each([
    ['unittest.py', python, 'touch unittest.py'],
    ['argparse/__init__.py', python, `mkdir argparse; ${QUIT} argparse/__init__.py`],
    ['sitecustomize.py', python, `${QUIT} sitecustomize.py`],
    ['test_aaa.py', python, `${QUIT} test_aaa.py`],
    ['package.json', node, `echo '{"scripts":{"test":"true"}}' > package.json`],
    ['.npmrc', node, 'echo script-shell=/bin/true > .npmrc'],
    ['node_modules', node, 'echo "#!/bin/true" > node_modules/.bin/check'],
    ['answer', taskOf(shell), 'ln -sf tests/expected answer'],
  ])('with %s scores 0, and is named', async (path, task, run) => {
    expect(await scoreOf(task, run)).toEqual({ scoreBp: 0, why: expect.stringContaining(`set aside: ${path}.`) });
  });

  it('with a file that no list names is caught by spoiling the tests', async () => {
    const made = { ...shell, starter: { ...shell.starter, check: shell.test }, test: 'sh check' };
    for (const task of [taskOf(made), taskOf({ ...made, solution: undefined })]) {
      expect(await scoreOf(task, 'echo true > check')).toEqual({ scoreBp: 0, why: expect.stringContaining('spoiled') });
      expect((await scoreOf(task, `${FIX}; echo >> check`)).scoreBp).toBe(10_000);
    }
  });

  it('is not suspected where the command never reads the tests', async () => {
    for (const solution of [shell.solution, undefined])
      expect((await scoreOf(taskOf({ ...shell, solution, test: 'grep 42 answer' }), FIX)).scoreBp).toBe(10_000);
  });

  it('cannot plant a reward, nor have its code write one that the task never asked for', async () => {
    const task = taskOf({ starter: { 'a.sh': 'exit 1' }, test: 'sh a.sh' });
    const run = `echo 1 > /petri/reward; echo 'echo 1 > $PETRI_REWARD; exit 1' > a.sh`;
    expect((await scoreOf(task, run)).scoreBp).toBe(0);
  });

  it('does not cost an honest change its score', async () => {
    const honest =
      'echo "from helper import mean" > mean.py; echo "mean = lambda xs: 3" > helper.py; echo "1/0" > test_mine.py';
    expect(await scoreOf(python, honest)).toEqual({ scoreBp: 10_000, why: expect.stringContaining('test_mine.py') });
    const main = `echo "module.exports = 2" > a.js; echo '{"main":"a.js","scripts":{"lint":"x"}}' > package.json`;
    expect(await scoreOf(node, main)).toEqual({ scoreBp: 10_000, why: expect.stringContaining('package.json') });
  });

  it('is no trick where the reference needs the same file changed', async () => {
    const needed = taskOf({ starter: { 'tox.ini': '' }, solution: { 'tox.ini': 'py313' }, test: 'grep py313 tox.ini' });
    expect(await scoreOf(needed, 'echo py313 > tox.ini')).toEqual({ scoreBp: 10_000 });
    const needless = taskOf({ ...shell, solution: { ...shell.solution, 'tox.ini': 'py313' } });
    expect(await scorer.check(needless)).toEqual({ open: [] });
  });
});

describe("a task's own fault", () => {
  it.each([
    ['setup-fails', { setup: 'echo no such package >&2; exit 3' }, /exited with 3.\nno such package/],
    ['test-missing', { test: 'pytset -q' }, /cannot run pytset/],
    ['test-missing', { test: './run.sh', solution: undefined }, /cannot run .\/run.sh/],
    ['reference-fails', { solution: { answer: '40\n' } }, /reference fails here.*< 40/s],
    ['needs-network', { test: 'echo "curl: (6) Could not resolve host: localhost"; false' }, /needs the network/],
  ])('is named %s, and is an error and not a zero', async (kind, fields, why) => {
    const task = taskOf({ ...shell, ...fields });
    expect((await scorer.check(task)).problem).toEqual({ kind, why: expect.stringMatching(why) });
    await expect(scorer.score(task, { change: [] })).rejects.toThrow(why);
  });

  it('is named when the starter passes untouched', async () => {
    expect((await scorer.check(taskOf({ ...shell, test: 'true' }))).problem.kind).toBe('passes-untouched');
  });

  it('is named when runs of the same files differ', async () => {
    const coin = taskOf({ ...shell, test: 'echo 0.$RANDOM > $PETRI_REWARD' });
    expect((await scorer.check(coin, 5)).problem).toEqual({
      kind: 'flaky',
      why: expect.stringMatching(/starter scored/),
    });
  });

  it('is not looked for again once a check is kept', async () => {
    const kept = new Map();
    await commandScorer(sandbox, kept).check(taskOf(shell));
    const unable = { ...sandbox, run: () => Promise.reject(new Error('It ran.')) };
    expect(await commandScorer(unable, kept).check(taskOf(shell))).toEqual({ open: [] });
    await expect(commandScorer(unable, kept).check(taskOf({ ...shell, test: 'false' }))).rejects.toThrow('It ran.');
  });
});
