import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { postReplies } from '../client/owner.ts';
import { seal } from '../schema/envelope.ts';
import { PetriError } from '../schema/errors.ts';
import { readObject } from '../schema/objects.ts';
import { Report } from '../schema/report.ts';
import { scratchCli } from '../tests/kits/cli.ts';
import { addReplies, BODIES, keyNamed, plant } from '../tests/kits/host.ts';
import { sharedHost } from '../tests/kits/shared-host.ts';
import { alteringObjects, chained, servingLog, startProxy } from '../tests/kits/verifier/proxy.ts';
import { startVerifier } from '../tests/kits/verifier/verifier.ts';
import { readSide } from '../tree/rules/measure.ts';
import { termsOf } from '../tree/rules/terms.ts';
import { checkEntry } from './check-entry.ts';

const petri = scratchCli();
let host;
let proxy;
let worker;

beforeAll(async () => {
  host = await sharedHost();
  proxy = await startProxy(host.url);
  worker = await startVerifier('first', proxy.url);
});
beforeEach(() => proxy.reset());
afterAll(() => Promise.all([worker.stop(), proxy.stop()]));

/** Each gives the exit code that the outcome has, and what the user is told. */
const VERIFIERS = {
  async 'the CLI'(tree, id) {
    const { code, stderr } = await petri.run(['verify', id, '--url', proxy.url, '--tree', tree]);
    return { exit: code, told: stderr };
  },
  async 'the worker'(tree, id) {
    const { code, detail, verified } = await worker.run({ tree, id });
    if (code) return { exit: new PetriError(code, detail).exitCode, told: detail };
    return { exit: verified[0].matches ? 0 : 3, told: '' };
  },
};

const logOf = (tree) => Array.fromAsync(host.client.log(tree));
const envelopesOf = async (tree) => (await logOf(tree)).map((line) => JSON.parse(line).envelope);

/** Both verifiers must stop with this code, say this, and send the host nothing. */
async function expectRefusal(tree, id, exit, told) {
  for (const [name, verify] of Object.entries(VERIFIERS))
    expect(await verify(tree, id), name).toEqual({ exit, told: expect.stringMatching(told) });
  expect(proxy.requests.filter((request) => request.startsWith('POST'))).toEqual([]);
}

describe('a host that alters what it serves', () => {
  let tree;
  let id;

  beforeAll(async () => {
    const planted = await plant(host);
    tree = planted.tree;
    ({ id } = await planted.propose(BODIES.win));
    // Asking for a version that is not there is enough for each verifier to see the log and remember its head.
    await expectRefusal(tree, 'n999', 2, /n999/);
  });

  test.each([
    ['harness', 'petri/harness/1', 'await ask()', 'await ask( )'],
    ['tape', 'petri/tape/1', 'x + 0', 'x + 1'],
    ['task', 'petri/task/1', 'strictEqual', 'notEqual'],
    ['report', 'petri/chunk/1', '"tokens":', '"tokens":1'],
  ])('gets no signature with an altered %s', async (_, protocol, from, to) => {
    proxy.alter = alteringObjects(protocol, from, to);
    await expectRefusal(tree, id, 3, /Object \w+ is altered/);
  });

  test.each([
    ['an altered entry', (lines) => lines.with(-1, lines.at(-1).replace('"gained":5', '"gained":6')), /Entry 6: /],
    ['a dropped entry', (lines) => lines.toSpliced(1, 1), /Entry 2: /],
    ['a cut log', (lines) => lines.slice(0, -1), /rewritten or cut/],
    ['an empty log', () => [], /rewritten or cut/],
  ])('gets no signature with %s', async (_, change, told) => {
    proxy.alter = servingLog(tree, change(await logOf(tree)));
    await expectRefusal(tree, id, 3, told);
  });

  test('gets no signature with a sound history that is not the one seen before', async () => {
    const [created] = await logOf(tree);
    const [, tape, root, ...rest] = await envelopesOf(tree);
    proxy.alter = servingLog(tree, [created, ...chained(tree, [root, tape, ...rest], JSON.parse(created))]);
    await expectRefusal(tree, id, 3, /rewritten or cut .* started afresh/);
  });

  test('gets both signatures once it serves the truth again', async () => {
    for (const verify of Object.values(VERIFIERS)) expect((await verify(tree, id)).exit).toBe(0);
    expect(await host.client.version(tree, id)).toMatchObject({ status: 'accepted', code: 'WIN' });
  });
});

describe('a host that signs a score which the harness did not earn', () => {
  let planted;
  let id;

  beforeAll(async () => {
    planted = await plant(host);
    ({ id } = await planted.propose(BODIES.notScored));
    const { client } = host;
    const parent = await readSide(
      client.objects,
      (await readObject(client.objects, planted.root.report, Report)).candidate,
    );
    const side = parent.map(({ task, runs }) => ({ task, runs: runs.map((run) => ({ ...run, outcome: 'pass' })) }));
    const key = { tree: planted.tree, node: id, tapes: 1 };
    const { body, objects } = checkEntry(key, { end: 'scored', side, failures: [] }, parent, termsOf(planted.settings));
    await client.append(await keyNamed('host'), body, objects);
    expect((await client.version(planted.tree, id)).scoreBp).toBe(10_000);
  });

  test('gets no signature when the tape cannot give any score', () =>
    expectRefusal(planted.tree, id, 3, /The host scored n001, but on this machine \d+ replies are not on its tape/));

  test("gets each verifier's own numbers on record, and no acceptance", async () => {
    await postReplies(host.client, planted.owner, planted.settings, addReplies({ prefix: 'Please: ' }), 'sample');
    const look = await petri.run(['verify', id, '--no-sign', '--url', proxy.url, '--tree', planted.tree]);
    expect(look).toMatchObject({ code: 3, stderr: expect.stringContaining("differs from the host's check") });
    expect((await host.client.version(planted.tree, id)).verifications).toEqual([]);

    for (const verify of Object.values(VERIFIERS)) expect((await verify(planted.tree, id)).exit).toBe(3);
    const report = { mismatch: true, counted: false, scoreBp: 1667 };
    expect(await host.client.version(planted.tree, id)).toMatchObject({
      status: 'pending',
      verifications: [report, report],
    });
  });
});

test('a tree of an unknown engine is exit 5, and no mismatch', async () => {
  // Format 2's messages name their first entry, so they could not follow another.
  const { tree, owner, root } = await plant(host, { format: 1 });
  const [created, ...rest] = await envelopesOf(tree);
  proxy.alter = servingLog(tree, chained(tree, [await seal(owner, { ...created.body, engine: 99 }), ...rest]));
  await expectRefusal(tree, root.id, 5, /needs engine 99/);
});
