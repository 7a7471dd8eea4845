import { randomBytes } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandbox, scripted, TASK } from '../bench/evaluate/testing/scripted.ts';
import { grantsOf, postSealedReplies, sealedKeyOf, sealTasks } from '../client/sealing.ts';
import { harnessOf } from '../sandbox/testing/jobs.ts';
import { sha256Hex } from '../schema/bytes.ts';
import { contentId } from '../schema/ids.ts';
import { signerFromSeed } from '../schema/keys.ts';
import { pack } from '../schema/objects.ts';
import { defaultPolicy } from '../schema/settings.ts';
import { draftVersion } from '../tree/rules/submission.ts';
import { memoryTree, pubs, signer } from '../tree/testing/memory-tree.ts';
import { PASS } from '../tree/testing/sealed-tree.ts';
import { runLook } from './look-result.ts';
import { rerunLooks } from './looks.ts';
import { SealedTasks } from './sealed-tasks.ts';

const [owner, first] = await Promise.all([signer('owner'), signer('first')]);

const seal = async (about = {}) =>
  sealTasks({ tasks: [TASK] }, { tree: 'test', owner: owner.pub, ...about }, await pubs(['owner', 'first', 'second']));

async function planted({ set, grants, parts }) {
  const tree = await memoryTree({ verifiers: ['first', 'second'], sealed: set, grants });
  parts.forEach(tree.store);
  const client = { append: (_, body, objects) => tree.append('owner', body, objects) };
  return {
    ...tree,
    open: () => SealedTasks.open(tree.state, tree.source, first),
    post: (replies) => postSealedReplies(client, owner, tree.state, replies, 'provider'),
    sizes: () => tree.state.sealed.tapes.map((tape) => tape.parts.map((id) => tree.objects.get(id).length).join()),
  };
}

const replyOf = (n, text) => ({
  ...{ request: sha256Hex(String(n)), run: 0, repeat: 0 },
  ...{ text, stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 },
});

test('any Ed25519 key opens the grant that is made for it, and no other key does', async () => {
  const { state } = await planted(await seal());
  const identity = await sealedKeyOf(state, owner);
  await fc.assert(
    fc.asyncProperty(fc.string(), async (name) => {
      const holder = await signerFromSeed(sha256Hex(`holder ${name}`));
      const [{ wrapped }] = await grantsOf({ tree: 'test', owner: owner.pub, identity }, [holder.pub]);
      state.sealed.grants.set(holder.pub, wrapped).set(first.pub, wrapped);
      expect(await sealedKeyOf(state, holder)).toBe(identity);
      await expect(sealedKeyOf(state, first)).rejects.toMatchObject({ code: 'integrity' });
    }),
    { seed: 1, numRuns: 10 },
  );
});

test("a sealed set that is copied into another owner's tree, or another tree, does not open there", async () => {
  for (const home of [{ owner: first.pub }, { tree: 'elsewhere' }])
    await expect((await planted(await seal(home))).open()).rejects.toThrow('not that of tree test');
});

test('sealed tasks that are not those of the commitment do not open', async () => {
  const upload = await seal();
  const tree = await planted({ ...upload, set: { ...upload.set, commitment: sha256Hex('other') } });
  await expect(tree.open()).rejects.toThrow('commits to');
});

test('the first sealed reply stands, a look sees no later tape, and a tape that does not open spoils nothing', async () => {
  const tree = await planted(await seal());
  const junk = { protocol: 'petri/sealed/1', data: 'AAAA' };
  const about = { type: 'SealedTapeRecorded', genesis: tree.state.genesis, source: 'provider' };
  await tree.append('owner', { ...about, parts: [contentId(junk)] }, [junk]);
  await tree.post([replyOf(1, 'first')]);
  await tree.post([replyOf(1, 'second'), replyOf(2, 'late')]);
  const tasks = await tree.open();
  const texts = async (count) => (await tasks.replies([replyOf(1), replyOf(2)], count)).map(({ text }) => text);
  expect([await texts(), await texts(2)]).toEqual([['first', 'late'], ['first']]);
});

