import { expect, test } from 'vitest';
import { memoryTree } from '../testing/memory-tree.ts';
import { PASS, sealedTree } from '../testing/sealed-tree.ts';
import { compareVersions } from './comparison.ts';
import { treeView, versionView } from './views.ts';

const compared = ({ state, source }, ...pair) =>
  compareVersions(
    source,
    treeView(state),
    pair.map((version) => versionView(state, version)),
  );

const figuresOf = ({ deltaBp, intervalBp, pBp, gained, lost, tokenDeltaBp, tasksNeeded }) => ({
  ...{ deltaBp, intervalBp, pBp, gained, lost, tokenDeltaBp, tasksNeeded },
});

test.each([1, 2, 3])(
  'in format %i, only a version against its baseline is signed, with the figures of its view',
  async (format) => {
    const tree = await memoryTree({ format });
    const { root } = tree.state;
    const near = await tree.settle((task, run) => task < 5 + (run % 3));
    const won = await tree.settle(15);
    for (const [version, verdict] of [
      [near, 'undecided'],
      [won, 'better'],
    ]) {
      const view = versionView(tree.state, version);
      const comparison = await compared(tree, root, version);
      expect(figuresOf(comparison)).toEqual(figuresOf(view));
      expect(comparison).toMatchObject({ verdict, signed: true, a: { scoreBp: view.parentScoreBp } });
    }
    expect(await compared(tree, near, won)).toMatchObject({
      ...{ verdict: 'better', summary: 'n002 scores higher than n001', gained: 10, lost: 0 },
      ...{ signed: false, standing: expect.stringMatching(/^No key has signed/) },
    });
    expect(await compared(tree, won, root)).toMatchObject({
      ...{ verdict: 'worse', deltaBp: -5000 },
      ...{ signed: false, standing: expect.stringMatching(/^It is n002 that was measured against n000\. No key/) },
    });
  },
);

test('a version that waits for its keys is not signed, and one with no score has no figures', async () => {
  const tree = await memoryTree({ format: 3 });
  const [waiting, unchecked] = [await tree.submit(), await tree.submit()];
  await tree.score(waiting, 15);
  expect(await compared(tree, tree.state.root, waiting)).toMatchObject({
    signed: false,
    standing: expect.stringContaining('It is pending, with 0 of the 2 keys'),
  });
  const comparison = await compared(tree, waiting, unchecked);
  expect([comparison.summary, comparison.verdict, comparison.tasks]).toEqual([
    'n002 has no score, so only the files can be compared',
    undefined,
    [],
  ]);
});

test('a sealed win is compared on the public tasks alone, and says that they did not decide it', async () => {
  const tree = await sealedTree();
  const comparison = await compared(tree, tree.state.root, await tree.looked(PASS, 9));
  expect(comparison).toMatchObject({ signed: false, gained: 4, b: { scoreBp: 4500, status: 'accepted' } });
  expect(comparison.standing).toContain('sealed tasks that decide');
  expect(JSON.stringify(comparison)).not.toMatch(/6000|headScoreBp/);
});

test('a saving does not hide a fall in score that the tasks cannot decide', async () => {
  const tree = await memoryTree({ format: 3 });
  const summaries = [];
  for (const passes of [2, 5]) {
    const version = await tree.submit();
    await tree.score(version, passes, { tokens: 50 });
    summaries.push((await compared(tree, tree.state.root, version)).summary);
  }
  expect(summaries).toEqual([
    'Undecided: n001 may score lower than n000, and costs 50% less',
    'n002 costs 50% less than n000, with no clear difference in score',
  ]);
});
