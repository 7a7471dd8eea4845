import { describe, expect, test } from 'vitest';
import { filesOf, py } from './testing/jobs.ts';
import { run } from './testing/run.ts';

const DOUBLE = 'def f(n): return 2 * n';
const failed = ({ output }) => [...output.matchAll(/^FAIL (.*)/gm)].map(([, name]) => name);

describe('bare asserts', () => {
  test('a failure shows both values and the lines, and no source', async () => {
    const source = "def check(candidate):\n    assert candidate([1]) == [1, 2]  # secret\nprint('hi')\ncheck(f)";
    expect((await run(DOUBLE, source)).output).toBe(
      py`
        AssertionError: The assertion does not hold.
          expected: [1, 2]
          actual:   [1, 1]
          at test.py:2 in check
          at test.py:4
        Logged:
        hi
      `.trimEnd(),
    );
  });

  test.each([
    ['assert f(1) not in (2, 3), f"got {f(1)}"', 'AssertionError: got 2\n  expected: not in (2, 3)\n  actual:   2'],
    ['assert (\n  f(1)\n  > 2\n)', 'expected: > 2\n  actual:   2\n  at test.py:1'],
    ['assert f(0) and 1 == 1', 'expected: a true value\n  actual:   0'],
    ['f(None)', "'NoneType'\n  at solution.py:1 in f\n  at test.py:1"],
    ['assert f(1) == 2 2', 'SyntaxError: invalid syntax\n  at test.py:1'],
    ['f(1)', 'The test made no assertion.'],
    ['import sys\nassert f\nsys.exit(1)', 'SystemExit: 1'],
  ])('%j fails, and says why', async (source, says) => {
    expect(await run(DOUBLE, source)).toMatchObject({ outcome: 'fail', output: expect.stringContaining(says) });
  });

  test.each([
    "if f(1) != 2: raise AssertionError('no')",
    "if __name__ == '__main__':\n    assert f(1) == 2\n    exit(0)",
    '\uFEFFif f:\r\n\tassert f(1) \\\r\n == 2\r\n',
    'calls = []\ndef test_once(): calls.append(1); assert len(calls) == 1\ntest_once()',
  ])('%j passes', async (source) => {
    expect(await run(DOUBLE, source)).toMatchObject({ outcome: 'pass' });
  });

  test.each([
    ['def f(:', 'SyntaxError: invalid syntax\n  at solution.py:1'],
    ['g = 1', 'The solution does not define f.'],
    [{ 'other.py': '' }, "The solution has no file 'solution.py'."],
    ['\0', 'null bytes'],
  ])('the solution %j fails, and is told why', async (solution, says) => {
    expect(await run(solution, 'assert f(1)')).toMatchObject({
      outcome: 'fail',
      output: expect.stringContaining(says),
    });
  });
});

describe('unittest', () => {
  const CASES = py`
    import unittest
    class Case(unittest.TestCase):
        @classmethod
        def setUpClass(cls): cls.one = 1
        def test_right(self): self.assertEqual(f(self.one), 2)
        def test_parts(self):
            for n in 0, 1:
                with self.subTest(n=n): self.assertEqual(f(n), n)
        @unittest.skip('later')
        def test_later(self): self.assertEqual(f(1), 3)
        @unittest.skipIf(True, 'never here')
        def test_elsewhere(self): self.fail()
        @unittest.expectedFailure
        def test_known(self): self.assertEqual(f(1), 3)
    if __name__ == '__main__': unittest.main()
  `;

  test('every test is counted, and a failure has its name, values and line', async () => {
    expect(await run(DOUBLE, CASES)).toMatchObject({
      outcome: 'fail',
      output: 'FAIL Case.test_parts (n=1)\nAssertionError: 2 != 1\n  at test.py:8 in test_parts',
      tests: 5,
      skipped: 2,
    });
  });

  test('`runSkipped` runs the tests that are skipped with no condition', async () => {
    const result = await run(DOUBLE, CASES, { runSkipped: true });
    expect([failed(result), result.skipped]).toEqual([['Case.test_later', 'Case.test_parts (n=1)'], 1]);
  });

  test('a timeout names the test that was running', async () => {
    const { output } = await run('def f(n):\n    while True: pass', CASES, { fuel: 2e6 });
    expect(output).toBe('The code ran out of fuel in the test: Case.test_known');
  });
});

