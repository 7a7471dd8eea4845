import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LIMITS } from '../../schema/limits.ts';
import { BODIES, indexFile, keyNamed, plant, startHost } from '../../tests/kits/host.ts';

const TOKEN = 'read-token';
const WRITES = 6;
const IDEA = { parent: 'head', area: 'loop', motif: 'ask-twice', hypothesis: 'The second reply is more often right.' };

let host;
let tree;
let mcp;

async function connect(headers = { authorization: `Bearer ${TOKEN}` }) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${host.url}/mcp`), { requestInit: { headers } }));
  return client;
}

const call = (name, input = {}, client = mcp) => client.callTool({ name, arguments: input });
const data = async (name, input) => (await call(name, input)).structuredContent;
const text = async (name, input, client) => (await call(name, input, client)).content[0].text;

function post(body, more = {}) {
  const accept = 'application/json, text/event-stream';
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', accept, ...more };
  return fetch(`${host.url}/mcp`, { method: 'POST', headers, body });
}

beforeAll(async () => {
  host = await startHost({ PETRI_READ_TOKEN: TOKEN, PETRI_WRITES_PER_ADDRESS: String(WRITES) });
  ({ tree } = await plant(host));
  mcp = await connect();
});
afterAll(async () => {
  await mcp.close();
  await host.stop();
});

test('it offers prepare and a submit that needs a signature, and no check', async () => {
  const { tools } = await mcp.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe('trees digest show files diff merge trace prepare submit');
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name)).toEqual(['submit']);
  expect(tools.at(-1).inputSchema.required).toContain('sig');

  await host.client.connection.text('/openapi.json');
  expect((await mcp.listTools()).tools).toEqual(tools);
});

test('an agent reads, prepares, signs, submits and reads a trace', async () => {
  expect((await data('trees')).trees).toMatchObject([{ tree }]);
  expect(await text('digest')).toBe((await host.client.digest(tree)).text);
  expect((await data('files')).files).toEqual(await host.client.files(tree, 'head'));
  const [failure] = (await data('show', { id: 'root' })).failures;
  expect(await data('trace', { id: 'root', task: failure.task })).toEqual(await host.client.trace(failure.trace));
  expect((await data('trace', { id: 'root', task: 'add-0' })).passes).toMatchObject([{ runs: [0, 1, 2] }]);

  const author = await keyNamed('agent');
  const { id, body, sign } = await data('prepare', { ...IDEA, author: author.pub, files: [indexFile(BODIES.win)] });
  const forged = await call('submit', { ...body, sig: await (await keyNamed('other')).sign(sign) });
  expect(forged).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/^bad-signature: /) }] });
  expect((await host.client.tree(tree)).totals.versions).toBe(1);

  expect(await data('submit', { ...body, sig: await author.sign(sign) })).toMatchObject({ id, author: author.pub });
  const shown = await data('show', { id, wait: 45 });
  expect(shown).toMatchObject({ scoreBp: 10_000, gained: 5, code: 'INSUFFICIENT_VERIFICATIONS' });
  expect(shown.tasks.map(({ change }) => change)).toEqual(Array(5).fill('gained'));
  expect(await text('diff', { id })).toContain('+  await ask();');
});

test('a client of MCP 2025 gets the same tools and answers, as plain JSON', async () => {
  const older = new OlderClient({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  await older.connect(new OlderTransport(new URL(`${host.url}/mcp`), { requestInit }));
  const schemas = async (client) =>
    (await client.listTools()).tools.map(({ name, inputSchema }) => [name, inputSchema]);
  expect(await schemas(older)).toEqual(await schemas(mcp));
  expect(await text('digest', {}, older)).toBe(await text('digest'));
  await older.close();
  expect(await (await post('{"jsonrpc":"2.0","id":1,"method":"ping"}')).json()).toMatchObject({ id: 1, result: {} });
});

const TREES_HEADERS = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'trees' };

function request(method, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } });
}

const postTrees = (headers) => post(request('tools/call', { name: 'trees', arguments: {} }), headers);

test.each(['mcp-method', 'mcp-name'])('MCP 2026-07-28 needs a %s header that agrees with the body', async (name) => {
  expect((await (await postTrees(TREES_HEADERS)).json()).result.structuredContent.trees).toMatchObject([{ tree }]);
  const { [name]: _, ...without } = TREES_HEADERS;
  for (const headers of [without, { ...without, [name]: 'other' }]) {
    const response = await postTrees(headers);
    expect([response.status, (await response.json()).error.code]).toEqual([400, -32020]);
  }
});

test('a subscription is refused, and holds no connection open', async () => {
  const body = request('subscriptions/listen', { notifications: { toolsListChanged: true } });
  const response = await post(body, { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'subscriptions/listen' });
  expect((await response.json()).error.message).toMatch(/Subscription limit/);
});

test("a browser's preflight allows MCP's headers, and a loopback server answers loopback pages alone", async () => {
  const preflight = await fetch(`${host.url}/mcp`, { method: 'OPTIONS', headers: { origin: 'http://localhost:6274' } });
  expect(preflight.headers.get('access-control-allow-headers').split(', ')).toEqual(
    expect.arrayContaining(['authorization', 'content-type', ...Object.keys(TREES_HEADERS)]),
  );
  const local = await postTrees({ ...TREES_HEADERS, origin: 'http://localhost:6274' });
  expect([local.status, local.headers.get('access-control-allow-origin')]).toEqual([200, 'http://localhost:6274']);
  const foreign = await postTrees({ ...TREES_HEADERS, origin: 'https://page.example' });
  expect([foreign.status, (await foreign.json()).detail]).toEqual([403, expect.stringMatching(/PETRI_MCP_ORIGINS/)]);
});

test('bad input is a tool error that says what to do', async () => {
  expect(await text('show', { id: 'n999' })).toMatch(/^not-found: /);
  expect(await text('show', { id: '../../admin/ping' })).toMatch(/^(not-found|bad-input): /);
  expect(await text('trace', { id: 'root', task: 'sum' })).toContain('no public task "sum". It has add-0, add-1');
  expect(await call('show', { id: 'root', colour: 'red' })).toMatchObject({ isError: true });
  await expect(call('check', IDEA)).rejects.toThrow('Tool check not found');
  await plant(host, { tree: 'another' });
  expect(await text('digest')).toMatch(/^ambiguous: .*another.*Name one as `tree`/);
});

test('a private server needs its token', async () => {
  await expect(connect({})).rejects.toThrow('401');
});

test("a tool spends its caller's allowance, which the plain routes share", async () => {
  const from = (address) => ({ authorization: `Bearer ${TOKEN}`, 'cf-connecting-ip': address });
  const [first, second] = [await connect(from('192.0.2.1')), await connect(from('192.0.2.2'))];
  const body = { ...IDEA, author: (await keyNamed('agent')).pub, files: [indexFile(BODIES.tie)] };
  const plain = { method: 'POST', headers: from('192.0.2.1'), body: JSON.stringify(body) };
  await Promise.all(Array.from({ length: WRITES }, () => call('prepare', { ...body, tree }, first)));
  expect((await fetch(`${host.url}/v1/trees/${tree}/proposals/prepare`, plain)).status).toBe(429);
  expect(await text('prepare', { ...body, tree }, first)).toMatch(/^rate-limited: /);
  expect(await text('prepare', { ...body, tree }, second)).toContain('"sign"');
  await Promise.all([first.close(), second.close()]);
});

test.each([
  [-32600, `${'['.repeat(40)}${']'.repeat(40)}`],
  [-32700, '{"jsonrpc":'],
  [-32600, '[{"jsonrpc":"2.0","id":1,"method":"ping"}]'],
])('a body that the routes would refuse, or a batch, gets the JSON-RPC error %d', async (code, body) => {
  const response = await post(body);
  expect([response.status, await response.json()]).toMatchObject([400, { jsonrpc: '2.0', id: null, error: { code } }]);
});

test('a body over the limit is refused', async () => {
  expect((await post(`"${'x'.repeat(LIMITS.bodyBytes)}"`)).status).toBe(413);
});

test('JSON that is not a message gets a JSON-RPC error, and GET opens no stream', async () => {
  for (const body of ['null', '{}', '7']) expect((await (await post(body)).json()).error.code).toBe(-32600);
  const response = await fetch(`${host.url}/mcp`, { headers: { authorization: `Bearer ${TOKEN}` } });
  expect([response.status, response.headers.get('allow')]).toEqual([405, 'POST']);
});
