import { expect, it, vi } from 'vitest';
import { nodeSandbox } from '../../sandbox/testing/direct.ts';
import { loadTasks } from '../files/tasks.ts';
import { taskFolder } from '../testing/task-files.ts';
import { unrunnableTasks, validateTasks } from './validate.ts';

const sandbox = nodeSandbox();
const validation = async (manifest, files) =>
  (await validateTasks(sandbox, loadTasks(taskFolder('a', manifest, files), 'b')))[0];
const validate = async (manifest, files) => (await validation(manifest, files)).problem;
const script = (test, solution) => [{ format: 'script' }, { 'test.js': test, 'solution.js': solution }];

it('finds nothing wrong with a sound task, with or without its reference', async () => {
  expect(await validate()).toBeUndefined();
  expect(await validate({}, { 'solution.mjs': undefined })).toBeUndefined();
});

it.each([
  ['a wrong reference', [{}, { 'solution.mjs': 'export const double = (n) => n;' }], 'reference-fails', 'doubles'],
  ['a test with no assertion', script('double(2)', 'function double() {}'), 'reference-fails', 'assert'],
  ['a test that ignores the solution', script('console.assert(true)'), 'empty-passes', 'does nothing'],
  ['a test that only looks for the name', script('console.assert(double)'), 'empty-passes', 'does nothing'],
  [
    'a starter that is the answer',
    [{}, { 'starter/solution.mjs': 'export const double = (n) => n + n;' }],
    'starter-passes',
    'starter',
  ],
  ['a test that needs a module', script("require('node:fs'); console.assert(double(2))"), 'unsupported-api', 'fs'],
])('names %s', async (_, task, code, why) => {
  expect(await validate(...task)).toEqual({ taskId: 'a', code, why: expect.stringContaining(why) });
});

const NODE_TEST =
  "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { double } from './solution.mjs';\n";
const WITH_HELPER = {
  'test.mjs': `${NODE_TEST}import { N } from './cases.mjs';\ntest('t', () => assert.equal(double(2), N));`,
  'cases.mjs': 'export const N = 4;',
};
const PYTHON = {
  'test.mjs': undefined,
  'test.py': 'assert double(2) == 4',
  'solution.py': 'def double(n): return n * 2',
};
const python = (files) => [{ format: 'python' }, { ...PYTHON, ...files }];
const JEST_TEST = "import { double } from './double';\nit('doubles', () => expect(double(2)).toBe(4));\n";
const jest = (manifest, files) => [
  { format: 'jest', entry: 'double.ts', exports: undefined, signatures: undefined, ...manifest },
  {
    'test.mjs': undefined,
    'double.test.ts': JEST_TEST,
    'double.ts': 'export const double = (n: number) => n * 2;',
    ...files,
  },
];

it.each([
  ['a Python task', python()],
  [
    'a Python task whose test imports the solution',
    python({ 'test.py': 'from solution import double\ndef test_it(): assert double(2) == 4' }),
  ],
  ['a Jest task in TypeScript', jest()],
  ['a test with a helper beside it', [{}, WITH_HELPER]],
  [
    'a reference in two files',
    [
      {},
      {
        'solution.mjs': "export { double } from './lib/math.mjs';",
        'lib/math.mjs': 'export const double = (n) => n * 2;',
      },
    ],
  ],
])('finds nothing wrong with %s', async (_, task) => {
  expect(await validation(...task)).toEqual({ warnings: [], fuel: expect.any(Number) });
});

it.each([
  [
    'a reference that fails a second test file',
    [{}, { 'edge.test.mjs': `${NODE_TEST}test('at the edge', () => assert.equal(double(0), 1));` }],
    'reference-fails',
    'at the edge',
  ],
  [
    "a reference that reads the test's helper",
    [{}, { ...WITH_HELPER, 'solution.mjs': "import { N } from './cases.mjs';\nexport const double = () => N;" }],
    'reference-fails',
    'cases.mjs',
  ],
  [
    'a reference that needs more fuel',
    [{ fuel: 1e6 }, { 'solution.mjs': 'export function double() { for (;;); }' }],
    'reference-fails',
    'more than 1e6 fuel',
  ],
  [
    'a test that requires lodash',
    script("const _ = require('lodash'); console.assert(_.isEqual(double(2), 4))"),
    'unsupported-api',
    'lodash',
  ],
  [
    'a Python test that imports numpy',
    python({ 'test.py': 'import numpy\nassert double(2) == 4' }),
    'unsupported-api',
    'numpy',
  ],
  [
    'a wrong Python reference',
    python({ 'solution.py': 'def double(n): return n' }),
    'reference-fails',
    'AssertionError',
  ],
  [
    'a Python test that only calls the function',
    python({ 'test.py': 'assert double(2) != 5' }),
    'empty-passes',
    'does nothing',
  ],
  [
    'a Jest test that only calls the function',
    jest(
      { exports: 'double', signatures: 'double(n)' },
      { 'double.test.ts': JEST_TEST.replace('toBe(4)', 'not.toBe(5)') },
    ),
    'empty-passes',
    'does nothing',
  ],
  [
    'a Jest stub that is the answer',
    jest({}, { 'starter/double.ts': 'export const double = (n) => n + n;' }),
    'starter-passes',
    'starter',
  ],
])('names %s', async (_, task, code, why) => {
  expect(await validate(...task)).toEqual({ taskId: 'a', code, why: expect.stringContaining(why) });
});

