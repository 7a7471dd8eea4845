// Servers that are not a sound Petri of this release, as stand-ins on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { sendAs } from '../../tests/api/socket.ts';
import { ADMIN_TOKEN, keyNamed } from '../../tests/kits/host.ts';
import { sharedHost } from '../../tests/kits/shared-host.ts';
import { checkTransport, checkTrees } from './reader.ts';
import { doctorRunner } from './testing/run.ts';

const doctor = doctorRunner();
const { pub: key } = await keyNamed('host');
const HOST = { key, engine: 1, engines: [1, 2], formats: [1, 2], version: '', readOnly: false, private: false };

/** `answer(request)` gives a status, a body and headers. */
async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(request);
    const [status, body, headers] = await answer(request);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

test.each([
  [[200, '<h1>Welcome</h1>'], 'is not a Petri server'],
  [[404, { code: 404, detail: 'No such page' }], 'is not a Petri server'],
  [[502, 'Bad gateway'], 'is down, or is not Petri'],
  [[302, '', { location: '/login?session=abc' }], 'redirects to /login.'],
])('a URL that answers %j exits 6, and is sent no token', async (answer, said) => {
  const { url, requests } = await serve(() => answer);
  expect(await doctor(url)).toMatchObject({ code: 6, output: expect.stringContaining(said) });
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test('a server that is down exits 6', async () => {
  const { url, server } = await serve(() => [200, '']);
  await once(server.close(), 'close');
  const { code, output } = await doctor(url, {}, []);
  expect([code, output]).toEqual([6, expect.stringMatching(/^fail +server +Nothing answers at .*\n +Check the URL/)]);
});

test('a slow start is noticed', async () => {
  const { url, requests } = await serve(async (request) => {
    if (requests.length === 1) await sleep(1600);
    return [200, request.url === '/v1/host' ? HOST : { trees: [] }];
  });
  expect(await doctor(url, {})).toMatchObject({ code: 0, notOk: { 'start-up': 'warn' } });
});

test('a deployment with no choice of readers fails, and is told what to set', async () => {
  const host = await sharedHost();
  const { url } = await serve(async (request) => {
    const answer = await sendAs(host, { host: 'petri.example' }, 'GET', request.url);
    return [answer.status, await answer.text()];
  });
  const { code, checks } = await doctor(url, {});
  expect([code, checks.readers]).toMatchObject([
    5,
    { status: 'fail', detail: expect.stringContaining('PETRI_PUBLIC=1') },
  ]);
});

test('a token that no header can hold is refused, and not quoted', async () => {
  const { url } = await serve(() => [200, HOST]);
  const { code, output } = await doctor(url, { PETRI_ADMIN_TOKEN: `${ADMIN_TOKEN}\nmore` });
  expect([code, output.includes(ADMIN_TOKEN)]).toEqual([1, false]);
});

test('plain HTTP is a warning, except on loopback', () => {
  const urls = ['https://petri.example.com', 'http://[::1]:8787', 'http://127.0.0.1.example.com'];
  expect(urls.map((url) => checkTransport(url).status)).toEqual(['ok', 'ok', 'warn']);
});

test('a version whose check is stuck is a failure', async () => {
  const client = {
    trees: async () => [{ tree: 'main', createdAt: '' }],
    tree: async () => ({ keys: { host: key } }),
    versions: async () => [{ actor: 'verifier' }, { actor: 'operator' }],
  };
  expect(await checkTrees(client, { key })).toMatchObject([{ status: 'fail', detail: expect.stringMatching(/1 ver/) }]);
});
