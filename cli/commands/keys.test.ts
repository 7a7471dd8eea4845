import { beforeAll, expect, test } from 'vitest';
import { newIdea } from '../../tests/api/calls.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { BODIES, keyNamed, plant } from '../../tests/kits/host.ts';
import { sharedHost } from '../../tests/kits/shared-host.ts';
import { readIdentity } from '../files/home.ts';

const settings = {};
const { dir, run, ok, json } = scratchCli(settings);
const [first, second, author] = await Promise.all(['first', 'second', 'author'].map(keyNamed));

let host;
let planted;

beforeAll(async () => {
  [host] = await Promise.all([sharedHost(), ok(['id', 'create', '--label', 'me'])]);
  settings.PETRI_URL = host.url;
  planted = await plant(host, { owner: (await readIdentity(`${dir}/home-me/key.json`)).signer });
  settings.PETRI_TREE = planted.tree;
});

const keysNow = async () => (await host.client.tree(planted.tree)).keys;

test('the owner gives and takes roles, and is told what follows', async () => {
  const added = await ok(['keys', 'add', '--verifier', first.pub, '--recorder', second.pub, '--author', second.pub]);
  expect(added.stderr).toMatch(/only listed keys may be verifiers.*List 1 more/s);
  expect(await keysNow()).toMatchObject({ verifiers: [first.pub], recorders: [second.pub], authors: [second.pub] });
  await expect(planted.propose(BODIES.tie)).rejects.toThrow(`petri keys add --author ${author.pub}`);

  expect(await run(['keys', 'remove', '--author', second.pub])).toMatchObject({ code: 4 });
  expect((await keysNow()).authors).toEqual([second.pub]);
  expect((await ok(['keys', 'remove', '--author', second.pub, '--open'])).stderr).toContain('any key may be one');
  expect(await json(['keys'], { as: 'reader' })).toMatchObject({
    revision: 2,
    keys: { authors: [], verifiers: [first.pub] },
  });
  expect(await planted.propose(BODIES.tie)).toMatchObject({ status: 'pending' });
});

test.each([
  ['another key than the owner', ['add', '--recorder', author.pub], 'stranger', 4, "Only the tree's owner"],
  ['a weak key', ['add', '--verifier', `01${'0'.repeat(62)}`], 'me', 1, 'not a sound'],
  ['removing the last verifier', ['remove', '--verifier', first.pub], 'me', 4, 'any key could be one'],
  ['a key that has no such role', ['remove', '--recorder', author.pub], 'me', 2, 'not one of'],
])('%s changes nothing', async (_, args, as, code, message) => {
  const before = await keysNow();
  expect(await run(['keys', ...args], { as })).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(await keysNow()).toEqual(before);
});

test('an author withdraws a version that waits, but not one that is scored, and nobody else can', async () => {
  async function submit(body) {
    const { id } = await host.client.propose(planted.tree, planted.owner, { ...newIdea(body), parent: 'root' });
    return (await host.client.checked(planted.tree, id)).number;
  }
  const [waiting, scored] = [await submit(BODIES.notScored), await submit(BODIES.tie)];
  expect(await run(['withdraw', waiting], { as: 'stranger' })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('Only the author'),
  });
  expect(await run(['withdraw', scored])).toMatchObject({ code: 4, stderr: expect.stringContaining('already scored') });
  expect(await json(['withdraw', waiting, '--reason', 'A typo.'])).toMatchObject({
    status: 'withdrawn',
    code: 'WITHDRAWN',
  });
});
