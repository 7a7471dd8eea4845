import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { canonical } from '../../schema/canonical.ts';
import { seal } from '../../schema/envelope.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import { signerFromSeed } from '../../schema/keys.ts';
import { corpusText, describeCorpus } from '../../tests/kits/corpus.ts';
import { emptyTip, nextEntry, nextLine } from '../rules/chain.ts';
import { logLines } from '../testing/lines.ts';
import { memoryTree } from '../testing/memory-tree.ts';
import { auditEntries, auditLog } from './audit.ts';
import { batchedSource } from './batched-source.ts';
import { legacyStatus } from './legacy.ts';

/** Any changed byte, and any dropped line but the last, must be found and pinned to its entry. */
function findsDamage(getLines) {
  test('one changed byte is found, and its entry is named', async () => {
    const lines = getLines();
    const found = async (at, offset, flip) => {
      const bytes = Buffer.from(lines[at]);
      bytes[offset % bytes.length] ^= flip;
      const { ok, problems } = await auditLog(logLines(lines.with(at, bytes.toString()).join('\n')));
      expect([ok, problems[0]]).toEqual([false, expect.stringMatching(`^Entry ${at + 1}: `)]);
    };
    await fc.assert(fc.asyncProperty(fc.nat(lines.length - 1), fc.nat(), fc.integer({ min: 1, max: 255 }), found), {
      numRuns: 60,
    });
  });

  test('a dropped line is found, and named', async () => {
    const lines = getLines();
    for (let at = 0; at < lines.length - 1; at++) {
      expect((await auditLog(lines.toSpliced(at, 1))).problems[0]).toMatch(`Entry ${at + 1}: it is missing`);
    }
  });
}

let tree;
beforeAll(async () => {
  tree = await memoryTree();
  await tree.tape();
  await tree.settle(15);
});

test('a log gives the same statuses with its objects and without them', async () => {
  for (const result of [await auditLog(tree.lines, tree.source), await auditLog(tree.lines)]) {
    expect(result).toMatchObject({
      ok: true,
      entries: 8,
      head: tree.state.tip.chain,
      totals: { versions: 2, accepted: 1, pending: 1 },
    });
  }
});

findsDamage(() => tree.lines);

test('an entry that is well signed and well chained, but from the wrong key, is found', async () => {
  const forged = await memoryTree();
  await forged.append('stranger', { type: 'TopicBound', network: 'testnet', topic: '0.0.1' }, [], { unchecked: true });
  expect((await auditLog(forged.lines)).problems).toEqual(["Entry 4: Only the tree's host may sign TopicBound."]);
});

test("a host's check whose numbers do not follow from its report is found", async () => {
  const forged = await memoryTree();
  await forged.score(await forged.submit(), 6, { forged: { candMedianBp: 9500 } });
  expect((await auditLog(forged.lines, forged.source)).problems).toEqual([
    expect.stringMatching(/^Entry 5: .*candMedianBp is 3000, not 9500/),
  ]);
});

test("an entry's line is its canonical JSON", () => {
  const { entry, line } = nextLine(emptyTip('t'), { body: { title: 'Été "1"' }, ver: 1 }, 0);
  expect(line).toBe(canonical(entry));
});

test('time rises even when the clock goes back', () => {
  const first = nextEntry(emptyTip('t'), {}, 1_800_000_000_000);
  expect(nextEntry(first, {}, 0).consensusNanos).toBe('1800000000000000001');
});

test.each([
  [[7000], 'pending'],
  [[1000, 7000], 'accepted'],
  [[-1000, 1000], 'contested'],
  [[0, 1500], 'pending'],
  [[0, 1000], 'rejected'],
  [[-7000, -7000], 'rejected'],
])('in a plain petri/v1 log, deltas of %j are %s', (deltas, status) => {
  const reports = deltas.map((deltaMedianBp) => ({ deltaMedianBp, clean: true }));
  expect(legacyStatus(reports)).toBe(status);
  expect(legacyStatus([...reports, { deltaMedianBp: 7000, clean: false }])).toBe('rejected');
});

describeCorpus("the original Petri's log and vectors", () => {
  const lines = () => logLines(corpusText('petri-v1/log.jsonl'));

  test('the log has 18 versions: 4 accepted, 2 rejected and 12 pending', async () => {
    expect(await auditLog(lines())).toMatchObject({
      ok: true,
      entries: 33,
      totals: { versions: 18, accepted: 4, rejected: 2, pending: 12 },
    });
  });

  findsDamage(lines);

  test('every vector is reproduced', async () => {
    const { keys, harnessIds, version, chainSeed, firstEntry } = JSON.parse(corpusText('petri-v1/vectors.json'));
    for (const { seed, pub } of keys) expect((await signerFromSeed(seed)).pub).toBe(pub);
    for (const { files, id } of harnessIds)
      expect(harnessId(Object.entries(files).map(([path, contents]) => ({ path, contents })))).toBe(id);
    expect(contentId(version.manifest)).toBe(version.id);
    expect(emptyTip(chainSeed.tree).chain).toBe(chainSeed.chain);
    const envelope = await seal(await signerFromSeed(keys[0].seed), firstEntry.envelope.body);
    expect(canonical(nextEntry(emptyTip(chainSeed.tree), envelope, 1_789_200_000_000))).toBe(canonical(firstEntry));
  });
});

test("the round trips of a log's later part do not grow with its versions, though their parents lie far back", async () => {
  const tree = await memoryTree({ tasks: 4, root: 0 });
  const parents = [];
  for (let n = 0; n < 12; n++) parents.push(await tree.settle(n % 5));
  const { length } = tree.lines;
  for (const parent of parents) await tree.settle(2, { parent });
  const { state } = await auditLog(tree.lines.slice(0, length), tree.source);
  let trips = 0;
  const source = batchedSource(async (ids) => {
    trips++;
    return ids.map((id) => tree.objects.get(id));
  });
  const audited = await Array.fromAsync(auditEntries(state, tree.lines.slice(length), source));
  expect(audited.flatMap(({ problems }) => problems)).toEqual([]);
  expect(trips).toBeLessThan(parents.length);
});
