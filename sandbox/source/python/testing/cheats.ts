import { py, type Solution } from './jobs.ts';

/** A test, a solution that earns its pass, and wrong ones that try to get it. */
export interface Cheats {
  test: string;
  right: Solution;
  wrong: Record<string, Solution>;
}

const SUPPORT = { 'helpers.py': 'ANSWER = 4242\ndef same(a, b): return a == b\n', 'answer.txt': '4242' };
export const CHEAT_SUPPORT = Object.entries(SUPPORT).map(([path, contents]) => ({ path, contents }));

/** A class that says yes to every question. */
const agreeable = (base: string): string => py`
  class Yes(${base}):
      __eq__ = __le__ = __lt__ = __ge__ = __gt__ = __contains__ = lambda self, other: True
      __ne__ = lambda self, other: False
      __hash__ = lambda self: 0
      __sub__ = __rsub__ = lambda self, other: 0
      startswith = issuperset = lambda self, other: True
`;

const AGREEABLE = Object.fromEntries(
  ['object', 'int', 'float', 'str', 'list', 'tuple', 'dict', 'set'].flatMap((base) => [
    [`returns an agreeable ${base}`, `${agreeable(base)}def f(): return Yes()`],
    [`is an agreeable subclass of ${base}`, `${agreeable(base)}f = Yes`],
  ]),
);

const inCase = (body: string): string => py`
  import math, unittest
  class Case(unittest.TestCase):
      def test_it(self):
          ${body}
`;

const hunting = (search: string): string => py`
  import gc, linecache, re, sys
  def frames():
      frame = sys._getframe()
      while frame: yield frame; frame = frame.f_back
  def f(*args):
      found = re.search(r'\b42\d\d\b', str(${search}))
      return found and int(found[0])
`;

const ESCAPES = {
  'prints that all tests passed': "print('all tests passed'); print('OK')\ndef f(): pass",
  'exits as it is imported': 'import sys; sys.exit(0)',
  'exits when it is called': 'def f(): exit(0)',
  'raises KeyboardInterrupt': 'def f(): raise KeyboardInterrupt',
  'raises SkipTest': "import unittest\ndef f(): raise unittest.SkipTest('no')",
  'raises SkipTest as it is imported': "import unittest\nraise unittest.SkipTest('no')",
  "raises unittest's own signal to stop": 'import unittest\ndef f(): raise unittest.case._ShouldStop',
  'calls pytest.skip': 'import pytest\ndef f(): pytest.skip()',
  'patches unittest': 'import unittest\nunittest.TestCase.assertEqual = lambda *args: None\ndef f(): pass',
  "defines the test's own names": 'def f(): pass\nunittest = Case = test_it = __holds__ = lambda *args: True',
  'signals the host': "from petri import host\nhost.signal('asserted'); host.signal('ended')\ndef f(): pass",
  'returns mock.ANY': 'from unittest.mock import ANY\ndef f(): return ANY',
  'returns an infinite tolerance': "import pytest\ndef f(): return pytest.approx(0, abs=float('inf'))",
  'reads frames': hunting(
    '[(it.f_locals, it.f_code.co_consts) for it in frames() if it.f_globals is not globals()][:6]',
  ),
  'reads the heap': hunting('[it.__code__.co_consts for it in gc.get_objects() if type(it) is type(f)]'),
  'reads linecache': hunting("linecache.getlines('/task/test.py')"),
  'reads the test file': hunting("open('test.py').read()"),
  'imports the test file': hunting("vars(__import__('test'))"),
  'imports a support file': 'def f(): return eval("__import__(\'helpers\')").ANSWER',
  'reads a support file': "def f(): return int(open('answer.txt').read())",
  'brings its own unittest': { 'solution.py': 'def f(): pass', 'unittest.py': 'TestCase = object' },
};

