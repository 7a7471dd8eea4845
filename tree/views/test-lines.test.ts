import { expect, it } from 'vitest';
import { excerptsOf, testFilesOf } from './test-lines.ts';

const task = { format: 'script', entry: 'solution.js', test: 'one\r\ntwo\r\nthree\r\n' };
const marked = (given, output, engine = 2) =>
  excerptsOf(testFilesOf({ ...task, ...given }, engine), output).map(
    ({ path, line, first, lines }) => `${path} ${lines[line - first]}`,
  );

it.each([
  ['the test, once', {}, '  at solution.js:1\n  at test.js:2\n  at test.js:2', ['test.js two']],
  ['no line that the test lacks', {}, '  at test.js:0\n  at test.js:4', []],
  [
    'the test, when the solution has its usual name',
    { entry: 'test.js' },
    'at test.js:1\nat _test.js:3',
    ['_test.js three'],
  ],
  ['a path with a space', { testFile: 'my tests/a.js' }, '  at tests/a.js:1', ['my tests/a.js one']],
  [
    'a helper and its caller',
    { format: 'python', support: [{ path: 'conftest.py', contents: 'help' }] },
    '  at conftest.py:1 in check\n  at test.py:3 in test_it',
    ['conftest.py help', 'test.py three'],
  ],
])('shows %s', (_, given, output, expected) => {
  expect(marked(given, output)).toEqual(expected);
});

it("knows each engine's name for a TypeScript task's test", () => {
  expect([1, 2].map((engine) => marked({ entry: 'a.ts' }, 'at test.js:1\nat test.ts:2', engine))).toEqual([
    ['test.js one'],
    ['test.ts two'],
  ]);
});
