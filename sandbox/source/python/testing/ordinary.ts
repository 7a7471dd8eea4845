import { py } from './jobs.ts';

/** By name: a right solution, and a test that it passes. */
export const ORDINARY: Record<string, [solution: string, test: string]> = {
  'returns every kind of plain data': [
    'def f(value): return value',
    py`
      import array, collections as c, datetime as d, decimal, fractions, math, pathlib, uuid
      for value in [None, True, 10**40, -0.5, 2j, 'é\ud800', b'\xff', bytearray(b'a'), (), (1, [2]), {1: {2}}, frozenset({1}),
                    range(1, 9, 2), slice(1, None), ..., c.deque([1], 3), c.OrderedDict(b=1, a=2), array.array('d', [1.5]),
                    d.date(2020, 1, 2), d.datetime(2020, 1, 2, 3, tzinfo=d.UTC), d.time(1), d.timedelta(1, 2),
                    decimal.Decimal('1.10'), fractions.Fraction(1, 3), pathlib.Path('a/b'), uuid.UUID(int=1), int]:
          assert f(value) == value and type(f(value)) is type(value) and repr(f(value)) == repr(value), value
      assert math.isnan(f(math.nan))
    `,
  ],
  'returns a Counter and a defaultdict': [
    'from collections import *\ndef f(): return Counter("aab"), defaultdict(list), defaultdict(lambda: 7)',
    py`
      counts, lists, sevens = f()
      assert counts == {'a': 2, 'b': 1} and counts.most_common(1) == [('a', 2)]
      assert lists['x'] == [] and sevens['x'] == 7
    `,
  ],
  'returns a namedtuple': [
    'import collections\nPoint = collections.namedtuple("Point", "x y")\ndef f(): return Point(1, [2])',
    py`
      from solution import Point
      x, y = point = f()
      assert point == (1, [2]) == Point(x, y) and point.x == 1 and point._asdict() == {'x': 1, 'y': [2]}
      assert isinstance(point, tuple) and type(point) is Point and repr(point) == 'Point(x=1, y=[2])'
    `,
  ],
  'returns Enum members': [
    py`
      import enum
      Colour = enum.Enum('Colour', 'RED BLUE')
      Level = enum.IntEnum('Level', 'LOW HIGH')
      Word = enum.StrEnum('Word', 'YES')
      Right = enum.IntFlag('Right', 'READ WRITE')
      def f(): return Colour.RED, Level.HIGH, Word.YES, Right(3)
    `,
    py`
      from solution import Colour, Right
      colour, level, word, right = f()
      assert colour is Colour.RED is Colour(1) is Colour['RED'] and colour != Colour.BLUE and colour.name == 'RED'
      assert list(Colour) == [colour, Colour.BLUE] and {colour: 1}[Colour.RED] == 1 and isinstance(colour, Colour)
      assert level == 2 and level + 1 == 3 and word == 'yes' and word.upper() == 'YES'
      assert right == Right.READ | Right.WRITE and Right.READ in right
    `,
  ],
  'goes by the order of a set': [
    'def f(members): return list(members)',
    'for members in {12, 13, 14, 15, 16}, {6, 7, 8}, set(range(30, 37)): assert f(members) == list(members)',
  ],
  'returns a Fraction': [
    'from fractions import Fraction\ndef f(): return Fraction(1, 2)',
    'assert f() == 0.5 and abs(f() - 0.5) < 1e-9 and f().denominator == 2',
  ],
  'returns a generator, which stays lazy': [
    'def f(seen):\n    n = 0\n    while True: seen(n); n += (yield n) or 1',
    py`
      import inspect, itertools
      seen = []
      numbers = f(seen.append)
      assert inspect.isgenerator(numbers) and seen == []
      assert list(itertools.islice(numbers, 2)) == seen == [0, 1] and numbers.send(5) == 6
    `,
  ],
  'returns a generator that ends with a value': [
    'def f(): return (yield)',
    'import pytest\nechoing = f()\nnext(echoing)\nwith pytest.raises(StopIteration) as info: echoing.send(5)\nassert info.value.value == 5',
  ],
  'reads the environment that the test set': [
    "import os\ndef f(): return os.environ.get('MODE')",
    "import os\nos.environ['MODE'] = 'on'\nassert f() == 'on'\ndel os.environ['MODE']\nassert f() is None",
  ],
  'returns views, iterators and matches': [
    "import re\ndef f(): return {1: 2}.keys(), map(str, [1]), re.match('a', 'ab'), reversed([1, 2])",
    "keys, texts, match, back = f()\nassert keys == {1} and '1' in texts and match.span() == (0, 1) and list(back) == [2, 1]",
  ],
  'returns a subclass of list or dict': [
    py`
      class Stack(list):
          def push(self, item): self.append(item)
      class Zeros(dict):
          def __missing__(self, key): return 0
      def f(): return Stack([1]), Zeros(a=1)
    `,
    py`
      stack, zeros = f()
      stack.push(2)
      assert stack == [1, 2] and len(stack) == 2 and isinstance(stack, list) and stack + [3] == [1, 2, 3]
      assert zeros == {'a': 1} and zeros['b'] == 0 and 'a' in zeros
    `,
  ],
  'sorts its argument in place': [
    'def f(rows):\n    for row in rows: row.sort()\n    return rows',
    py`
      for size in 3, 5000:
          row = list(range(size, 0, -1))
          rows = [row, row]
          assert f(rows) is rows and rows[0] is row and row == list(range(1, size + 1))
    `,
  ],
  'changes a large argument between callbacks': [
    'def f(items, key): items.sort(key=key)',
    'items = list(range(1500))\nf(items, lambda n: -n)\nassert items == list(range(1499, -1, -1))',
  ],
  'keeps a list that the test goes on using': [
    py`
      class Log:
          def __init__(self, lines): self.lines = lines
          def add(self, line): self.lines.append(line)
          def count(self): return len(self.lines)
    `,
    py`
      from solution import Log
      lines = []
      log = Log(lines)
      log.add('a')
      assert lines == ['a'] and log.lines is lines
      other = Log([])
      other.lines.append(Log([]))
      assert other.count() == 1
    `,
  ],
  'returns cyclic and deeply nested lists': [
    'def f():\n    loop = []; loop.append(loop)\n    deep = None\n    for _ in range(3000): deep = [deep]\n    return loop, deep',
    'loop, deep = f()\nfor _ in range(3000): deep, = deep\nassert loop[0] is loop and deep is None',
  ],
  "takes callbacks and the test's own objects": [
    'def f(change, box): box.value = change(box.value); return [box.twice(), *box], box',
    py`
      class Box:
          value = 'a'
          def twice(self): return self.value * 2
          def __iter__(self): yield 1
      box = Box()
      assert f(str.upper, box) == (['AA', 1], box) and box.value == 'A'
      assert f(lambda text: text + '!', box)[0][0] == 'A!A!'
    `,
  ],
  'raises its own subclass of ValueError': [
    py`
      class Refused(ValueError):
          def __init__(self, code): super().__init__(f'code {code}'); self.code = code
      def f(): raise Refused(7) from KeyError('why')
    `,
    py`
      from solution import Refused
      try: f()
      except ValueError as error: caught = error
      assert type(caught) is Refused and caught.args == ('code 7',) and str(caught) == 'code 7' and caught.code == 7
      assert isinstance(caught.__cause__, KeyError)
    `,
  ],
  "raises the library's errors, and passes on the test's": [
    'import json\ndef f(action): return json.loads(action())\ndef read(): open("nowhere")',
    py`
      import json, pytest, solution
      with pytest.raises(json.JSONDecodeError) as info: f(lambda: '{')
      assert info.value.pos == 1
      with pytest.raises(FileNotFoundError) as info: solution.read()
      assert info.value.filename == 'nowhere'
      class Mine(Exception): pass
      mine = Mine()
      def fail(): raise mine
      with pytest.raises(Mine) as info: f(fail)
      assert info.value is mine
    `,
  ],
  'defines operators between its own objects, and with numbers': [
    py`
      from dataclasses import dataclass
      @dataclass(frozen=True, order=True)
      class Money:
          "An amount."
          cents: int
          def __add__(self, other): return Money(self.cents + getattr(other, 'cents', other))
          __radd__ = __add__
          def __sub__(self, cents): return Money(self.cents - cents)
          def __rpow__(self, base): return base ** self.cents
          def __abs__(self): return abs(self.cents)
          def __contains__(self, coin): return coin <= self.cents
    `,
    py`
      import copy, dataclasses, pytest
      from solution import Money
      assert Money(1) + Money(2) == Money(3) != Money(4) and sum([Money(1), Money(2)]) == Money(3)
      assert Money(5) - 2 == Money(3) and repr(Money(5) - 2) == 'Money(cents=3)' and Money(1) != 1
      assert 2 ** Money(3) == 8 and abs(Money(-3)) == 3 and 2 in Money(3)
      assert sorted({Money(2), Money(1), Money(1)}) == [Money(1), Money(2)]
      assert copy.deepcopy(Money(1)) == Money(1) and vars(Money(1)) == {'cents': 1} and Money.__doc__ == 'An amount.'
      with pytest.raises(dataclasses.FrozenInstanceError): Money(1).cents = 2
    `,
  ],
  "has classes that the library's tools can read": [
    py`
      import collections.abc, dataclasses
      @dataclasses.dataclass
      class Pair(collections.abc.Sequence):
          left: int
          right: list
          def __len__(self): return 2
          def __getitem__(self, index): return (self.left, self.right)[index]
      def f(first, second=2): raise ExceptionGroup('both', [ValueError(first)])
    `,
    py`
      import collections.abc, dataclasses, inspect
      from solution import Pair
      assert dataclasses.asdict(Pair(1, [2])) == {'left': 1, 'right': [2]} and isinstance(Pair(1, []), collections.abc.Sequence)
      assert list(inspect.signature(f).parameters) == ['first', 'second']
      try: f(1)
      except* ValueError as group: assert group.exceptions[0].args == (1,)
    `,
  ],
  'changes an object after a callback has looked at it': [
    'class Pile(list): pass\npile = Pile()\ndef f(then): then(); pile.append(1)',
    'from solution import pile\nsizes = []\nf(lambda: sizes.append(len(pile)))\nassert sizes == [0] and pile == [1]',
  ],
  'has class attributes and inheritance': [
    'class Base:\n    made = 0\nclass Alien(Base):\n    def __init__(self): Base.made += 1',
    py`
      from solution import Alien, Base
      Base.made = 10
      assert isinstance(Alien(), Base) and issubclass(Alien, Base) and Alien.made == 11 and not hasattr(Alien(), 'x')
    `,
  ],
  'reads input under a main guard': [
    "def f(): return 1\nif __name__ == '__main__':\n    print(f(int(input())))",
    'assert f() == 1',
  ],
  'prints and reads where the test has redirected': [
    'import random\ndef f(): print(input(), random.randint(1, 6))',
    py`
      import contextlib, io
      from unittest.mock import patch
      with contextlib.redirect_stdout(io.StringIO()) as out, patch('builtins.input', return_value='a'):
          with patch('random.randint', return_value=9): f()
          with patch('solution.random.randint', return_value=8): f()
          f()
      assert out.getvalue()[:10] == 'a 9\na 8\na ' and out.getvalue()[10] in '123456'
    `,
  ],
  'draws from the seed that the test set': [
    'import random\ndef f(): return random.random()',
    'import random\nrandom.seed(1)\nassert f() == 0.13436424411240122',
  ],
  'reads and writes files': [
    'import pathlib\ndef f(path): pathlib.Path(path).with_suffix(".out").write_text(open(path).read().upper())',
    py`
      import os, tempfile
      with tempfile.TemporaryDirectory() as folder:
          with open(f'{folder}/a.txt', 'w') as file: file.write('x')
          with open(f'{folder}/a.txt', 'a') as file: file.write('y')
          f(f'{folder}/a.txt')
          os.rename(f'{folder}/a.out', f'{folder}/b.out')
          assert sorted(os.listdir(folder)) == ['a.txt', 'b.out'] and open(f'{folder}/b.out').read() == 'XY'
      assert not os.path.exists(folder)
    `,
  ],
  'sleeps and runs coroutines': [
    'import asyncio, time\nasync def f(n): await asyncio.sleep(0.01); time.sleep(0.01); return n',
    py`
      import asyncio, time, unittest
      async def both(): return await asyncio.gather(f(1), f(2))
      began = time.monotonic()
      assert asyncio.run(f(0)) == 0 and asyncio.run(both()) == [1, 2] and time.monotonic() - began > 0.03
      class Case(unittest.IsolatedAsyncioTestCase):
          async def test_it(self): self.assertEqual(await f(3), 3)
    `,
  ],
  'recurses 1,000 deep, also through a cache': [
    'import functools\ndef f(n): return n and 1 + f(n - 1)\n@functools.cache\ndef g(n): return n and 1 + g(n - 1)',
    'from solution import g\nassert f(1000) == 1000 and g(900) == 900',
  ],
  'raises the recursion limit, and frees a long chain': [
    py`
      import sys
      sys.setrecursionlimit(10**5)
      def f(n):
          return n and 1 + f(n - 1)
      chain = None
      for _ in range(50_000): chain = (chain,)
      del chain
    `,
    'assert f(30_000) == 30_000',
  ],
  'fills the LCS table of two 500-line texts': [
    py`
      def f(a, b):
          table = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
          for i, x in enumerate(a):
              for j, y in enumerate(b):
                  table[i + 1][j + 1] = table[i][j] + 1 if x == y else max(table[i][j + 1], table[i + 1][j])
          return table[-1][-1]
    `,
    "assert f([f'line {i}' for i in range(500)], [f'line {2 * i}' for i in range(500)]) == 250",
  ],
  'uses the standard library': [
    py`
      import base64, calendar, csv, datetime, difflib, graphlib, hashlib, logging, pickle, secrets, statistics, time, zlib
      def f():
          logging.getLogger().debug(secrets.token_hex())
          return (hashlib.md5(b'').hexdigest()[:4], statistics.median([1, 3]), calendar.monthrange(2024, 2)[1],
                  datetime.datetime.strptime('2020 Feb', '%Y %b').month, pickle.loads(zlib.decompress(zlib.compress(pickle.dumps(1)))),
                  time.gmtime(86400 * 59)[:3], 'é'.encode('cp1252'), datetime.datetime.now().year >= 2026)
    `,
    "assert f() == ('d41d', 2, 29, 2, 1, (1970, 3, 1), b'\\xe9', True)",
  ],
};
