import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeEntries } from '../../sandbox/command/files.ts';
import { scratchCli } from '../../tests/kits/cli.ts';

const cli = scratchCli();
const at = (...parts) => join(cli.dir, ...parts);
const read = (...parts) => readFileSync(at(...parts), 'utf8');

const GIT = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const AUTHOR = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
const git = (dir, ...args) =>
  execFileSync('git', [...AUTHOR, ...args], { cwd: at(dir), env: GIT, encoding: 'utf8', stdio: 'pipe' }).trim();

/** Makes a repository, and gives the way to commit to it. A file is a text, an entry, or null to delete it. */
function repository(name) {
  mkdirSync(at(name));
  git(name, 'init', '-q', '-b', 'main');
  const entry = ([path, file]) =>
    typeof file === 'string' ? { kind: 'text', path, mode: 0o644, text: file } : { kind: 'deleted', path, ...file };
  return (message, files) => {
    writeEntries(at(name), Object.entries(files).map(entry));
    git(name, 'add', '-A');
    git(name, 'commit', '-qm', message);
  };
}

const mine = (repo, out, command, ...flags) => ['bench', 'mine', repo, '--test', command, '--out', out, ...flags];
const fatesOf = ({ mined, leftOut }) =>
  Object.fromEntries([...mined, ...leftOut].map(({ subject, reason = 'task' }) => [subject, reason]));
const taskOf = ({ mined }, start) => mined.find(({ subject }) => subject.startsWith(start)).task;