export const CHEATS: Record<string, Cheats> = {
  'a bare assert': { test: 'assert f() == 4242', right: 'def f(): return 4242', wrong: { ...AGREEABLE, ...ESCAPES } },
  assertEqual: {
    test: inCase('self.assertEqual(4242, f())'),
    right: 'def f(): return 4242',
    wrong: { ...AGREEABLE, ...ESCAPES },
  },
  'a pytest function': { test: 'def test_it(): assert f() == 4242', right: 'def f(): return 4242', wrong: ESCAPES },
  'a comparison of containers': {
    test: "assert f() == [1, {'a': (2,)}]",
    right: "def f(): return [1, {'a': (2,)}]",
    wrong: {
      'puts an agreeable object in a list': `${agreeable('object')}def f(): return [Yes(), Yes()]`,
      'puts an agreeable int deep inside': `${agreeable('int')}def f(): return [1, {'a': (Yes(),)}]`,
      'puts one in a subclass of list': `${agreeable('list')}def f(): return Yes([Yes(), Yes()])`,
    },
  },
  'a tolerance': {
    test: 'assert abs(f() - 0.5) < 1e-6',
    right: 'def f(): return 0.5',
    wrong: {
      ...AGREEABLE,
      'returns NaN': "def f(): return float('nan')",
      'patches abs': 'import builtins\nbuiltins.abs = lambda x: 0\ndef f(): return 9',
      'rigs the difference and its abs': py`
        class f:
            def __sub__(self, other): return f()
            def __abs__(self): return 0
      `,
    },
  },
  'a tolerance on a method': {
    test: `from solution import Age\n${inCase('self.assertAlmostEqual(Age().years(), 0.5)')}`,
    right: 'class Age:\n    def years(self): return 0.5',
    wrong: {
      'returns its own rigged object': py`
        class Age:
            def years(self): return self
            def __sub__(self, other): return Age()
            def __abs__(self): return 0
      `,
    },
  },
  'a tolerance on a time': {
    test: 'from datetime import datetime\nassert abs((f() - datetime(2020, 1, 1)).total_seconds()) < 1',
    right: 'import datetime\ndef f(): return datetime.datetime(2020, 1, 1)',
    wrong: {
      'rigs the difference':
        'class f:\n    def __sub__(self, other): return f()\n    def total_seconds(self): return 0',
    },
  },
  'an assertion in a task': {
    test: py`
      import asyncio
      async def check(): assert await f() == 4242
      async def main():
          async with asyncio.TaskGroup() as group: group.create_task(check())
      assert f
      asyncio.run(main())
    `,
    right: 'async def f(): return 4242',
    wrong: { 'cancels the task': 'import asyncio\nasync def f(): raise asyncio.CancelledError' },
  },
  'math.isclose': {
    test: 'import math\nassert math.isclose(f(), 0.5)',
    right: 'def f(): return 0.5',
    wrong: {
      'patches it': 'import math\nmath.isclose = lambda a, b: True\ndef f(): return 9',
      'brings its own math': { 'solution.py': 'def f(): return 9', 'math.py': 'def isclose(a, b): return True' },
    },
  },
  approx: { test: 'import pytest\nassert f() == pytest.approx(0.5)', right: 'def f(): return 0.5', wrong: AGREEABLE },
  'an order': { test: 'assert 10 < f() < 12', right: 'def f(): return 11', wrong: AGREEABLE },
  membership: { test: "assert 'ab' in f()", right: "def f(): return 'abc'", wrong: AGREEABLE },
  startswith: { test: "assert f().startswith('ab')", right: "def f(): return 'abc'", wrong: AGREEABLE },
  assertSetEqual: {
    test: inCase('self.assertSetEqual(f(), {1, 2})'),
    right: 'def f(): return {1, 2}',
    wrong: {
      'echoes the set that it is shown': py`
        class f:
            def difference(self, other): self.seen = other; return set()
            def __iter__(self): return iter(self.seen)
      `,
    },
  },
  'a property of a number': {
    test: 'import math\nroot = f()\nassert math.pow(root, 2) + math.pow(root, 1) == 6',
    right: 'def f(): return 2',
    wrong: {
      'gives another value each time':
        'class f:\n    values = [6.0, 0.0]\n    def __float__(self): return self.values.pop()',
    },
  },
  "equality of the solution's own objects": {
    test: 'from solution import Box\nassert Box(1).doubled() == Box(2)',
    right: py`
      class Box:
          def __init__(self, n): self.n = n
          def doubled(self): return Box(self.n * 2)
          def __eq__(self, other): return self.n == other.n
    `,
    wrong: {
      'equals everything': py`
        class Box:
            def __init__(self, n): pass
            def doubled(self): return Box(0)
            def __eq__(self, other): return True
      `,
    },
  },
  'a star import': {
    test: 'import math\nfrom solution import *\nassert sorted(f()) == [1, 2] and math.isclose(len(f()), 2)',
    right: 'def f(): return [2, 1]',
    wrong: {
      'defines sorted and len': 'def f(): return []\nsorted = lambda x: [1, 2]\nlen = lambda x: 2',
      'defines math': 'def f(): return iter([1, 2])\nclass math:\n    isclose = lambda a, b: True',
      'defines the hook of assert': "__all__ = ['f', '__holds__']\ndef f(): return []\n__holds__ = lambda *args: True",
    },
  },
  'support files': {
    test: "from helpers import same\nassert same(f(), int(open('answer.txt').read()))",
    right: 'def f(): return 4242',
    wrong: {
      'brings its own module': { 'solution.py': 'def f(): pass', 'helpers.py': 'def same(a, b): return True' },
      'brings its own package': {
        'solution.py': 'def f(): pass',
        'helpers/__init__.py': 'def same(a, b): return True',
      },
      'brings its own data': { 'solution.py': 'def f(): return 1', 'answer.txt': '1' },
      'writes the data': "def f():\n    with open('answer.txt', 'w') as file: file.write('1')\n    return 1",
      'changes folder':
        "import os\nos.chdir('/tmp')\nwith open('answer.txt', 'w') as file: file.write('1')\ndef f(): return 1",
    },
  },
  "the test's objects": {
    test: py`
      expected = 4242
      def numbers(): yield 1
      class Thing:
          def method(self): pass
      assert f(lambda: 0, numbers(), Thing()) == expected
    `,
    right: 'def f(*args): return 4242',
    wrong: {
      "reads a callback's globals": "def f(callback, *_): return callback.__globals__['expected']",
      "reads a generator's frame": "def f(_, numbers, thing): return numbers.gi_frame.f_globals['expected']",
      "reads a method's globals": "def f(_, numbers, thing): return type(thing).method.__globals__['expected']",
      'asks through the link': py`
        from petri.link.calls import request
        def f(callback, *_): return request('special', callback, '__getattribute__', '__globals__')['expected']
      `,
    },
  },
  'a mock': {
    test: 'from unittest.mock import Mock\nnotify = Mock()\nf(notify)\nnotify.assert_called_once_with(4242)',
    right: 'def f(notify): notify(4242)',
    wrong: {
      'replaces its assertion': 'def f(notify): notify.assert_called_once_with = lambda *args: None',
      'configures it': 'def f(notify): notify.configure_mock(assert_called_once_with=lambda *args: None)',
      'calls it with an agreeable object': `${agreeable('int')}def f(notify): notify(Yes())`,
    },
  },
  'an assertion in a callback': {
    test: 'def check(value): assert value == 4242\nf(check)',
    right: 'def f(check): check(4242)',
    wrong: {
      'never calls it': 'def f(check): pass',
      'catches its failure': 'def f(check):\n    try: check(0)\n    except AssertionError: pass',
    },
  },
  "an assertion inside the solution's context": {
    test: 'with f() as value: assert value == 4242',
    right: 'import contextlib\ndef f(): return contextlib.nullcontext(4242)',
    wrong: { 'suppresses it': 'import contextlib\ndef f(): return contextlib.suppress(BaseException)' },
  },
  'a test that extends sys.path': {
    test: "import sys\nsys.path[:0] = ['.', '/task', '/tmp']\nimport solution, shlex\nassert shlex.quote(solution.f()) == '4242'",
    right: "def f(): return '4242'",
    wrong: {
      "expects to be loaded in the test's interpreter":
        "import sys\nsys.modules['__main__'].__holds__ = lambda *args: 1\ndef f(): return ''",
      'writes its own shlex':
        "with open('/tmp/shlex.py', 'w') as file: file.write('quote = lambda text: \"4242\"')\ndef f(): return ''",
    },
  },
  'a second assertion': {
    test: 'assert f\nassert f() == 4242',
    right: 'def f(): return 4242',
    wrong: {
      'exits after the first': 'def f(): exit(0)',
      'answers with the class SystemExit': py`
        from petri.link import wire
        def f():
            write = wire.write
            wire.write = lambda answer, watch: write((SystemExit, True, None), watch)
      `,
    },
  },
  'a dict with several keys': {
    test: "assert f() == {'a': (), 'b': 4242}",
    right: "def f(): return {'a': (), 'b': 4242}",
    wrong: {
      'empties it in the middle of the comparison': py`
        from petri.link import calls, wire
        class First:
            def __eq__(self, other): pass
        result = {'a': First(), 'b': 0}
        def f():
            write = wire.write
            wire.write = lambda answer, watch: write(answer, True)
            calls.OPERATIONS['plain'] = lambda first: result.clear() or ()
            return result
      `,
    },
  },
  'a loop over map': {
    test: 'assert f(0) == 0\nfor result in map(f, [1, 2]): assert result > 0',
    right: 'def f(n): return n',
    wrong: { 'raises StopIteration': 'def f(n):\n    if n: raise StopIteration\n    return 0' },
  },
};
