import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesOf } from '../../schema/command-task.ts';
import { earlierThan, givenAwayBy, newestOf } from './leaks.ts';

const files = (texts) =>
  filesOf(Object.entries(texts).map(([path, text]) => ({ kind: 'text', path, mode: 0o644, text })));

const taskOf = (id, starter, tests, fix) => ({
  ...{ id, format: 'command', starter: files(starter), tests: files(tests) },
  ...(fix && { solution: { files: files(fix) } }),
});

/** Each commit adds a line to one test file and to one source file. Only the last `kept` lines of each survive. */
function history(count, kept = count, name = 'lib') {
  const upTo = (n, line) =>
    Array.from({ length: n }, (_, i) => line(`${name}_${i}`))
      .slice(-kept)
      .join('\n');
  const tests = (n) => ({ 'test.py': `import lib\n${upTo(n, (f) => `assert lib.feature_${f}() == 1`)}` });
  const source = (n) => ({ 'lib.py': upTo(n, (f) => `def feature_${f}(): return 1`) });
  return Array.from({ length: count }, (_, n) =>
    taskOf(`${name}-${n}`, { ...tests(n), ...source(n) }, tests(n + 1), source(n + 1)),
  );
}

const sealedOf = async (tasks, count) => {
  const earlier = new Map([...(await earlierThan(tasks))].map(([task, held]) => [task, [...held]]));
  return newestOf(tasks, count, earlier);
};

test('the newest of a history are sealed, in whatever order they are drawn, even where lines are soon rewritten', async () => {
  const drawn = fc.tuple(fc.integer({ min: 2, max: 12 }), fc.integer({ min: 1, max: 12 })).chain(([count, kept]) => {
    const tasks = history(count, kept);
    const order = fc.shuffledSubarray(tasks, { minLength: count });
    return fc.tuple(fc.constant(tasks), order, fc.integer({ min: 1, max: count - 1 }));
  });
  const property = fc.asyncProperty(drawn, async ([tasks, order, count]) => {
    expect(new Set(await sealedOf(order, count))).toEqual(new Set(tasks.slice(-count)));
  });
  await fc.assert(property, { seed: 22, numRuns: 60 });
});

test('with two repositories, no public task of either holds a sealed one', async () => {
  const tasks = [...history(4), ...history(9, 9, 'app')];
  const sealed = await sealedOf(tasks, 8);
  const open = tasks.filter((task) => !sealed.includes(task));
  expect(sealed).toHaveLength(8);
  expect([...(await givenAwayBy(open, sealed)).values()].map(({ size }) => size)).toEqual([0, 0, 0, 0, 0]);
});

test('a task that another tree hides takes all later ones with it', () => {
  const earlier = new Map([0, 1, 2, 3].map((n) => [n, [0, 1, 2].slice(0, n)]));
  expect(newestOf([0, 1, 2, 3], 2, earlier, new Set([1]))).toEqual([1, 2, 3]);
});

test("tasks that share only their tests' boilerplate keep the order of the draw", async () => {
  const script = '#!/bin/sh\npytest -q /tests/test_outputs.py\necho $? > /logs/reward.txt';
  const tasks = [3, 1, 2].map((n) => taskOf(`t${n}`, { README: 'Same.' }, { 'test.sh': script }, { answer: `${n}` }));
  expect((await sealedOf(tasks, 2)).map(({ id }) => id)).toEqual(['t3', 't1']);
});

test('a fix is found under another path, and with no test beside it', async () => {
  const [first] = history(1);
  const holder = taskOf('later', { 'src/moved.py': '    def feature_lib_0(): return 1\n' }, {});
  expect([...(await givenAwayBy([holder], [first])).get(holder)]).toEqual([first]);
});
