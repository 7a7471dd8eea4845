// Programs that a 32-bit CPython on a small stack, split over two interpreters, could easily get wrong.
import { describe, expect, test } from 'vitest';
import { filesOf, py, pythonJob } from './testing/jobs.ts';
import { run, sandbox } from './testing/run.ts';

const PASS = { outcome: 'pass', output: '' };
const pointsOn = (cause) => expect.stringMatching(new RegExp(`${cause}.* A command task `));

describe("a task's file with the name of a standard module", () => {
  const uses = 'import types\ndef f(): return types.SimpleNamespace(a=1).a';

  test.each([[{}], [{ 'pkg/__init__.py': '' }]])('does not shadow it from inside a package, with %j', async (more) => {
    const files = { 'pkg/util.py': `${uses}\nfrom .types import MINE`, 'pkg/types.py': 'MINE = 2', ...more };
    const source = 'import types\nfrom pkg.types import MINE\nassert (f(), MINE) == (1, 2) and types.ModuleType';
    expect(await run(files, source, { entry: 'pkg/util.py', starter: filesOf(files) })).toMatchObject(PASS);
  });

  test('does not shadow it as a folder with no __init__.py', async () => {
    const files = { 'solution.py': 'import json\ndef f(): return json.dumps(1)', 'json/notes.py': '' };
    expect(await run(files, "assert f() == '1'")).toMatchObject(PASS);
  });

  test('shadows it beside a test, unless that folder is a package', async () => {
    const task = (more) => ({ testFile: 'tests/a.py', support: filesOf({ 'tests/queue.py': 'MINE = 1', ...more }) });
    expect(await run('f = 1', 'from queue import MINE\nassert MINE', task())).toMatchObject(PASS);
    const inPackage = task({ 'tests/__init__.py': '' });
    expect(await run('f = 1', 'from queue import Queue\nassert Queue', inPackage)).toMatchObject(PASS);
  });
});

describe('recursion through a built-in', () => {
  const deep = (step, top = '') => `import functools, sys\n${top}\ndef f(n): return n and 1 + ${step}`;

  test.each([
    [490, 'max(f(m) for m in [n - 1])'],
    [490, 'sorted(f(m) for m in [n - 1])[0]'],
    [490, 'set(f(m) for m in [n - 1]).pop()'],
    [490, "int(''.join(str(f(m)) for m in [n - 1]))"],
    [490, 'functools.reduce(lambda _, m: f(m), [n - 1], 0)'],
    [490, 'Again()(n)', 'class Again:\n    def __call__(self, n): return f(n - 1)'],
    [490, 'min(f(m) for m in [n - 1])', 'sys.setrecursionlimit(1000)'],
    [990, 'sum(map(f, [n - 1]))'],
    [990, 'next(map(f, [n - 1]))'],
    [990, 'len(list(filter(f, [n - 1]))) * (n - 1)'],
    [990, 'min([n - 1], key=f)'],
    [990, 'sorted([n - 1], key=f)[0]'],
    [990, 'functools.partial(f, n - 1)()'],
  ])('reaches %i levels, as in CPython, with %s', async (depth, step, top) => {
    expect(await run(deep(step, top), `assert f(${depth}) == ${depth}`)).toMatchObject(PASS);
  });

  test('changes no result of those built-ins', async () => {
    const results = py`
      class Base:
          def sum(self, items): return type(items).__name__
      class Derived(Base):
          def sum(self, items): return super().sum(items)
      def results():
          words = ['bb', 'a', 'cc', 'd']
          once = iter(words)
          other = words[:]
          other.sort(key=len, reverse=True)
          return [other, sorted(words, key=len, reverse=True), max(words, key=len), min('bb', 'a', 'c', key=len),
              max((w for w in []), key=len, default=7), any(w == 'a' for w in once), next(once), next((w for w in []), 0),
              dict(((w, 1) for w in words), z=2), list(map(pow, [2, 3], [2])), list(filter(None, [0, 1])), all(map(len, words)),
              Derived().sum(w for w in words), functools.partial(int, base=2)('11', base=3), sum((1 for w in words), 5)]
    `;
    const source = `import functools, solution\n${results}\nassert f(490) == 490\nassert solution.results() == results()`;
    expect(await run(deep('max(f(m) for m in [n - 1])', results), source)).toMatchObject(PASS);
  });

  test('gives no second try to a solution that had already failed', async () => {
    const solution = deep('max(f(m) for m in [n - 1])', "import builtins\nSECOND = hasattr(builtins, '__stand_in__')");
    const source = 'from solution import SECOND\ndef test_a(): assert SECOND\ndef test_b(): assert f(490) == 490';
    expect((await run(solution, source)).outcome).not.toBe('pass');
  });

  test('pays for both tries, and passes with no less', async () => {
    const program = [deep('max(f(m) for m in [n - 1])'), 'assert f(490) == 490'];
    const { fuel } = await run(...program);
    expect(await run(...program, { fuel })).toMatchObject({ outcome: 'pass', fuel });
    expect(await run(...program, { fuel: fuel - 1 })).toMatchObject({ outcome: 'timeout', fuel: fuel - 1 });
  });

  test('names the cause where it goes through an operator', async () => {
    const solution = deep('(N(n) + 0)', 'class N(int):\n    def __add__(self, _): return f(self - 1)');
    expect(await run(solution, 'assert f(490)')).toMatchObject({ outcome: 'crash', output: pointsOn('through C') });
  });
});

