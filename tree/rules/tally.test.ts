import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { memoryTree } from '../testing/memory-tree.ts';
import { buildDigest } from '../views/digest/digest.ts';
import { Ranking } from './ranking.ts';
import { Tally } from './tally.ts';

test('a ranking holds what was last put in, in order', async () => {
  const changes = fc.array(fc.tuple(fc.nat(20), fc.boolean()), { size: 'medium' });
  await fc.assert(
    fc.property(changes, (steps) => {
      const ranking = new Ranking((a, b) => a - b);
      for (const [item, present] of steps) ranking.set(item, present);
      const expected = [...new Map(steps)].flatMap(([item, present]) => (present ? [item] : [])).sort((a, b) => b - a);
      expect([ranking.slice(0, 99), ranking.slice(1, 3), ranking.at(2)]).toEqual([
        expected,
        expected.slice(1, 3),
        expected[2],
      ]);
    }),
  );
});

const Step = fc.record({
  act: fc.constantFrom('submit', 'submit', 'settle', 'settle', 'settle', 'block', 'miss', 'withdraw'),
  n: fc.nat(1000),
});

test('however its versions have changed, a tree has the digest of a fresh count', async () => {
  const history = fc.asyncProperty(fc.array(Step, { minLength: 40, maxLength: 40 }), async (steps) => {
    const tree = await memoryTree({ tasks: 8, root: 2 });
    for (const [i, { act, n }] of steps.entries()) {
      const open = [...tree.state.unscored];
      const version = open[n % open.length];
      if (!version || act === 'submit')
        await tree.submit({ area: n % 2 ? 'loop' : 'prompt', motif: `motif-${n % 3}`, code: `${n % 7}` });
      else if (act === 'block') await tree.check(version, 'typecheck-failed', { detail: `Step ${i}` });
      else if (act === 'miss') await tree.check(version, 'not-scored', { missing: { count: 1 + i, slots: [] } });
      else if (act === 'settle') {
        await tree.score(version, n % 9, { tokens: 100 + (n % 2), repeats: { held: i, used: 1 } });
        for (const name of ['first', 'second']) await tree.vote(version, name);
      } else await tree.withdraw(version);
    }
    const tally = new Tally();
    for (const version of tree.state.versions) tally.set(version, true);
    expect(buildDigest(tree.state, undefined)).toEqual(buildDigest({ ...tree.state, tally }, undefined));
  });
  await fc.assert(history, { numRuns: 5, endOnFailure: true });
});

describe('a repeat', () => {
  const ends = {
    withdrawn: (tree, version) => tree.withdraw(version),
    'not scored': (tree, version) => tree.check(version, 'not-scored'),
    waiting: () => {},
    blocked: (tree, version) => tree.check(version, 'typecheck-failed'),
    scored: (tree, version) => tree.score(version, 5),
  };

  test.each([
    ['withdrawn', false],
    ['not scored', false],
    ['waiting', false],
    ['blocked', true],
    ['scored', true],
  ])('follows a version that is %s: %s', async (end, isRepeat) => {
    const tree = await memoryTree();
    const first = await tree.submit({ code: 'same' });
    await ends[end](tree, first);
    const second = await tree.settle(19, { code: 'same', by: 'another' });
    expect(second.repeatOf).toBe(isRepeat ? first : undefined);
    expect(tree.digest().areas.find(({ area }) => area === 'loop').wins).toBe(isRepeat ? 0 : 1);
  });

  test('names the first version with a result, in whatever order their checks end', async () => {
    const orders = fc.shuffledSubarray([0, 1, 2, 3]);
    const property = fc.asyncProperty(orders, async (order) => {
      const tree = await memoryTree({ tasks: 4, root: 1 });
      const versions = [];
      for (let i = 0; i < 4; i++) versions.push(await tree.submit({ code: 'same' }));
      for (const i of order) await tree.score(versions[i], 4);
      const first = Math.min(...order);
      expect(versions.map(({ repeatOf }) => repeatOf?.id)).toEqual(
        versions.map((_, i) => (i > first ? versions[first].id : undefined)),
      );
    });
    await fc.assert(property, { numRuns: 15 });
  });
});
