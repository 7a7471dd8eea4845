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