test('tapes show only a power of two, however many replies they hold and however long those are', async () => {
  const tree = await planted(await seal());
  const noise = (kilobytes) => randomBytes(kilobytes * 1024).toString('base64');
  await tree.post([replyOf(0, '')]);
  await tree.post(Array.from({ length: 40 }, (_, n) => replyOf(n + 1, noise(1))));
  const large = Array.from({ length: 5 }, (_, n) => replyOf(n + 100, noise(450)));
  await tree.post(large);
  const [one, forty, ...rest] = tree.sizes();
  expect([forty, rest.length, new Set(rest).size]).toEqual([one, 2, 1]);
  expect(await (await tree.open()).replies([large[4]])).toEqual([large[4]]);
});

test("a sandbox's error on a sealed task does not quote it", async () => {
  const fail = async (job) => Promise.reject(new Error(JSON.stringify(job)));
  const { sandbox: discreet } = await (await (await planted(await seal())).open()).evaluator({
    solve: fail,
    test: fail,
  });
  for (const run of [discreet.solve, discreet.test]) await expect(run(TASK)).rejects.toThrow(/^(?!.*secret).*withheld/);
});

test.each([2, 3])(
  'a format %i look fails in one way whether a side is worse, lacks a reply or never ends',
  async (format) => {
    const solving = (value) =>
      `return { files: [{ path: 'solution.js', contents: 'function f() { return ${value}; }' }] };`;
    const asking = "await ctx.model.complete({ messages: [{ role: 'user', content: 'x' }] }); return { files: [] };";
    const policy = { ...defaultPolicy(1, 1), maxPBp: 5000, fuel: 2e7 };
    const evaluator = scripted(() => undefined, { format, runs: 1, policy });
    const stored = new Map();
    function versionOf(body) {
      const [place, idea] = [
        { tree: 't', parent: 'root' },
        { area: 'other', motif: 'm', hypothesis: 'It is a test of looks.' },
      ];
      const draft = draftVersion({ ...place, bench: owner.pub, author: owner.pub }, idea, harnessOf(body));
      for (const { id, body: text } of draft.objects.map(pack)) stored.set(id, text);
      return { id: draft.body.node, metric: 'score' };
    }
    const look = (candidate, head, salt = 'a') =>
      runLook({
        state: { settings: evaluator.settings, sealed: { set: { tasks: 1, runs: 1, looks: 1 }, looks: [] } },
        objects: async (id) => stored.get(id),
        evaluator,
        bench: { salt, tasks: [TASK] },
        look: { number: 1, version: versionOf(candidate), against: versionOf(head) },
      });
    const passed = await look(solving(1), solving(0));
    expect(passed).toMatchObject({ passed: true, totals: { gained: 1 } });
    expect((await look(solving(1), solving(0), 'b')).results).not.toBe(passed.results);
    for (const sides of [
      [solving(0), solving(1)],
      [asking, solving(0)],
      [solving(1), asking],
      ['for (;;);', solving(0)],
    ])
      expect(await look(...sides)).toEqual({ passed: false, results: expect.any(String) });
  },
);

test('once the key is revealed, a look that two verifiers passed falsely does not reproduce', async () => {
  const tree = await planted(await seal());
  const { state } = tree;
  const version = await tree.settle(8);
  const send = (by, type, fields) => tree.append(by, { type, genesis: state.genesis, ...fields });
  await send('owner', 'LookOpened', { node: version.id, look: 1, head: state.root.id });
  await send('owner', 'LookRecorded', { node: version.id });
  for (const by of ['first', 'second']) await send(by, 'LookSigned', { node: version.id, earlier: 0, ...PASS });
  await send('owner', 'SealedKeyRevealed', { identity: await sealedKeyOf(state, owner), close: true });
  expect([version.code, await rerunLooks({ state, objects: tree.source }, sandbox)]).toEqual([
    'CONFIRMED',
    { looks: 1, problems: [expect.stringMatching(/n001 .* does not reproduce: here it fails/)] },
  ]);
});
