import * as fc from 'fast-check';
import { expect, test } from 'vitest';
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