it.each([
  [
    'node:test',
    [
      {},
      {
        'test.mjs': `${NODE_TEST}test('a', () => assert.equal(double(0), 0));\ntest.skip('b', () => {});\ntest('c', { skip: true }, () => {});`,
      },
    ],
  ],
  ['Jest', jest({}, { 'double.test.ts': `${JEST_TEST}xit('b', () => {});\nit.skip('c', () => {});` })],
  [
    'pytest',
    python({
      'test.py': `import pytest\ndef test_a(): assert double(2) == 4\n${['b', 'c'].map((name) => `@pytest.mark.skip\ndef test_${name}(): pass\n`).join('')}`,
    }),
  ],
])('warns that %s skips two of three tests, and finds no problem', async (_, task) => {
  const { problem, warnings } = await validation(...task);
  expect(problem).toBeUndefined();
  expect(warnings).toEqual([{ taskId: 'a', code: 'skipped-tests', why: expect.stringContaining('2 of its 3 tests') }]);
});

it('warns of a field that it passed over', async () => {
  expect((await validation({ feedback: 'Too easy.' })).warnings).toEqual([
    { taskId: 'a', code: 'ignored-field', why: expect.stringContaining('"feedback"') },
  ]);
});

it('names every task that lacks a package, and tries only one of those that import the same sound ones', async () => {
  const lodash = script("require('lodash'); console.assert(double(2))");
  const folders = [
    ...['a', 'b', 'c'].map((id) => taskFolder(id)),
    ...['d', 'e'].map((id) => taskFolder(id, ...lodash)),
  ];
  const test = vi.fn((jobs) => sandbox.test(jobs));
  const problems = await unrunnableTasks(
    { test },
    loadTasks(folders.flat(), 'b').map(({ task }) => task),
  );
  expect(problems).toEqual(
    ['d', 'e'].map((taskId) => ({ taskId, code: 'unsupported-api', why: expect.stringContaining('lodash') })),
  );
  expect(test).toHaveBeenCalledTimes(3);
});

const MONEY = {
  python: (more) => [
    { format: 'python', exports: [], signatures: [] },
    {
      ...PYTHON,
      'solution.py':
        'import dataclasses\n@dataclasses.dataclass\nclass Money:\n    n: int\n    def __add__(a, b): return Money(a.n + b.n)\n    def twice(a): return a + a',
      'test.py': `from solution import *\nassert Money(1) + Money(2) == Money(3)\nassert Money(1).twice() == Money(2)\n${more}`,
    },
  ],
  jest: (more) => [
    { format: 'jest', exports: [], signatures: [] },
    {
      'test.mjs': undefined,
      'solution.mjs':
        'export class Money { constructor(n) { this.n = n; } plus(b) { return new Money(this.n + b.n); } }',
      'test.js': `import { Money } from './solution.mjs';\ntest('t', () => { expect(new Money(1).plus(new Money(2))).toEqual(new Money(3)); ${more} });`,
    },
  ],
};

it.each([
  ['python', 'assert Money(3).n == 3'],
  ['jest', 'expect(new Money(3).n).toBe(3);'],
])("names a %s task whose tests compare only the solution's own objects", async (format, plain) => {
  expect(await validate(...MONEY[format](''))).toMatchObject({ why: expect.stringContaining('equal one another') });
  expect(await validate(...MONEY[format](plain))).toBeUndefined();
});

it.each([
  ['Python', python({ 'test.py': "import subprocess\nassert subprocess.run(['python', 'solution.py'], input=b'1')" })],
  [
    'JavaScript',
    script(
      "console.assert(require('node:child_process').execSync('node solution.js', { input: '1' }))",
      'function double() {}',
    ),
  ],
])('points to command tasks where a %s test starts its program as a process', async (_, task) => {
  expect(await validate(...task)).toMatchObject({
    code: 'unsupported-api',
    why: expect.stringContaining('command task'),
  });
});
