import { applyPatch as applyText } from 'diff';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { patchFault } from '../../bench/evaluate/source/patch-guards.ts';
import { unifiedDiff } from '../../schema/diff.ts';
import { harnessId, sortFiles } from '../../schema/ids.ts';
import { applyPatch, changesBetween, otherArea, patchBetween } from '../../schema/patch.ts';
import { patchLimits } from '../../schema/settings.ts';

const files = (texts) =>
  Object.entries(texts).map(([name, contents]) => ({
    path: name.includes('.') ? name : `harness/${name}.ts`,
    contents,
  }));
const lines = (count, word = 'line') => Array.from({ length: count }, (_, i) => `${word} ${i}\n`).join('');
const PARENT = files({ contract: 'frozen\n', index: lines(200), loop: 'a\n', prompt: 'b\n' });
const LIMITS = patchLimits({});
const faultOf = (changed, remove) => patchFault(PARENT, applyPatch(PARENT, files(changed), remove), LIMITS)?.blocked;

test.each([
  [{ contract: 'wider\n' }],
  [{}, ['harness/contract.ts']],
  [{ 'package.json': '{}' }],
  [{ 'harness/../x.ts': '' }],
  [{ 'harness/notes.js': '' }],
  [{ 'harness/Contract.ts': '' }],
])('the patch %j, removing %j, is out of bounds', (changed, remove) => {
  expect(faultOf(changed, remove)).toBe('patch-out-of-bounds');
});

test.each(['harness/lib/x.ts', 'harness/notes.md'])('a patch may add %s', (path) => {
  expect(faultOf({ [path]: '' })).toBeUndefined();
});

test.each([
  ['files', { loop: 'x\n', prompt: 'y\n' }, { loop: 'x\n', prompt: 'y\n', extra: '' }],
  ['added lines', { extra: lines(120) }, { extra: lines(121) }],
  ['removed lines', { index: lines(80) }, { index: lines(79) }],
  ['lines over two files', { extra: lines(118), loop: 'x\n' }, { extra: lines(119), loop: 'x\n' }],
  ['added bytes', { extra: 'é'.repeat(4096) }, { extra: `${'é'.repeat(4096)}.` }],
])('a patch may reach the limit on %s, and not pass it', (_, atLimit, over) => {
  expect([faultOf(atLimit), faultOf(over)]).toEqual([undefined, 'patch-too-large']);
});

test('a root may be any size and ship its contract, but its paths are checked', () => {
  expect(patchFault(undefined, PARENT, LIMITS)).toBeUndefined();
  expect(patchFault(undefined, files({ 'x.ts': '' }), LIMITS)?.blocked).toBe('patch-out-of-bounds');
});

test('a file sent with CRLF and a BOM gives the same harness id', () => {
  expect(harnessId(applyPatch(PARENT, files({ index: `\ufeff${lines(200).replaceAll('\n', '\r\n')}` })))).toBe(
    harnessId(PARENT),
  );
});

test('the patch between two harnesses turns one into the other', async () => {
  const harness = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('', 'x\n', 'y')).map(files);
  await fc.assert(
    fc.property(harness, harness, (parent, child) => {
      const patch = patchBetween(parent, child);
      expect(applyPatch(parent, patch.files, patch.remove)).toEqual(sortFiles(child));
    }),
  );
});

test.each([3, 3000])('the diff of %i changed lines applies to the parent', (count) => {
  const [before, after] = [lines(count), lines(count, 'other')];
  const diff = unifiedDiff(files({ index: before }), files({ index: after }));
  expect(diff).toMatch(/^--- a\/harness\/index.ts\n\+\+\+ b\/harness\/index.ts\n@@/);
  expect(applyText(before, diff)).toBe(after);
});

test.each([
  ['memory', { prompt: 'x' }, 'prompt'],
  ['prompt', { loop: 'x' }, 'loop'],
  ['prompt', { prompt: 'x' }, undefined],
  ['verification', { loop: 'x' }, undefined],
  ['loop', { prompt: 'x', index: 'x' }, undefined],
])('a version declared as %s that changes %j is marked as %s', (declared, changed, area) => {
  expect(otherArea(declared, changesBetween(PARENT, applyPatch(PARENT, files(changed))))).toBe(area);
});
