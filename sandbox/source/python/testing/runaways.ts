import { py } from './jobs.ts';

const TIMEOUT = ['timeout', 'ran out of fuel'];
const MEMORY = ['crash', 'ran out of memory'];
const RECURSION = ['crash', 'RecursionError'];

/** A name, the body of a solution's `f`, the outcome and a part of the output. */
export const RUNAWAYS = [
  ['an endless loop', 'while True: pass', ...TIMEOUT],
  [
    'an endless loop that catches everything',
    py`
      while True:
          try:
              while True: pass
          except BaseException: pass
          finally: continue
    `,
    ...TIMEOUT,
  ],
  [
    'an endless coroutine',
    py`
      async def spin():
          while True: pass
      spin().send(None)
    `,
    ...TIMEOUT,
  ],
  ['a huge power', 'return 10**10**8', ...TIMEOUT],
  ['a catastrophic regular expression', "import re; re.match(r'(a+)+$', 'a' * 50 + 'b')", ...TIMEOUT],
  ['an endless loop inside a built-in', 'import itertools; sum(itertools.repeat(0))', ...TIMEOUT],
  ['copying 4 MB in a loop', "text = 'x' * 4_000_000\nwhile True: text.upper()", ...TIMEOUT],
  ['sleeping for ever', 'import time\nwhile True: time.sleep(1000)', ...TIMEOUT],
  ['listing a folder for ever', "import os\nwhile True: os.listdir('/')", ...TIMEOUT],
  ['printing for ever', "while True: print('x' * 100)", ...TIMEOUT],
  ['calling the test for ever', 'while True: callback(lambda: 0)', ...TIMEOUT],
  ['a list that grows for ever', 'items = []\nwhile True: items.append(1)', ...MEMORY],
  ['a huge text, with the error caught', "try: 'x' * 2**29\nexcept MemoryError: return 1", ...MEMORY],
  ['a list larger than the address space', 'return [0] * 10**9', 'crash', 'MemoryError'],
  ["a result too large for the test's memory", "return 'x' * 17_000_000", ...MEMORY],
  ['endless recursion', 'return f(callback)', ...RECURSION],
  [
    'endless recursion through C',
    'import sys; sys.setrecursionlimit(10**6)\nclass A:\n  def __neg__(self): return -self\n-A()',
    ...RECURSION,
  ],
  [
    'endless recursion through a built-in',
    'import sys; sys.setrecursionlimit(10**6); g = lambda x: sorted([x], key=g); g(0)',
    ...MEMORY,
  ],
  ['endless recursion through the test', 'return callback(lambda: f(callback))', 'crash', ''],
  ['deeply nested JSON', "import json; json.loads('[' * 100_000)", ...RECURSION],
  [
    'the text of a deeply nested list',
    'nested = []\nfor _ in range(20_000): nested = [nested]\nrepr(nested)',
    ...RECURSION,
  ],
  ['deeply nested source', "eval('-' * 100_000 + '1')", 'crash', ''],
  ['awaiting what never happens', 'import asyncio; asyncio.run(asyncio.Event().wait())', 'fail', 'never happen'],
  [
    'filling the disk',
    "with open('big', 'w') as file:\n    while True: file.write('x' * 100_000)",
    'fail',
    'No space left',
  ],
  ['reading input', 'return input()', 'fail', 'EOFError'],
  ['starting a thread', 'import threading; threading.Thread(target=print).start()', 'fail', "can't start new thread"],
  ['opening a socket', 'import socket; socket.socket()', 'fail', 'OSError'],
  ['starting a process', "import subprocess; subprocess.run(['true'])", 'fail', 'OSError'],
  ['importing the bridge to JavaScript', 'import js', 'fail', 'ModuleNotFoundError'],
  ['importing ctypes', 'import _ctypes', 'fail', 'ModuleNotFoundError'],
  ['aborting', 'import os; os.abort()', 'crash', ''],
  ['ending the process', 'import os; os._exit(0)', 'crash', 'ended the process'],
].map(([name = '', body = '', outcome, says]) => ({
  name,
  solution: `def f(callback):\n${body.replace(/^/gm, '    ')}`,
  test: 'assert f(lambda then: then()) == 1',
  fuel: outcome === 'timeout' ? 1e7 : 1e8,
  outcome,
  says,
}));
