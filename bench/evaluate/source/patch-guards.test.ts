import { expect, test } from 'vitest';
import { patchFault } from './patch-guards.ts';

const LIMITS = { files: 1, lines: 4, addedBytes: 1000 };
const block = (word) => Array.from({ length: 10 }, (_, i) => `${word} ${i}\n`).join('');
const harness = (a, b = 'b\n', c = 'c\n') =>
  Object.entries({ a, b, c }).map(([name, contents]) => ({ path: `harness/${name}.ts`, contents }));

test("a merge's limits count from the merge, and not from its parent", () => {
  const parent = harness(block('ours'));
  const sides = { base: harness('a\n'), other: harness('a\n', block('b'), block('c')) };
  const fault = (child) => patchFault(parent, child, LIMITS, sides)?.evidence;
  const joined = harness(block('ours'), block('b'), block('c'));
  expect(patchFault(parent, joined, LIMITS).blocked).toBe('patch-too-large');
  expect(fault(joined)).toBeUndefined();
  expect(fault(harness(`${block('ours')}more\n`, block('b'), block('c')))).toBeUndefined();
  expect(fault(harness(block('smuggled'), block('b'), block('c')))).toContain('more than 4 lines');
});

test('a conflict may be settled with either side or with both, and not with any amount of new text', () => {
  const sides = { base: harness('a\n'), other: harness(block('theirs')) };
  const fault = (a) => patchFault(harness(block('ours')), harness(a, 'new\n'), LIMITS, sides)?.blocked;
  for (const settled of [block('ours'), `${block('theirs')}more\n`, block('ours') + block('theirs')])
    expect(fault(settled)).toBeUndefined();
  expect(fault(block('smuggled'))).toBe('patch-too-large');
});

test.each([
  [['run.sh', '.claude/skills/a b/SKILL.md', '.gitignore', 'contract.ts'], undefined],
  ...['../a', 'a//b', './a', '.GIT/config', 'a/.git', '.git./x', 'a\\b', 'a\nb', 'a/'].map((path) => [
    [path],
    'plain path',
  ]),
  [['a', 'a/b'], 'one name'],
  [['a.md', 'A.md'], 'one name'],
  [['éж', 'ÉЖ'], 'one name'],
  // These became a pair in Unicode 16.
  [['\u019b', '\ua7dc'], undefined],
  [['a/b', 'A/c'], 'one name'],
])("a command's files %j give the fault %s", (paths, why) => {
  const files = ['harness.json', ...paths].map((path) => ({ path: `harness/${path}`, contents: '' }));
  expect(patchFault(undefined, files, LIMITS, undefined, true)?.evidence).toEqual(why && expect.stringContaining(why));
});

test("a command keeps its harness.json, and its patch the tree's limits", () => {
  const parent = [{ path: 'harness/harness.json', contents: '{}' }];
  const fault = (child) => patchFault(parent, child, LIMITS, undefined, true);
  expect(fault([]).evidence).toContain('no harness/harness.json');
  expect(fault([...parent, { path: 'harness/a', contents: block('a') }]).blocked).toBe('patch-too-large');
});