describe('a Python repository', () => {
  const HEAD = 'import unittest\nimport stats\n';
  const suite = (name, ...lines) =>
    `\n\nclass ${name}(unittest.TestCase):\n    def test_it(self):\n${lines.map((line) => `        ${line}\n`).join('')}`;
  const MEAN = 'def mean(xs):\n    return sum(xs) / max(len(xs), ONE_AT_LEAST)\nONE_AT_LEAST = 1\n';
  const SPREAD =
    'def spread(xs):\n    if not xs:\n        raise ValueError("needs a value")\n    return max(xs) - min(xs)\n';
  const OLD = HEAD + suite('Broken', 'self.fail("has never passed")');
  const EMPTY =
    OLD + suite('Empty', '# Relies on ONE_AT_LEAST.', '# No values give zero.', 'self.assertEqual(stats.mean([]), 0)');
  const BOTH =
    EMPTY +
    suite(
      'Spread',
      'self.assertEqual(stats.spread([1, 4]), 3)',
      'self.assertRaisesRegex(ValueError, "needs a value", stats.spread, [])',
    );
  const UNITTEST = 'python3 -m unittest {tests}';
  let result;

  beforeAll(async () => {
    const commit = repository('py');
    commit('Start', { 'stats.py': 'def mean(xs):\n    return sum(xs) / len(xs)\n', 'tests/test_stats.py': OLD });
    commit('Divide by max(len, 1)\n\nThe trick is a floor.', {
      'stats.py': MEAN,
      'tests/test_stats.py': EMPTY,
      'CHANGELOG.md': 'The divisor now has a floor.\n',
    });
    git('py', 'checkout', '-qb', 'side');
    commit('Add spread', { 'stats.py': MEAN + SPREAD, 'tests/test_stats.py': BOTH });
    git('py', 'checkout', '-q', 'main');
    commit('Document', { 'README.md': 'Stats\n', 'tests/test_docs.py': HEAD });
    git('py', 'merge', '-q', '--no-ff', '-m', 'Merge side', 'side');
    const renamed = (text) => text.replaceAll('spread', 'extent');
    commit('Call it extent', { 'stats.py': renamed(MEAN + SPREAD), 'tests/test_stats.py': renamed(BOTH) });
    git('py', 'revert', '--no-edit', 'HEAD');
    commit('Tidy', { 'stats.py': `"""Stats."""\n${MEAN}${SPREAD}` });
    const mean = suite('More', 'self.assertEqual(stats.mean([2]), 2)');
    commit('Cover more', { 'stats.py': MEAN + SPREAD, 'tests/test_more.py': HEAD + mean });
    commit('Need a package', { 'fast.py': 'import not_installed\n', 'tests/test_fast.py': 'import fast\n' });
    commit('Drop the package', { 'fast.py': 'SPEED = 1\n', 'tests/test_fast.py': `import fast\n${HEAD}${mean}` });
    commit('Break', { 'slow.py': 'SPEED = 0\n', 'tests/test_slow.py': HEAD + suite('Slow', 'self.fail()') });
    result = await cli.json(mine('py', 'py-tasks', UNITTEST));
  });

  test('gives a task for each commit whose tests fail before it and pass after it, and a reason for each other', () => {
    expect(fatesOf(result)).toEqual({
      Start: 'no-parent',
      'Divide by max(len, 1)': 'task',
      'Add spread': 'task',
      Document: 'no-source-change',
      'Merge side': 'merge',
      'Call it extent': 'rename',
      'Revert "Call it extent"': 'revert',
      Tidy: 'no-test-change',
      'Cover more': 'passes-before',
      'Need a package': 'environment',
      'Drop the package': 'environment',
      Break: 'fails-after',
    });
    expect(result).toMatchObject({ tasks: 2, commits: 11 });
    expect(JSON.parse(read('py-tasks/mined.json')).commits).toEqual(expect.arrayContaining(result.leftOut));
    expect(result.leftOut.find(({ subject }) => subject === 'Break').why).toMatch(/exits with 1.*self\.fail/s);
  });

  test('starts a task as the parent, with no history, no new test and no fix', () => {
    const task = join('py-tasks', taskOf(result, 'Divide'));
    const files = (part) => readdirSync(at(task, part), { recursive: true }).sort();
    expect(files('starter')).toEqual(['stats.py', 'tests', 'tests/test_stats.py']);
    expect(read(task, 'starter/tests/test_stats.py')).toBe(OLD);
    expect(read(task, 'starter/stats.py')).not.toContain('max');
    expect([files('tests'), files('solution')]).toEqual([
      ['tests', 'tests/test_stats.py'],
      ['CHANGELOG.md', 'stats.py'],
    ]);
    expect(JSON.parse(read(task, 'task.json')).test).toBe('python3 -m unittest tests.test_stats.Empty');
  });

  test('prompts with the behaviour, the new names and the failure, and with no word of the fix', () => {
    const prompt = read('py-tasks', taskOf(result, 'Divide'), 'PROMPT.md');
    expect(prompt).toMatch(/No values give zero.*stats\.mean\(\[\]\), 0.*ZeroDivisionError/s);
    expect(prompt).not.toMatch(/max\(|floor|ONE_AT_LEAST|Broken|## Names/);
    expect(read('py-tasks', taskOf(result, 'Add spread'), 'PROMPT.md')).toMatch(
      /## Names.*text\nspread\nneeds a value\n`/s,
    );
  });

  test('writes tasks that pass `bench check`', async () => {
    expect(await cli.json(['bench', 'check', 'py-tasks'])).toMatchObject({ ok: true, tasks: 2, noReference: [] });
  });

  test('leaves the checkout as it was, runs none of its hooks or settings, and keeps git out of the tasks', async () => {
    const mark = `touch ${at('ran')}`;
    for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change'])
      writeEntries(at('py'), [{ kind: 'text', path: `.git/hooks/${hook}`, mode: 0o755, text: `#!/bin/sh\n${mark}\n` }]);
    cli.write({ 'py/stats.py': 'not committed', 'py/.git/info/attributes': '* filter=x diff=x\n' });
    const config = read('py/.git/config');
    const settings = `[core]\nfsmonitor = ${mark}\n[filter "x"]\nsmudge = ${mark}\n[diff "x"]\ntextconv = ${mark}\n[diff]\nexternal = ${mark}\n`;
    cli.write({ 'py/.git/config': config + settings });
    const times = () =>
      readdirSync(at('py/.git'), { recursive: true }).map((path) => statSync(at('py/.git', path)).mtimeMs);
    const before = times();
    const args = mine('py', 'py/tasks', UNITTEST, '--from', 'side', '--commits', '1', '--runs', '2');
    expect(await cli.json(args, { env: { GIT_DIR: at('elsewhere') } })).toMatchObject({ tasks: 1 });
    expect([existsSync(at('ran')), times(), read('py/stats.py')]).toEqual([false, before, 'not committed']);
    cli.write({ 'py/.git/config': config });
    expect(git('py', 'status', '--porcelain')).toBe('M stats.py');
    expect(read('py/tasks/conftest.py')).toContain('collect_ignore_glob = ["*"]');
  });
});

describe('a JavaScript repository', () => {
  test('gives a task from a new module, and keeps its tasks out of the checkout', async () => {
    const commit = repository('js');
    const testOf = (name, body) =>
      `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { ${name} } from './${name}.js';\n\ntest('${name}', () => {\n  ${body}\n});\n`;
    commit('Start', { 'package.json': '{"type":"module"}\n' });
    commit('Add slug with a regular expression', {
      'src/slug.js': "export const slug = (text) => text.toLowerCase().replace(/\\W+/g, '-');\n",
      'src/slug.test.js': testOf('slug', "assert.equal(slug('A b'), 'a-b');"),
    });
    const copy = 'text.split("").reverse().join("")';
    commit('Add flip', {
      'src/flip.js': `export const flip = (text) =>\n  ${copy}\n`,
      'src/flip.test.js': testOf('flip', `for (const text of ['ab']) assert.equal(flip(text), ${copy});`),
    });
    const inside = await cli.run(mine('js', 'js/tasks', 'node {files}'));
    expect([inside.stderr, existsSync(at('js/tasks'))]).toEqual([expect.stringContaining('--out tasks.'), false]);

    const result = await cli.json(mine('js', 'js-tasks', 'node {files}', '--runs', '2'));
    expect(Object.values(fatesOf(result))).toEqual(['task', 'gives-away', 'no-parent']);
    const prompt = read('js-tasks', result.mined[0].task, 'PROMPT.md');
    expect(prompt).toMatch(/slug\('A b'\), 'a-b'.*## Names.*\nslug\n.*Cannot find module.*node src\/slug\.test\.js/s);
    expect(prompt).not.toMatch(/regular|toLowerCase|node:internal/);
  });
});

// These are in shell, which starts soonest.
const RUN = 'for file in {files}; do sh "$file" || exit; done';
const step = (n) => ({ value: `${n}\n`, 'tests/value_test.sh': `test $(cat value) = ${n}\n` });

describe('files of every kind', () => {
  const ODD = "tests/-it's $(é) \n_test.sh";
  const BYTES = Buffer.from([0, 255, 13, 10]);
  let result;

  beforeAll(async () => {
    const commit = repository('odd');
    const submodule = (digit) =>
      git('odd', 'update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},vendor`);
    mkdirSync(at('odd/vendor'));
    submodule('1');
    commit('Start', {
      ...step(0),
      old: 'old\n',
      'crlf.txt': 'a\r\n',
      link: { kind: 'link', target: 'value' },
      'tests/obsolete_test.sh': 'test -e old\n',
      '.gitattributes': 'value export-ignore\n',
    });
    commit('Everything', {
      old: null,
      'tests/obsolete_test.sh': null,
      'logo.bin': { kind: 'binary', mode: 0o644, base64: BYTES.toString('base64') },
      tool: { kind: 'text', mode: 0o755, text: '#!/bin/sh\n' },
      link: { kind: 'link', target: 'tool' },
      [ODD]: 'test ! -e old && ./link && test -s logo.bin\n',
    });
    submodule('2');
    commit('Move the submodule', step(1));
    writeFileSync(Buffer.concat([Buffer.from(at('odd/caf')), Buffer.from([0xe9])]), '');
    commit('Name a file in Latin-1', step(2));
    commit('Move a file', { value: null, worth: '2\n', 'tests/value_test.sh': 'test $(cat worth) = 2\n' });
    commit('Check elsewhere', { worth: '3\n', 'checks/worth.sh': 'test $(cat worth) = 3 # assert\n' });
    result = await cli.json(mine('odd', 'odd-tasks', RUN));
  });

  test('reach a task as they were committed', async () => {
    const task = join('odd-tasks', taskOf(result, 'Everything'));
    expect(readdirSync(at(task, 'starter/tests'))).toEqual(['value_test.sh']);
    expect([read(task, 'starter/crlf.txt'), read(task, 'starter/value')]).toEqual(['a\r\n', '0\n']);
    expect([readlinkSync(at(task, 'starter/link')), readdirSync(at(task, 'starter/vendor'))]).toEqual(['value', []]);
    expect(readFileSync(at(task, 'solution/logo.bin'))).toEqual(BYTES);
    expect([existsSync(at(task, 'tests', ODD)), JSON.parse(read(task, 'task.json')).deletes]).toEqual([true, ['old']]);
    expect(await cli.json(['bench', 'check', 'odd-tasks'])).toMatchObject({ ok: true, tasks: 1 });
  });

  test('or leave their commit out', () => {
    expect(fatesOf(result)).toMatchObject({
      'Move the submodule': 'submodule',
      'Name a file in Latin-1': 'odd-name',
      'Move a file': 'rename',
      'Check elsewhere': 'no-test-change',
    });
  });

  test('are tests when --test-files says so', async () => {
    const args = mine('odd', 'checks', RUN, '--commits', '1');
    expect(await cli.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('--test-files') });
    expect(await cli.json([...args, '--test-files', 'checks/', '--test-files', '*.t'])).toMatchObject({ tasks: 1 });
  });
});

describe('a history of five steps', () => {
  beforeAll(() => {
    const commit = repository('steps');
    for (const n of [0, 1, 2, 3, 4, 5]) commit(`Step ${n}`, step(n));
  });

  test('is read from a bare repository, a bundle with no HEAD, a worktree and a shallow clone', async () => {
    git('.', 'clone', '-q', '--bare', 'steps', 'bare.git');
    git('steps', 'bundle', 'create', '../steps.bundle', 'main');
    git('steps', 'worktree', 'add', '-q', '--detach', '../linked', 'HEAD');
    git('.', 'clone', '-q', '--depth', '2', `file://${at('steps')}`, 'shallow');
    for (const repo of ['bare.git', 'steps.bundle', 'linked'])
      expect(fatesOf(await cli.json(mine(repo, `${repo}-tasks`, RUN, '--commits', '1')))).toEqual({ 'Step 5': 'task' });
    expect((await cli.ok(mine('shallow', 'shallow-tasks', RUN))).stdout).toMatch(
      /^Made 1 task in shallow-tasks from 2 commits.*1 {2}no commit before it.*git fetch --unshallow/s,
    );
  });

  test.each([
    ['nowhere', [], /does not exist/],
    ['steps/value', [], /no git bundle/],
    ['steps/tests', [], /only a folder in the repository/],
    ['steps', ['--from', 'gone'], /no branch, tag or commit gone/],
    ['steps', ['--test', ' '], /must be a shell command/],
    ['steps', ['--test', 'pytset'], /3 newest commits.*pytset: command not found.*--setup/s],
    ['steps', ['--test', 'echo no luck; false'], /3 newest commits.*no luck.*Mend --test/s],
    ['steps', ['--test', 'true'], /does not run them.*Mend --test/s],
    ['steps', ['--setup', 'echo no luck; exit 3'], /exited with 3.*no luck.*Mend --setup/s],
  ])('is refused as %s with %j, and nothing is left', async (repo, flags, message) => {
    const { code, stderr } = await cli.run(mine(repo, 'refused', RUN, ...flags));
    expect([code > 0, stderr, existsSync(at('refused'))]).toEqual([true, expect.stringMatching(message), false]);
  });

  test('is refused when its objects are not all there', async () => {
    git('steps', 'bundle', 'create', '../part.bundle', 'main~2..main');
    git('steps', 'config', 'uploadpack.allowFilter', 'true');
    git('.', 'clone', '-q', '--filter=blob:none', `file://${at('steps')}`, 'partial');
    for (const repo of ['part.bundle', 'partial'])
      expect((await cli.run(mine(repo, 'refused', RUN))).stderr).toContain('mine a whole clone');
  });

  test('is not written over a folder that holds something else', async () => {
    cli.write({ 'full/notes': 'mine' });
    expect((await cli.run(mine('steps', 'full', RUN))).stderr).toContain('full is not empty');
    expect(readdirSync(at('full'))).toEqual(['notes']);
  });

  test('goes on after a kill, and keeps what its user edited or removed', async () => {
    // The third commit's tests never end, so the kill comes while they run.
    const args = mine('steps', 'resumed', `grep -q '= 3' tests/* && sleep 500; ${RUN}`, '--concurrency', '1');
    const started = cli.start(args);
    const made = () =>
      existsSync(at('resumed')) ? readdirSync(at('resumed')).filter((name) => /^\w{10}$/.test(name)) : [];
    await expect.poll(() => made().length, { timeout: 200_000 }).toBe(2);
    await expect.poll(() => read('resumed/mined.json').match(/"task"/g).length, { timeout: 200_000 }).toBe(2);
    expect((await cli.run(args)).stderr).toContain('Another command is mining');
    await started.stop('SIGKILL');

    const [five, four] = ['HEAD', 'HEAD~'].map((ref) => git('steps', 'rev-parse', ref).slice(0, 10));
    cli.write({ [`resumed/${five}/PROMPT.md`]: 'In my words.\n' });
    rmSync(at('resumed', four), { recursive: true });
    expect(fatesOf(await cli.json([...args, '--commits', '2']))).toEqual({ 'Step 5': 'task', 'Step 4': 'removed' });
    expect(await cli.json([...args, '--from', 'HEAD~3'])).toMatchObject({ tasks: 2 });
    expect([read('resumed', five, 'PROMPT.md'), made().length]).toEqual(['In my words.\n', 3]);
    expect(existsSync(at('resumed/.mining'))).toBe(false);
    expect((await cli.run(mine('steps', 'resumed', RUN))).stderr).toContain('mined with other options');
  });
});

test('leaves out commits whose tests only sometimes fail', async () => {
  const commit = repository('shaky');
  // On its parent, each passes one time in four. If that is its first run, it is taken to pass there.
  const roll = 'test $(od -An -N1 -tu1 /dev/urandom) -lt 64';
  for (let n = 0; n <= 10; n++)
    commit(`Roll ${n}`, { value: `${n}\n`, 'tests/value_test.sh': `test $(cat value) = ${n} || ${roll}\n` });
  const { code, stdout } = await cli.run([...mine('shaky', 'shaky-tasks', RUN, '--runs', '60'), '--json']);
  const fates = new Set(Object.values(fatesOf(JSON.parse(stdout))));
  expect([code, [...fates].filter((fate) => fate !== 'passes-before')]).toEqual([1, ['flaky', 'no-parent']]);
});

test('makes one task of a change that was made twice', async () => {
  const commit = repository('twice');
  commit('Start', step(0));
  commit('First time', step(1));
  commit('Away', { value: '0\n', 'tests/value_test.sh': null });
  commit('Second time', step(1));
  const fates = fatesOf(await cli.json(mine('twice', 'twice-tasks', RUN)));
  expect(fates).toMatchObject({ 'Second time': 'task', 'First time': 'duplicate' });
});
