import { describe, expect, test } from 'vitest';
import { Message } from '../../schema/messages.ts';
import { memoryTree, pubs } from '../testing/memory-tree.ts';
import { resolveVersion } from './survey.ts';

describe('the ledger refuses', () => {
  test('a second root, unless the first is blocked, and a root from anyone but the owner', async () => {
    const tree = await memoryTree({ root: false });
    await expect(tree.submit({ parent: 'root' })).rejects.toMatchObject({ code: 'forbidden' });
    const first = await tree.submit({ parent: 'root', by: 'owner' });
    await expect(tree.submit({ parent: 'root', by: 'owner' })).rejects.toMatchObject({ code: 'conflict' });
    await expect(tree.withdraw(first, 'owner')).rejects.toThrow('A root cannot be withdrawn');
    await tree.check(first, 'too-costly');
    expect(await tree.submit({ parent: 'root', by: 'owner' })).toBe(tree.state.root);
  });

  test('an author who is not listed, when some are', async () => {
    const tree = await memoryTree({ authors: ['author'] });
    await tree.submit({ by: 'author' });
    await expect(tree.submit({ by: 'stranger' })).rejects.toMatchObject({ code: 'forbidden' });
  });

  test('a tape from a key that is not a recorder, or of another model', async () => {
    const tree = await memoryTree();
    await expect(tree.tape('provider', {}, 'helper')).rejects.toMatchObject({ code: 'forbidden' });
    await tree.setKeys({ recorders: await pubs(['helper']) });
    await tree.tape('provider', {}, 'helper');
    await expect(tree.tape('provider', { model: 'other' })).rejects.toThrow("this tree's model is a-model");
  });

  test('a child that is the same as its parent', async () => {
    await expect((await memoryTree()).submit({ code: 'root' })).rejects.toMatchObject({ code: 'empty-patch' });
  });

  test('an author who sets any status but withdrawn', async () => {
    const tree = await memoryTree();
    await expect(tree.withdraw(await tree.submit(), 'author', 'accepted')).rejects.toThrow('may only withdraw');
  });

  test.each(['candMedianBp', 'parentMedianBp', 'deltaMedianBp', 'spreadBp', 'gained', 'lost', 'tokenDeltaBp'])(
    'a report whose %s does not follow from its results',
    async (field) => {
      const tree = await memoryTree();
      await expect(tree.vote(await tree.settle(15), 'third', { [field]: 21 })).rejects.toThrow(
        new RegExp(`${field} is \\d+, not 21`),
      );
    },
  );

  test('a message with an unknown field, a live report, and a hypothesis of two lines', async () => {
    const tree = await memoryTree();
    await tree.settle(15);
    const [submitted, , report] = tree.lines.slice(3).map((line) => JSON.parse(line).envelope.body);
    const bodies = [
      report,
      submitted,
      { ...report, extra: 1 },
      { ...report, mode: 'live' },
      { ...report, clean: false },
      { ...submitted, hyp: 'One line.\nAnd two.' },
    ];
    expect(bodies.map((body) => Message.safeParse(body).success)).toEqual([true, true, false, false, false, false]);
  });
});

test('a version is found by its number, a prefix, root or head, and a near miss gets a suggestion', async () => {
  const tree = await memoryTree();
  const win = await tree.settle(15);
  for (let i = 0; i < 16; i++) await tree.submit();
  const find = (ref) => resolveVersion(tree.state, ref);
  for (const ref of ['n001', 'N1', 'head', win.id, win.id.slice(0, 8).toUpperCase()]) expect(find(ref)).toBe(win);
  expect(find('root')).toBe(tree.state.root);
  const [shared] = Object.entries(Object.groupBy(tree.state.versions, ({ id }) => id[0])).find(
    ([start, group]) => /[a-f]/.test(start) && group.length > 1,
  );
  expect(() => find(shared)).toThrow('Type more of the id');
  for (const typo of [
    `${win.id.slice(0, 3)}x${win.id.slice(4, 8)}`,
    `x${win.id.slice(0, 8)}`,
    win.id.slice(0, 2) + win.id.slice(3, 9),
  ]) {
    expect(() => find(typo)).toThrow(`Did you mean ${win.id.slice(0, 8)} (n001)?`);
  }
  expect(() => find('haed')).toThrow('Did you mean head?');
  expect(() => find('n999')).toThrow('Its versions are n000 to n017');
});

test("digits that are one version's number and start another's id are a question", async () => {
  const tree = await memoryTree();
  for (let i = 0; i < 10; i++) await tree.submit();
  const { id } = tree.state.versions.find((version) => /^\d/.test(version.id) && version.id[0] !== `${version.index}`);
  expect(() => resolveVersion(tree.state, id[0])).toThrow(`Did you mean n00${id[0]}?`);
});
