import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { BODIES, plant, startHost } from '../../tests/kits/host.ts';
import { holdingObjects, servingLog, startProxy } from '../../tests/kits/verifier/proxy.ts';

const petri = scratchCli({ PETRI_READ_TOKEN: 'read-token' });
let host;
let proxy;

beforeAll(async () => {
  host = await startHost({ PETRI_READ_TOKEN: 'read-token' });
  proxy = await startProxy(host.url);
});
beforeEach(() => proxy.reset());
afterAll(() => Promise.all([proxy.stop(), host.stop()]));

const verify = (tree, ...args) => ['verify', ...args, '--url', proxy.url, '--tree', tree];
const posts = () => proxy.requests.filter((request) => request.startsWith('POST'));

test("--no-sign needs no key, has the host run nothing, and does not repeat the host's word", async () => {
  const { tree, root } = await plant(host);
  proxy.alter = (url, answer) =>
    url.pathname.includes('/versions/')
      ? JSON.stringify({ ...JSON.parse(answer), status: 'accepted', scoreBp: 9999 })
      : undefined;
  const shown = await petri.json(verify(tree, 'root', '--no-sign'), { as: 'keyless' });
  expect(shown).toMatchObject({ matches: true, signed: false, status: 'pending', scoreBp: root.scoreBp });
  expect(posts()).toEqual([]);
  expect(existsSync(join(petri.dir, 'home-keyless', 'key.json'))).toBe(false);
  expect(existsSync(join(petri.dir, 'state'))).toBe(false);
});

test('--watch signs each version as it comes, and ends with exit 3 when the log is cut', async () => {
  const { tree, propose } = await plant(host);
  const watch = petri.start(verify(tree, '--watch'));
  await watch.sees(/n000 \w+ +pending/);
  await propose(BODIES.typeError);
  await propose(BODIES.win);
  await watch.sees(/n002 \w+ +pending/);
  expect((await host.client.versions(tree)).map(({ counted }) => counted)).toEqual([1, 0, 1]);

  proxy.alter = servingLog(tree, (await Array.fromAsync(host.client.log(tree))).slice(0, -1));
  expect(await watch.done).toMatchObject({ code: 3, stderr: expect.stringContaining('rewritten or cut') });
  expect(posts()).toEqual(Array(2).fill(`POST /v1/trees/${tree}/entries`));
});

test('Ctrl-C in the middle is exit 130, and leaves no vote', async () => {
  const { tree } = await plant(host);
  const hold = holdingObjects();
  proxy.alter = hold.alter;
  const command = petri.start(verify(tree, 'root'));
  await hold.reached;
  expect(await command.stop('SIGINT')).toMatchObject({ code: 130, stdout: '' });
  hold.release();
  expect((await host.client.version(tree, 'root')).verifications).toEqual([]);
});
