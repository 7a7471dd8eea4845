import { expect, test } from 'vitest';
import { sha256Hex } from '../../schema/bytes.ts';
import { memoryTree, pubs } from '../testing/memory-tree.ts';
import { FAIL, sealedTree } from '../testing/sealed-tree.ts';
import { looksLeft } from './sealed.ts';
import { asPredecessor, lessonsOf, linkFaults } from './succession.ts';

const OTHER = sha256Hex('other');

const successorOf = (old, changes = {}, given = {}) =>
  memoryTree({ predecessor: { ...asPredecessor(old.state), ...changes }, stored: [lessonsOf(old.state)], ...given });

const succeed = (tree, fields = {}, by = 'owner') =>
  tree.append(by, {
    type: 'TreeSucceeded',
    genesis: tree.state.genesis,
    successor: { tree: 'next', genesis: OTHER },
    ...fields,
  });

const faults = (old, next) => linkFaults({ before: old.state, now: old.state, successor: next.state }).join('\n');

test('a digest carries what won and failed in every earlier tree, within its cap', async () => {
  const first = await memoryTree({ format: 1 });
  await first.settle(15, { area: 'prompt', motif: 'example' });
  for (let i = 0; i < 25; i++) await first.settle(0, { area: 'memory', hypothesis: 'long '.repeat(100).trim() });
  const third = await successorOf(await successorOf(first), {}, { model: 'new-model' });
  const { text, areas } = third.digest();
  expect(text).toContain('test/n001 WIN | prompt / example | +50 points, cost 0% | the same tasks, model a-model');
  expect(text).toMatch(/FAILED IN EARLIER TREES.*\ntest\/n026 REGRESSION/);
  expect(areas.filter(({ verdict }) => verdict !== 'NEVER TRIED')).toMatchObject([
    { area: 'prompt', verdict: 'OPEN', earlier: { tried: 1, wins: 1 } },
    { area: 'memory', verdict: 'OPEN', earlier: { tried: 25, wins: 0 } },
  ]);
  const capped = third.digest(1300);
  expect([capped.tokens <= 1300, capped.text]).toEqual([true, expect.stringContaining('more failures not shown')]);
});

test("an audit finds each false claim in a successor's account", async () => {
  const old = await memoryTree({ format: 1 });
  await old.tape();
  const next = await successorOf(old);
  const [owner, stranger] = await pubs(['owner', 'stranger']);
  const tape = { type: 'TapeRecorded', tape: old.state.tapes[0].id, count: 1, source: 'provider' };
  next.objects.set(tape.tape, old.objects.get(tape.tape));
  await next.append('owner', { ...tape, recorder: owner });
  expect(faults(old, next)).toBe('');
  await next.append('owner', { ...tape, recorder: stranger });
  expect(faults(old, next)).toContain('credits tape');
  expect(faults(old, await successorOf(old, { head: OTHER, seed: 'lucky' }))).toContain('log: head, seed.');
  expect(faults(old, await successorOf(old, { genesis: OTHER }))).toContain('does not name');
  await old.settle(15);
  expect(faults(old, next)).toContain('lessons');
});

test('an audit finds looks that were given back, and a predecessor that names no such successor', async () => {
  const old = await sealedTree();
  await old.looked(FAIL);
  const link = { predecessor: asPredecessor(old.state), stored: [lessonsOf(old.state)] };
  expect(faults(old, await sealedTree(link))).toMatch(/does not record.*\n.*more looks than that tree left/);
});

test('a tree with no predecessor credits no tape to another key', async () => {
  const tree = await memoryTree();
  const tape = { type: 'TapeRecorded', tape: OTHER, count: 1, source: 'provider', recorder: OTHER };
  await expect(tree.append('owner', tape)).rejects.toThrow('Only the owner of a successor');
});

test('only its owner succeeds a tree, once and between looks, which ends its looks and lets its key be revealed', async () => {
  const tree = await sealedTree();
  await expect(succeed(tree, {}, 'first')).rejects.toMatchObject({ code: 'forbidden' });
  const version = await tree.looking();
  await expect(succeed(tree)).rejects.toThrow('still open');
  await tree.abandon(version);
  await expect(tree.reveal()).rejects.toThrow('no successor');
  await succeed(tree);
  await expect(succeed(tree, { sharesSealed: true })).rejects.toThrow('already has its successor, next');
  expect(looksLeft(tree.state.sealed)).toBe(0);
  await tree.reveal();
});