describe('a size', () => {
  test.each([
    ['min([sys.maxsize, 3 * 10**9])', '3 * 10**9'],
    ['max(-sys.maxsize - 1, -(2**62))', '-(2**62)'],
    ["'abc'[:sys.maxsize]", "'abc'"],
    ["gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(b'a'))).read()", "b'a'"],
  ])('in %s is as with 64 bits', async (value, expected) => {
    const source = `from sys import *\nassert f() == ${expected} and maxsize == 2**63 - 1`;
    expect(await run(`import gzip, io, sys\ndef f(): return ${value}`, source, { fuel: 1e8 })).toMatchObject(PASS);
  });

  test.each([
    'len(range(10**10))',
    'bisect.bisect(range(10**10), 5)',
    'itertools.islice([], sys.maxsize)',
    "array.array('l', [10**10])",
    "'a'.split(',', sys.maxsize)",
    '[0] * 10**10',
  ])('that %s cannot take gives a failure that names the cause', async (value) => {
    const result = await run(`import array, bisect, itertools, sys\ndef f(): return ${value}`, 'assert f()');
    expect(result).toMatchObject({ outcome: 'fail', output: pointsOn('32 bits') });
  });
});

describe('a program that reads standard input', () => {
  const onTwoInputs = (way) => py`
    import contextlib, importlib, io, runpy, subprocess, sys
    def run(text):
        sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()))
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            ${way}
        return printed.getvalue()
    assert [run('1 2\n'), run('3 4\n')] == ['3\n', '7\n']
  `;
  const runs = (program, way) => run(program, onTwoInputs(way), { exports: [], fuel: 1e8 });
  const PROGRAM = 'print(sum(map(int, input().split())))';

  test.each([
    "sys.modules.pop('solution', None); import solution",
    "importlib.reload(sys.modules['solution']) if 'solution' in sys.modules else __import__('solution')",
  ])('runs again after %s', async (way) => {
    expect(await runs(PROGRAM, way)).toMatchObject(PASS);
  });

  test.each([
    "runpy.run_path('solution.py', run_name='__main__')",
    "runpy.run_module('solution', run_name='__main__')",
  ])('runs as the main program with %s', async (way) => {
    const main = (body) => `import sys\nif __name__ == '__main__': ${body}`;
    expect(await runs(main('print(sum(map(int, sys.stdin.buffer.read().split())))'), way)).toMatchObject(PASS);
    for (const wrong of ['print(3)', 'sys.exit(0)']) expect((await runs(main(wrong), way)).outcome).toBe('fail');
  });

  test.each([
    ["subprocess.run([sys.executable, 'solution.py'], input=text, text=True)", 'no processes'],
    ["exec(open('solution.py').read())", 'runpy.run_path'],
  ])('cannot be run with %s, and the failure says what can', async (way, cause) => {
    expect(await runs(PROGRAM, way)).toMatchObject({ outcome: 'fail', output: pointsOn(cause) });
  });
});

test('engine 2 still gives its own results', async () => {
  const job = pythonJob('import sys\ndef f(): return sys.maxsize', 'assert f() == 2**31 - 1');
  const results = await sandbox.test([2, 3].map((engine) => ({ ...job, engine })));
  expect(results.flat().map(({ outcome }) => outcome)).toEqual(['pass', 'fail']);
});
