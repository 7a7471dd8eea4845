import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { testCommand, testFinder } from './candidate.ts';

/** A file in which the lines that start with + were added. */
function edit(path, text) {
  const marked = text.split('\n');
  const added = [...marked.keys()].filter((at) => marked[at].startsWith('+'));
  return { path, lines: marked.map((line) => line.replace(/^\+/, '')), added, cuts: [], was: '' };
}
const command = (template, ...testEdits) => testCommand(template, { testEdits });

test('tells tests from source in the common layouts', () => {
  const tests = `tests/a.py pkg/test_a.py conftest.py src/a.test.ts src/__tests__/a.js test.js a_test.go spec/a_spec.rb
    src/test/java/ATest.java Lib.Tests/A.cs Tests/A.swift src/__snapshots__/a.snap index.test-d.ts`.split(/\s+/);
  const source = ['src/contest.py', 'latest.js', 'numpy/testing/utils.py', 'src/spectrum.ts', 'package.json'];
  expect([...tests, ...source].filter(testFinder([]))).toEqual(tests);
  expect(['t/a.pl', 'lib/t/b.pl', 'lib/a.t', 'tests/a.py'].filter(testFinder(['./t/', '*.t']))).toEqual([
    't/a.pl',
    'lib/a.t',
  ]);
});

test.each([
  ['a class', 'class A(TestCase):\n+  x = 1\nclass B(TestCase):\n  x = 1', 't/test_a.py::A'],
  ['a function and an import', '+import os\ndef test_a():\n  pass\n+def test_b():\n+  pass', 't/test_a.py::test_b'],
  ['a decorator', 'def test_a():\n  pass\n@mark(\n+  1,\n)\ndef test_b():\n  pass', 't/test_a.py::test_b'],
  ['a mixin', 'class Mixin:\n+  x = 1\nclass TestA(Mixin):\n  x = 1\nclass TestB:\n  x = 1', 't/test_a.py::TestA'],
  ['a table', 'CASES = [\n+  1,\n]\ndef test_a():\n  CASES\ndef test_b():\n  pass', 't/test_a.py::test_a'],
  [
    'a fixture that nothing names',
    '@fixture(autouse=True)\ndef clock():\n+  pass\n+def test_a():\n+  pass',
    't/test_a.py',
  ],
  ['a bare statement', '+assert f(1)\n+def test_a():\n+  pass', 't/test_a.py'],
])('{tests} follows a change to %s', (_, text, names) => {
  expect(command('pytest {tests}', edit('t/test_a.py', text))).toBe(`pytest ${names}`);
});

test('{files} gives whole test files, and no helper or fixture', () => {
  const edits = [
    edit('test/parse.js', "+test('a', () => {})"),
    edit('test/helpers.js', '+assert(1)'),
    edit('test/fixtures/a.test.js', '+1'),
    edit('test/test_a.py', '+def test_a(): pass'),
    edit('test/cases.json', '+[]'),
  ];
  expect(command('pytest "{files}"', ...edits)).toBe('pytest test/parse.js test/test_a.py');
});

test("a file's name stays one word of the command, and is never an option", async () => {
  const name = fc.string({ unit: fc.constantFrom(...'a -\'"$`\\;*&\n{}é'), maxLength: 8 });
  await fc.assert(
    fc.property(name, (start) => {
      const path = `${start}.test.js`;
      const printed = execFileSync('sh', ['-c', command('printf "<%s>" {tests}', edit(path, '+1'))], {
        encoding: 'utf8',
      });
      expect(printed).toBe(`<${path.startsWith('-') ? './' : ''}${path}>`);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('{files} takes a shell script with a plain name, unless another file holds the tests', () => {
  const script = edit('tests/sum.sh', '+[ "$(sh sum.sh 1 2)" = 3 ]');
  expect(command('sh {files}', script)).toBe('sh tests/sum.sh');
  expect(command('sh {files}', script, edit('tests/test_a.sh', '+true'))).toBe('sh tests/test_a.sh');
  expect(command('pytest {files}', script)).toBe('pytest ');
});