describe('pytest', () => {
  test('parametrize, marks, classes, raises and approx decide each case as pytest does', async () => {
    const result = await run(
      DOUBLE,
      py`
        import pytest
        @pytest.mark.parametrize('n, twice', [(1, 2), (2, 5), pytest.param(3, 0, marks=pytest.mark.xfail), pytest.param(4, 0, id='four')])
        def test_table(n, twice): assert f(n) == twice
        @pytest.mark.parametrize('a', [0, 1])
        @pytest.mark.parametrize('b', [0, 1], ids=['no', 'yes'])
        def test_grid(a, b): assert not f(a * b)
        @pytest.mark.skip(reason='later')
        def test_later(): assert False
        @pytest.mark.xfail(strict=True)
        def test_strict(): assert True
        @pytest.mark.task(taskno=1)
        class TestGroup:
            def setup_method(self): self.n = 0.1
            def test_near(self): assert [f(self.n) + 0.1, {'a': 1}['a']] == pytest.approx([0.3, 1])
            def test_far(self): assert f(self.n) == pytest.approx(0.21, abs=1e-3)
            def test_raises(self):
                with pytest.raises((KeyError, TypeError), match='operand'): f(None)
            def test_other_message(self):
                with pytest.raises(TypeError, match='^no$'): f(None)
            def test_no_error(self): pytest.raises(Exception, f, 1)
      `,
    );
    expect(result).toMatchObject({ tests: 15, skipped: 1 });
    expect(failed(result)).toEqual([
      ...['test_table[1]', 'test_table[four]', 'test_grid[yes-1]', 'test_strict'],
      ...['TestGroup.test_far', 'TestGroup.test_other_message', 'TestGroup.test_no_error'],
    ]);
  });

  test('fixtures have scopes, parameters and teardown, and reach the solution', async () => {
    const conftest = py`
      import pytest
      @pytest.fixture(scope='module')
      def shared():
          print('up'); yield []; print('down')
    `;
    const source = py`
      import pytest, solution
      @pytest.fixture(params=[1, 2])
      def n(request, shared):
          shared.append(request.param)
          return request.param
      def test_each(n, shared): assert shared == [1, 2][:n]
      def test_world(capsys, monkeypatch, tmp_path):
          monkeypatch.setattr('builtins.input', lambda: 'typed')
          monkeypatch.setattr(solution, 'MARK', '?')
          monkeypatch.chdir(tmp_path)
          f()
          assert capsys.readouterr().out == 'typed?\n' and (tmp_path / 'made').exists()
      def test_undone():
          assert solution.MARK == '!'
          with pytest.raises(EOFError): f()
    `;
    const solution = "MARK = '!'\ndef f(): print(input() + MARK); open('made', 'w').close()";
    const support = filesOf({ 'conftest.py': conftest });
    expect(await run(solution, source, { support })).toMatchObject({ outcome: 'pass', output: 'up\ndown', tests: 4 });
  });
});

describe('files', () => {
  test('a solution may be a package, with starter files and data, and every test file runs', async () => {
    const solution = { 'shop/cart.py': "from .tax import RATE\ndef total(): return RATE * int(open('n.txt').read())" };
    const task = {
      entry: 'shop/cart.py',
      exports: [],
      starter: filesOf({ 'shop/__init__.py': '', 'shop/tax.py': 'RATE = 3', 'shop/cart.py': '', 'n.txt': '2' }),
      testFile: 'tests/test_cart.py',
      moreTests: filesOf({ 'tests/test_tax.py': 'from shop import tax\ndef test_rate(): assert tax.RATE == 4' }),
      support: filesOf({ 'tests/__init__.py': '', 'tests/kit.py': 'SIX = 6' }),
    };
    const source = 'import shop.cart\nfrom .kit import SIX\ndef test_total(): assert shop.cart.total() == SIX';
    const result = await run(solution, source, task);
    expect([result.tests, failed(result)]).toEqual([2, ['test_rate']]);
    expect(result.output).toContain('at tests/test_tax.py:2');
  });

  test("a task may name its file after one of the library's modules", async () => {
    const source = 'from queue import f\nimport concurrent.futures.thread\nassert f(1) == 2';
    expect(await run(DOUBLE, source, { entry: 'queue.py', exports: [] })).toMatchObject({ outcome: 'pass' });
  });

  test("a star import brings a built-in's name when the starter has it", async () => {
    const task = { exports: [], starter: filesOf({ 'solution.py': 'def filter(): pass' }) };
    const result = await run('def filter(): return 1', 'from solution import *\nassert filter() == 1', task);
    expect(result).toMatchObject({ outcome: 'pass' });
  });
});

test.each([
  ['import numpy', 'numpy'],
  ['import pytest\ntry: pytest.warns\nexcept AttributeError: pass\nassert f', 'pytest.warns'],
  ['def test_it(caplog): assert f', 'the fixture caplog'],
  ['from solution import Base\nclass Derived(Base): pass', "a subclass of the solution's class"],
])('%j is named as unsupported', async (source, unsupported) => {
  expect(await run('f = 1\nclass Base: pass', source)).toMatchObject({ outcome: 'fail', unsupported });
});

test("a module that the solution lacks is the solution's failure", async () => {
  const result = await run('import numpy', 'assert f');
  expect([result.outcome, result.unsupported]).toEqual(['fail', undefined]);
});
