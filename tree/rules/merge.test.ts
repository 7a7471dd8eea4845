import { describe, expect, test } from 'vitest';
import { NEWEST } from '../../bench/evaluate/engines.ts';
import { hasMarkers, markers } from '../../schema/merge.ts';
import { memoryTree } from '../testing/memory-tree.ts';
import { FAIL, PASS, sealedTree } from '../testing/sealed-tree.ts';
import { frontierView } from '../views/frontier.ts';
import { mergeBase } from './ancestry.ts';

const filesOf = (texts) => Object.entries(texts).map(([path, contents]) => ({ path, contents }));
function merged(base, ours, theirs) {
  const sides = { base: filesOf(base), other: filesOf(theirs) };
  const { files, conflicts } = NEWEST.mergeFiles(filesOf(ours), sides, markers('n001', 'n002'));
  return { texts: Object.fromEntries(files.map(({ path, contents }) => [path, contents])), conflicts };
}

describe('merging files', () => {
  test('any two sets of edits that lie apart give a file with both, whichever side comes first', () => {
    const text = (mask) => [0, 1, 2, 3].map((i) => `${mask & (1 << i) ? 'new' : 'old'} ${i}\n\n`).join('');
    for (let ours = 0; ours < 16; ours++)
      for (let theirs = 0; theirs < 16; theirs++)
        expect(merged({ a: text(0) }, { a: text(ours) }, { a: text(theirs) })).toEqual({
          texts: { a: text(ours | theirs) },
          conflicts: [],
        });
  });

  test('a file that one side added or removed is added or removed', () => {
    expect(merged({ a: '1', b: '2' }, { b: '2', c: '3' }, { a: '1', d: '4' }).texts).toEqual({ c: '3', d: '4' });
  });

  test.each([
    ['the same line', { a: 'x\nold' }, { a: 'x\nours' }, { a: 'x\ntheirs' }, 'x\n<<<<<<< n001\nours\n'],
    ['a new file', {}, { a: 'ours\n' }, { a: 'theirs\n' }, '<<<<<<< n001\nours\n'],
    ['a file that one removed', { a: 'old\n' }, {}, { a: 'theirs\n' }, '<<<<<<< n001\n'],
  ])('two changes to %s are a marked conflict', (_, base, ours, theirs, start) => {
    const { texts, conflicts } = merged(base, ours, theirs);
    expect([texts.a, conflicts]).toEqual([`${start}=======\ntheirs\n>>>>>>> n002\n`, ['a']]);
    expect(hasMarkers({ contents: texts.a })).toBe(true);
  });

  test('a file with too many lines to align is one conflict', () => {
    const long = '\n'.repeat(50_000);
    expect(merged({ a: long }, { a: `a${long}` }, { a: `${long}b` }).conflicts).toEqual(['a']);
  });
});

const within = (from, to) => (task) => task < 5 || (task >= from && task < to);

describe('a merge in a tree', () => {
  test('must beat the better of its sides, and counts both as ancestors', async () => {
    const tree = await memoryTree();
    const weak = await tree.settle(within(5, 10));
    const strong = await tree.settle(within(10, 20));
    const copy = await tree.settle(within(10, 20), { parent: weak, merges: strong });
    expect(tree.view(copy)).toMatchObject({ code: 'WITHIN_NOISE', baselineNumber: 'n002', mergesNumber: 'n002' });
    expect((await tree.settle(20, { parent: weak, merges: strong })).code).toBe('WIN');
    expect(mergeBase(copy, await tree.settle(0, { parent: strong }))).toBe(strong);
    await expect(tree.submit({ parent: strong, merges: copy })).rejects.toThrow('n003 descends from n002');
  });

  test('on a sealed tree, is measured against the side that was confirmed', async () => {
    const tree = await sealedTree();
    const lucky = await tree.looked(FAIL, 15);
    const head = await tree.looked(PASS, 8);
    expect((await tree.submit({ parent: lucky, merges: head })).baseline).toBe(head);
  });

  test('needs two scored versions and format 2', async () => {
    const tree = await memoryTree();
    const scored = await tree.settle(10);
    await expect(tree.submit({ parent: scored, merges: await tree.submit() })).rejects.toThrow('has not scored n002');
    await expect(tree.submit({ parent: scored, merges: scored })).rejects.toThrow('nothing to merge');
    const old = await memoryTree({ format: 1 });
    await expect(old.submit({ parent: await old.settle(10), merges: await old.settle(9) })).rejects.toThrow('format 1');
  });

  test('is named in the digest while two versions pass different tasks, until someone tries it', async () => {
    const tree = await memoryTree();
    const first = await tree.settle(within(5, 12));
    const second = await tree.settle(within(10, 15));
    await tree.settle(within(5, 8));
    expect(tree.digest().text).toContain(
      'n001 + n002: between them they pass 15 tasks, 5 only by n001 and 3 only by n002',
    );
    expect(frontierView(tree.state).specialists.map(({ shareBp }) => shareBp)).toEqual([4250, 3250]);
    await tree.submit({ parent: second, merges: first });
    expect(tree.digest().text).not.toContain('MERGES WORTH TRYING');
  });
});

test('the frontier is the versions that no other beats on both score and cost', async () => {
  const tree = await memoryTree();
  const scores = [
    [15, 300],
    [10, 100],
    [12, 300],
    [4, 20],
    [15, 300],
    [10, 150],
    [20, 900],
  ];
  for (const [passes, tokens] of scores) await tree.score(await tree.submit(), passes, { tokens });
  expect(frontierView(tree.state).versions.map(({ number }) => number)).toEqual([
    'n007',
    'n001',
    'n005',
    'n002',
    'n004',
  ]);
  expect(tree.digest().text).toMatch(/FRONTIER.*\nn007 pending \| 100% \| 900 tok\/task\nn001/);
});
