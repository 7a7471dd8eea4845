import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { ADMIN_TOKEN, BODIES, plant, seedNamed, startHost } from '../../../tests/kits/host.ts';
import { holdingObjects, servingLog, startProxy } from '../../../tests/kits/verifier/proxy.ts';
import { startVerifier, verifierAt } from '../../../tests/kits/verifier/verifier.ts';
import { verifierOf } from './upstream.ts';

const READ_TOKEN = 'upstream-read-token';
let host;
let proxy;
let worker;

beforeAll(async () => {
  host = await startHost({ PETRI_READ_TOKEN: READ_TOKEN, PETRI_HOST_KEY: seedNamed('host') });
  proxy = await startProxy(host.url);
  worker = await startVerifier('first', `${proxy.url}/`, { PETRI_UPSTREAM_TOKEN: READ_TOKEN });
});
beforeEach(() => proxy.reset());
afterAll(() => Promise.all([worker.stop(), proxy.stop(), host.stop()]));

const counted = async (tree) => (await host.client.versions(tree)).map((version) => version.counted);

test('a tick signs what waits on a private upstream, and leaves what this key may not or cannot verify', async () => {
  const { tree, propose } = await plant(host);
  await propose(BODIES.win);
  await propose(BODIES.tie, { by: 'first' });
  await propose(BODIES.typeError);
  await propose(BODIES.notScored);
  await worker.tick();
  expect(await counted(tree)).toEqual([1, 1, 0, 0, 0]);
  expect(await worker.run({ id: 'n002' })).toMatchObject({ code: 'forbidden' });
  expect(await worker.run({ id: 'n003' })).toMatchObject({ code: 'refused' });
  expect((await worker.run({ id: 'n001' })).verified).toMatchObject([{ number: 'n001', matches: true, signed: false }]);

  proxy.reset();
  await worker.tick();
  expect(proxy.requests).toEqual(['GET /v1/trees', `GET /v1/trees/${tree}/log`]);
  await propose(`// Later.\n  ${BODIES.root}`);
  await worker.tick();
  expect((await counted(tree)).at(-1)).toBe(1);
});

test('a bad tree and a bad version hold up no other, and are tried again', async () => {
  const [broken, sound] = [await plant(host), await plant(host)];
  const [altered] = [await sound.propose(BODIES.tie), await sound.propose(BODIES.win)];
  proxy.alter = (url, answer) =>
    url.pathname.endsWith(altered.harness) ? `${answer} ` : servingLog(broken.tree, ['{}'])(url);
  const { verified, problems } = await worker.run();
  expect(verified.map(({ number }) => number).sort()).toEqual(['n000', 'n002']);
  expect(problems.map(({ tree, id, code }) => [tree, id, code]).sort()).toEqual([
    [broken.tree, undefined, 'integrity'],
    [sound.tree, altered.id, 'integrity'],
  ]);
  expect([await counted(broken.tree), await counted(sound.tree)]).toEqual([[0], [1, 0, 1]]);

  proxy.reset();
  expect((await worker.run()).problems).toEqual([]);
  expect([await counted(broken.tree), await counted(sound.tree)]).toEqual([[1], [1, 1, 1]]);
});

test('a tick and a run at once do the work once, and a named version takes its turn', async () => {
  const { tree, root } = await plant(host);
  const hold = holdingObjects();
  proxy.alter = hold.alter;
  const first = worker.tick();
  await hold.reached;
  expect(await worker.run()).toMatchObject({ verified: [], busy: [tree] });
  expect(proxy.requests.filter((request) => request.endsWith(`${tree}/log`))).toHaveLength(1);

  const named = worker.run({ tree, id: root.id });
  hold.release();
  await first;
  expect((await named).verified).toMatchObject([{ id: root.id, signed: false }]);
  expect(proxy.requests.filter((request) => request.startsWith('POST'))).toHaveLength(1);
});

test('neither a request nor a redirect can name another upstream', async () => {
  expect(await worker.run({ upstream: host.url })).toMatchObject({ code: 'bad-input' });
  proxy.alter = (_url, _answer, response) => void response.writeHead(307, { location: `${proxy.url}/elsewhere` });
  expect(await worker.run()).toMatchObject({ code: 'network', detail: expect.stringContaining('307') });
  expect(proxy.requests).not.toContain('GET /elsewhere');
});

test('the route needs the admin token, and is off on a server that is no verifier', async () => {
  expect(await worker.run({}, READ_TOKEN)).toMatchObject({ code: 'unauthorized' });
  expect(await verifierAt(host.url).run()).toMatchObject({ code: 'not-found' });
  expect(proxy.requests).toEqual([]);
});

test.each([
  [{ PETRI_VERIFIER_KEY: seedNamed('first') }, /also needs PETRI_UPSTREAM/],
  [{ PETRI_UPSTREAM: 'https://a.example', PETRI_VERIFIER_KEY: ' ' }, /also needs PETRI_VERIFIER_KEY/],
  [{ PETRI_VERIFIER_KEY: 'hush' }, /PETRI_VERIFIER_KEY must be a secret key/],
  [{ PETRI_UPSTREAM: 'a.example' }, /PETRI_UPSTREAM must be a server's base URL/],
  [{ PETRI_UPSTREAM: 'https://me:hush@a.example' }, /PETRI_UPSTREAM must be a server's base URL/],
  [{ PETRI_UPSTREAM_TOKEN: 'hush\nhush' }, /PETRI_UPSTREAM_TOKEN must be printable/],
])('a wrong setting is named and never quoted: %j', async (env, told) => {
  const { message } = await verifierOf({ config: { env } }).catch((error) => error);
  expect(message).toMatch(told);
  expect(message).not.toContain('hush');
});

test("the host's and the verifier's logs are JSON lines that hold no secret", async () => {
  const { tree } = await plant(host);
  await worker.run({ tree });
  await worker.run({ tree: 'absent' });
  const events = () => [...host.logs, ...worker.logs].map((line) => JSON.parse(line));
  for (const fields of [
    { level: 'info', event: 'version-checked', tree },
    { level: 'info', event: 'version-verified', tree },
    { level: 'error', event: 'verify-failed', tree: 'absent' },
  ])
    await expect.poll(events, { timeout: 60_000 }).toContainEqual(expect.objectContaining(fields));
  for (const line of [...host.logs, ...worker.logs]) {
    expect(line).toMatch(/^\{"level":"(info|error)","event":"[a-z-]+".*\}$/);
    for (const secret of [READ_TOKEN, ADMIN_TOKEN, seedNamed('host'), seedNamed('first')])
      expect(line).not.toContain(secret);
  }
});
