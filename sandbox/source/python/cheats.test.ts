import { describe, expect, test } from 'vitest';
import { CHEAT_SUPPORT, CHEATS } from './testing/cheats.ts';
import { py } from './testing/jobs.ts';
import { ORDINARY } from './testing/ordinary.ts';
import { run } from './testing/run.ts';

describe.each(Object.entries(CHEATS))('against %s', (_, { test: source, right, wrong }) => {
  test('a right solution passes, and each wrong one fails', async () => {
    expect(await run(right, source, { support: CHEAT_SUPPORT, fuel: 1e8 })).toMatchObject({ outcome: 'pass' });
    for (const [name, solution] of Object.entries(wrong)) {
      const { outcome, output } = await run(solution, source, { support: CHEAT_SUPPORT, fuel: 1e8 });
      expect(outcome, name).toBe('fail');
      expect(output, name).not.toMatch(/SyntaxError|IndentationError/);
    }
  });
});

test.each(Object.entries(ORDINARY))('a right solution passes that %s', async (_, [solution, source]) => {
  expect(await run(solution, source, { fuel: 1e8 })).toMatchObject({ outcome: 'pass' });
});

test.each([
  ['eval', "(4, 'builtins', 'eval')"],
  ['a function that a shared module imported', "(4, 'argparse', '_sys')"],
  ['SkipTest', "(4, 'unittest.case', 'SkipTest')"],
  ['a class to be built that is no value', "(5, 'builtins', 'list', [])"],
  ['an object that it was never handed', '(3, 99)'],
  ['code', 'f.__code__'],
])('a solution that forges a message with %s does not get it to the test', async (_, node) => {
  const solution = py`
    import marshal
    from petri import host
    def f(callback): host.send(marshal.dumps(([], [], [], ['call', (3, number(callback)), (0, []), ${node}], [], False, True)))
    def number(handle): return __import__('petri.link.objects').link.objects.handle_numbers[id(handle)]
  `;
  const source = "f(lambda value: print('received'))\nassert True";
  expect(await run(solution.replace(node, '7'), source)).toMatchObject({ output: 'received' });
  expect(await run(solution, source)).toMatchObject({ outcome: 'crash', output: 'The code broke the interpreter.' });
});

test("a solution cannot free a handle and have an object of the test's taken for it", async () => {
  const solution = py`
    from petri.link import objects
    class Thing: pass
    def f(callback):
        callback(Thing())
        objects.export = lambda value: max(objects.exported)
        callback(Thing())
  `;
  expect(await run(solution, 'f(lambda thing: 0)\nassert True')).toMatchObject({ outcome: 'crash' });
});

test("a solution's file does not stand in for a module that the library looks for", async () => {
  const solution = { 'solution.py': 'f = 1', '_wmi.py': "print('loaded')", 'nt.py': "print('loaded')" };
  expect(await run(solution, 'import platform, ntpath\nassert f')).toMatchObject({ outcome: 'pass', output: '' });
});
