import { describe, expect, test } from 'vitest';
import { canonical } from '../../schema/canonical.ts';
import { seal } from '../../schema/envelope.ts';
import { emptyTip, nextEntry } from '../rules/chain.ts';
import { memoryTree, signer } from '../testing/memory-tree.ts';
import { auditLog } from './audit.ts';

/** The log up to entry `seq`, with that entry's body changed, signed again by the owner and chained again. */
async function withChanged({ lines }, seq, change) {
  const body = { ...JSON.parse(lines[seq - 1]).envelope.body, ...change };
  const tip = seq === 1 ? emptyTip('test') : JSON.parse(lines[seq - 2]);
  return [...lines.slice(0, seq - 1), canonical(nextEntry(tip, await seal(await signer('owner'), body), 1.9e12))];
}

describe('an entry that this build cannot read', () => {
  const NEWER = [
    [1, { quorum: 3 }],
    [1, { format: 99 }],
    [1, { format: 99, budget: 'any' }],
    [2, { weight: 1 }],
    [2, { type: 'NodeAdopted' }],
  ];

  test.each(NEWER)('is of an unknown format, when entry %i has %j', async (seq, change) => {
    const tree = await memoryTree();
    const lines = await withChanged(tree, seq, change);
    for (const source of [undefined, tree.source]) {
      await expect(auditLog(lines, source)).rejects.toMatchObject({ code: 'unknown-format', exitCode: 5 });
    }
  });

  test.each(NEWER)(
    'is tampering if its signature or its link does not hold, when entry %i has %j',
    async (seq, change) => {
      const tree = await memoryTree();
      const lines = await withChanged(tree, seq, change);
      const { envelope, ...entry } = JSON.parse(lines.pop());
      const tip = lines.length > 0 ? JSON.parse(lines.at(-1)) : emptyTip('test');
      const forged = nextEntry(tip, { ...envelope, pub: (await signer('host')).pub }, 1.9e12);
      for (const last of [forged, { ...entry, envelope, chain: '0'.repeat(64) }]) {
        expect(await auditLog([...lines, canonical(last)])).toMatchObject({
          ok: false,
          problems: [expect.stringContaining(`Entry ${seq}`)],
        });
      }
    },
  );

  test('is tampering if a known field has a wrong value', async () => {
    expect((await auditLog(await withChanged(await memoryTree(), 1, { runs: 4 }))).ok).toBe(false);
  });
});

describe('a format 1 tree', () => {
  test("takes none of format 2's fields, in a message or in an object", async () => {
    const tree = await memoryTree({ format: 1 });
    const reply = {
      request: '0'.repeat(64),
      run: 0,
      repeat: 0,
      text: '',
      stopReason: 'x',
      inputTokens: 1,
      outputTokens: 1,
    };
    await expect(tree.tape('provider', { replies: [{ ...reply, payload: '[]' }] })).rejects.toThrow('payload');
    const { problems } = await auditLog(await withChanged(tree, 2, { genesis: JSON.parse(tree.lines[0]).chain }));
    expect(problems).toEqual([expect.stringMatching(/format 1 tree.*genesis/)]);
    await expect(memoryTree({ format: 1, budget: { calls: 65, tokens: 1, sandboxRuns: 0 } })).rejects.toThrow('calls');
  });
});

describe('a format 2 tree', () => {
  test('takes a message with its own genesis or with none, and refuses that of another tree', async () => {
    const tree = await memoryTree();
    const change = (genesis) =>
      tree.append('owner', { type: 'KeysChanged', genesis, revision: tree.state.revision + 1, keys: tree.state.keys });
    await change(undefined);
    await change(JSON.parse(tree.lines[0]).chain);
    await expect(change('0'.repeat(64))).rejects.toThrow('signed for another tree named test');
    expect(tree.state.revision).toBe(2);
  });

  const price = (model) => ({ model, input: 1, output: 1 });
  const fast = { role: 'fast', model: 'small' };
  test.each([
    [{ models: [fast] }, 'one price for each of a-model, small'],
    [{ models: [fast], prices: [price('small'), price('small')] }, 'one price for each'],
    [{ prices: [price('other')] }, 'one price for each'],
    [{ models: [fast, fast], prices: [price('small'), price('a-model')] }, 'named twice'],
  ])('cannot be made with %j', async (settings, why) => {
    await expect(memoryTree(settings)).rejects.toThrow(why);
  });
});

test.each([1, 2])('in format %i, a host cannot erase a rejection by checking the version again', async (format) => {
  const tree = await memoryTree({ format });
  const rejected = await tree.settle(0);
  await expect(tree.check(rejected, 'not-scored')).rejects.toThrow('already has its check');
  await tree.check(rejected, 'not-scored', {}, {}, { unchecked: true });
  await tree.withdraw(rejected);
  const { ok, problems, totals } = await auditLog(tree.lines, tree.source);
  expect({ ok, problems, rejected: totals.rejected }).toEqual({
    ok: false,
    problems: [expect.stringContaining('never replaced')],
    rejected: 1,
  });
});
