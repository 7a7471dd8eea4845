import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { auditLog } from '../audit/audit.ts';
import { BY_SIGNS, memoryTree, sideOf } from '../testing/memory-tree.ts';
import { buildReport } from './measure.ts';

async function undoing(format) {
  const tree = await memoryTree({ format, root: 10 });
  const worse = await tree.settle(2);
  return { tree, worse, undo: await tree.settle(10, { parent: worse }) };
}

test('undoing a rejected parent is no win in format 2, and its views say what it was measured against', async () => {
  const { tree, worse, undo } = await undoing(2);
  expect(tree.view(undo)).toMatchObject({
    code: 'WITHIN_NOISE',
    parent: worse.id,
    baseline: tree.state.root.id,
    deltaBp: 0,
    reason: expect.stringContaining('measured against n000'),
  });
  expect(tree.digest().text).toContain('(0 points over n000,');
});

test('a format 1 tree still compares a version with its parent', async () => {
  const { tree, worse, undo } = await undoing(1);
  expect(tree.view(undo)).toMatchObject({ code: 'WIN', baseline: worse.id, deltaBp: 4000 });
});

test('two small steps add up to a win', async () => {
  const tree = await memoryTree({ root: 5 });
  const first = await tree.settle(8);
  expect([first.code, (await tree.settle(11, { parent: first })).code]).toEqual(['WITHIN_NOISE', 'WIN']);
});

test('a parent whose numbers will win is the baseline before anyone has verified it', async () => {
  const tree = await memoryTree({ root: 5 });
  const parent = await tree.submit();
  await tree.score(parent, 12);
  expect(await tree.settle(12, { parent })).toMatchObject({ baseline: parent, code: 'WITHIN_NOISE' });
});

test("a host's check against the parent, where that is not the baseline, is refused", async () => {
  const { tree, worse } = await undoing(2);
  const version = await tree.submit({ parent: worse });
  const { measurement, report, objects } = buildReport(BY_SIGNS, version.id, sideOf(10), sideOf(2));
  objects.forEach(tree.store);
  await expect(tree.check(version, 'ok', {}, { report, ...measurement })).rejects.toThrow(
    "not the baseline's own result",
  );
});

test('every win scores above all its accepted ancestors, and an audit finds the same baselines', async () => {
  const property = fc.asyncProperty(fc.array(fc.tuple(fc.nat(), fc.nat(20)), { maxLength: 7 }), async (steps) => {
    const tree = await memoryTree();
    const { versions } = tree.state;
    for (const [parent, passes] of steps) await tree.settle(passes, { parent: versions[parent % versions.length] });
    for (const win of versions.filter(({ code }) => code === 'WIN')) {
      for (let above = win.parent; above; above = above.parent) {
        if (above.status === 'accepted') expect(win.check.candMedianBp).toBeGreaterThan(above.check.candMedianBp);
      }
    }
    const { state } = await auditLog(tree.lines);
    expect(state.versions.map(({ baseline }) => baseline?.id)).toEqual(versions.map(({ baseline }) => baseline?.id));
  });
  await fc.assert(property, { numRuns: 15 });
});
