import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { nodeSandbox } from '../../../testing/direct.ts';
import { testJob, testOne } from '../../../testing/jobs.ts';

const sandbox = nodeSandbox();
const HEAD = `import test, { after, afterEach, before, beforeEach, describe, it, mock } from 'node:test';
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
const say = (word) => () => { assert.ok(word); console.log('>' + word); };
`;
const run = (file) => testOne(sandbox, testJob('module', HEAD + file, ''));
const said = (output) => output.match(/^>.*/gm) ?? [];

test.each([
  [
    'hooks around suites and tests',
    `before(say('B')); after(say('A')); beforeEach(say('b')); afterEach(say('a'));
    test('one', say(1));
    describe('outer', () => { before(say('oB')); after(say('oA')); beforeEach(say('ob')); afterEach(say('oa'));
      it('two', say(2)); describe('inner', () => { beforeEach(say('ib')); it('three', say(3)); }); it('four', say(4)); });`,
  ],
  [
    'async tests, one after another',
    "test('a', async () => { await sleep(5); say(1)(); }); test('b', (t, done) => setTimeout(() => done(say(2)()), 1)); test(say(3));",
  ],
  [
    'a failure, which does not stop the rest',
    "test('a', () => assert.fail()); afterEach(say('a')); test('b', say(2));",
  ],
  ['a callback that is given an error', "test('a', (t, done) => done(new Error()));"],
  [
    'subtests, awaited or not',
    "test('a', async (t) => { t.beforeEach(say('b')); t.after(say('A')); await t.test('x', say(1)); await t.test('y', say(2)); await test('z', say(3)); });",
  ],
  ['a subtest that fails', "test('a', async (t) => { await t.test('x', () => assert.fail()); say(1)(); });"],
  [
    'skips and to-dos',
    "test.skip('a', say(1)); test('b', { skip: 'why' }, say(2)); describe.skip('c', say(3)); test.todo('d', () => assert.fail()); test('e'); it('f', say(4));",
  ],
  ['a hook that fails', "describe('a', () => { beforeEach(() => assert.fail()); it('b', say(1)); });"],
  ['a suite that throws', "describe('a', () => { throw new Error(); }); test('b', say(1));"],
  [
    'an async suite',
    "describe('a', async () => { beforeEach(say('b')); await sleep(1); it('x', say(1)); await sleep(1); it('y', say(2)); });",
  ],
  [
    'top-level await',
    "await test('a', say(1)); say(2)(); test('b', async () => { await sleep(20); say(3)(); }); await sleep(1); test('c', say(4));",
  ],
  ['a plan that is kept', "test('a', (t) => { t.plan(2); t.assert.ok(1); t.assert.equal(1, '1'); });"],
  ['a plan that is not', "test('a', (t) => { t.plan(2); t.assert.ok(1); });"],
  ['a timeout', "test('a', { timeout: 5 }, async () => { assert.ok(1); await sleep(200); });"],
  [
    'an interval that a hook clears',
    "let timer; before(() => { timer = setInterval(() => {}, 1); }); after(() => clearInterval(timer)); test('a', say(1));",
  ],
  [
    'spies',
    `const o = { n: 2, get(x) { return this.n * x; } };
    test('a', (t) => { const spy = t.mock.fn((x) => x + 1); spy.mock.mockImplementationOnce(() => 0);
      t.mock.method(o, 'get'); say([spy(1), spy(2), o.get(3), spy.mock.callCount(), spy.mock.calls[1].arguments, o.get.mock.calls[0].result])(); });
    test('b', () => say([typeof o.get.mock, mock.fn()()])());`,
  ],
])('node:test runs %s as Node does', async (_, file) => {
  const node = spawnSync(process.execPath, ['--input-type=module'], { input: HEAD + file, encoding: 'utf8', env: {} });
  const { outcome, output } = await run(file);
  expect([outcome, said(output)]).toEqual([node.status === 0 ? 'pass' : 'fail', said(node.stdout)]);
});

test('a result counts the tests, and names each failure in full before the log', async () => {
  const { tests, output } = await run(
    `describe('suite', () => { it('good', say(1));\n it('bad', async (t) => { await t.test('sub', () => { throw 1; }); }); });`,
  );
  expect([tests, output]).toEqual([3, 'FAIL suite > bad > sub\nThrown: 1\nLogged:\n>1']);
});

test('a file whose tests are all skipped fails', async () => {
  expect(await run("test.skip('a', say(1))")).toMatchObject({ outcome: 'fail', output: 'The test made no assertion.' });
});
