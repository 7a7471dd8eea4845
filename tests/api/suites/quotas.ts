import { expect, test } from 'vitest';
import { BODIES, keyNamed, plant } from '../../kits/host.ts';
import * as calls from '../calls.ts';
import { reportOn } from '../reports.ts';
import { ADDRESS_HEADER, useHost } from '../runtimes.ts';

const { accept, childRequest, expectProblem, expectRefused, post, signed, tapeRequest } = calls;

const SMALL_QUOTAS = {
  PETRI_WRITES_PER_KEY: '3',
  PETRI_WRITES_PER_ADDRESS: '5',
  PETRI_VERSIONS_PER_DAY: '2',
  PETRI_MB_PER_DAY: '1',
  PETRI_BAD_REQUESTS_PER_ADDRESS: '4',
};

const keys = await Promise.all(['a', 'b', 'c', 'd', 'e', 'f'].map(keyNamed));
const [one, other] = keys;

const from = (address) => ({ [ADDRESS_HEADER]: address });
let callers = 0;
const anywhere = () => from(`192.0.2.${++callers}`);

export function quotas(start) {
  const host = useHost(start, SMALL_QUOTAS);
  const withRecorders = () => plant(host, { keys: { recorders: keys.map(({ pub }) => pub) } });
  const over = async (request, code, limit, headers = anywhere()) =>
    expectRefused(host, await request, 429, code, limit, headers);

  test('a key gets so many writes a minute, from any address, and is told when to come back', async () => {
    const planted = await withRecorders();
    for (let i = 0; i < 3; i++) await accept(host, tapeRequest(planted, one), anywhere());
    const { headers } = await over(tapeRequest(planted, one), 'rate-limited', '3 writes a minute for a key');
    expect(Number(headers.get('retry-after'))).toSatisfy((seconds) => seconds >= 1 && seconds <= 60);
    await accept(host, tapeRequest(planted, other), anywhere());
  });

  test.each([
    ['an IPv4 address', () => '198.51.100.7'],
    ['an IPv6 network', (i) => `2001:db8::${i + 1}`],
  ])('%s gets so many writes a minute, from any keys but the owner', async (_, address) => {
    const planted = await withRecorders();
    for (const [i, key] of keys.slice(0, 5).entries()) await accept(host, tapeRequest(planted, key), from(address(i)));
    const limit = '5 writes a minute for an address';
    await over(tapeRequest(planted, keys[5]), 'rate-limited', limit, from(address(5)));
    const idea = { ...calls.newIdea(), author: one.pub, parent: 'root' };
    const prepare = post(host, `/v1/trees/${planted.tree}/proposals/prepare`, idea, from(address(6)));
    await expectProblem(prepare, 429, 'rate-limited', limit);
    for (let i = 0; i < 6; i++) await accept(host, tapeRequest(planted, planted.owner), from(address(7)));
    await accept(host, tapeRequest(planted, keys[5]), anywhere());
  });

  test("a replay or a forgery spends its sender's allowance, and never the signer's", async () => {
    const planted = await withRecorders();
    for (const signer of [one, planted.owner]) {
      const [request, sender] = [await tapeRequest(planted, signer), anywhere()];
      await accept(host, request, anywhere());
      for (let i = 0; i < 5; i++) await accept(host, request, sender);
      await over(request, 'rate-limited', 'for an address', sender);
      const forged = { ...request, envelope: { ...request.envelope, body: { ...request.envelope.body, count: 1 } } };
      for (let i = 0; i < 3; i++) await expectRefused(host, forged, 401, 'bad-signature', '', anywhere());
      for (let i = 0; i < 2; i++) await accept(host, tapeRequest(planted, signer), anywhere());
    }
  });

  test('an address gets so many malformed posts a minute, and can still read', async () => {
    const sender = anywhere();
    for (let i = 0; i < 4; i++) await expectProblem(post(host, '/v1/trees', '{', sender), 400, 'bad-input');
    await expectProblem(post(host, '/v1/trees', '{', sender), 429, 'rate-limited', '4 refused posts a minute');
    expect((await calls.get(host, '/v1/trees', sender)).status).toBe(200);
  });

  test('an address gets 60 past digests a minute that are not cached', async () => {
    const { tree } = await plant(host);
    const [reader, past] = [anywhere(), (n) => `/v1/trees/${tree}/digest?at=1&maxTokens=${1000 + n}`];
    for (let n = 0; n < 60; n++) expect(await (await calls.get(host, past(n), reader)).text()).toContain(tree);
    await expectProblem(calls.get(host, past(60), reader), 429, 'rate-limited', '60 uncached past digests');
    expect((await calls.get(host, past(59), reader)).status).toBe(200);
  });

  test('a tree takes so many versions a day from all keys but its owner', async () => {
    const planted = await plant(host);
    for (const key of [one, other]) await accept(host, childRequest(planted, key), anywhere());
    await over(childRequest(planted, keys[2]), 'quota-exceeded', '2 versions a day');
    await accept(host, childRequest(planted, planted.owner));
  });

  test('a tree takes so many MB a day, and a full one still lets a waiting version get its verdict', async () => {
    const planted = await withRecorders();
    const win = await planted.propose(BODIES.win, { by: 'owner' });
    const slot = {
      request: '0'.repeat(64),
      run: 0,
      repeat: 0,
      stopReason: 'end_turn',
      inputTokens: 1,
      outputTokens: 1,
    };
    const tape = (signer, bytes) => tapeRequest(planted, signer, [{ ...slot, text: 'x'.repeat(bytes) }]);
    await accept(host, tape(one, 1_047_000), anywhere());
    await over(tape(other, 10), 'quota-exceeded', '1 MB a day');
    await over(childRequest(planted, other), 'quota-exceeded', '1 MB a day');
    await accept(host, tape(planted.owner, 1_000_000));

    const report = async (key) => signed(key, ...(await reportOn(host, win)));
    for (const key of keys.slice(2, 4)) await accept(host, report(key), anywhere());
    expect(await host.client.version(planted.tree, win.id)).toMatchObject({ status: 'accepted' });
    await over(report(keys[4]), 'quota-exceeded', '1 MB a day');
  });
}
