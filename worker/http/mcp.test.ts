import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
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
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${host.url}/mcp`), { requestInit: { headers } }));
  return client;
}

const call = (name, input = {}, client = mcp) => client.callTool({ name, arguments: input });
const data = async (name, input) => (await call(name, input)).structuredContent;
const text = async (name, input, client) => (await call(name, input, client)).content[0].text;

function post(body) {
  const accept = 'application/json, text/event-stream';
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', accept };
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

test('bad input is a tool error that says what to do', async () => {
  expect(await text('show', { id: 'n999' })).toMatch(/^not-found: /);
  expect(await text('show', { id: '../../admin/ping' })).toMatch(/^(not-found|bad-input): /);
  expect(await text('trace', { id: 'root', task: 'add-0' })).toContain('The tasks that it fails: add-1, add-2');
  expect(await call('show', { id: 'root', colour: 'red' })).toMatchObject({ isError: true });
  expect(await call('check', IDEA)).toMatchObject({ isError: true });
  await plant(host, { tree: 'another' });
  expect(await text('digest')).toMatch(/^ambiguous: .*another.*Name one as `tree`/);
});

test('a private server needs its token', async () => {
  await expect(connect({})).rejects.toThrow('This server is private');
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
  ['too-deep', `${'['.repeat(40)}${']'.repeat(40)}`],
  ['bad-input', '{"jsonrpc":'],
  ['bad-input', '[{"jsonrpc":"2.0","id":1,"method":"ping"}]'],
])('a body that the routes would refuse, or a batch, is %s', async (code, body) => {
  expect((await (await post(body)).json()).code).toBe(code);
});

test('a body over the limit is refused', async () => {
  expect((await post(`"${'x'.repeat(LIMITS.bodyBytes)}"`)).status).toBe(413);
});

test('JSON that is not a message gets a JSON-RPC error, and GET opens no stream', async () => {
  for (const body of ['null', '{}', '7']) expect((await (await post(body)).json()).error.code).toBe(-32700);
  const response = await fetch(`${host.url}/mcp`, { headers: { authorization: `Bearer ${TOKEN}` } });
  expect([response.status, response.headers.get('allow')]).toEqual([405, 'POST']);
});
