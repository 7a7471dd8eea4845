import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { beforeAll, expect, test } from 'vitest';
import { createTree } from '../../../client/owner.ts';
import { sha256Hex } from '../../../schema/bytes.ts';
import { ROUTES } from '../../../worker/http/routes/index.ts';
import { ADMIN_TOKEN, addTasks, BODIES, CONTRACT, indexFile, plant } from '../../kits/host.ts';
import { accept, expectProblem, get, getJson, logOf, pathTo, tapeRequest } from '../calls.ts';
import { sendAs } from '../socket.ts';
import { FOREIGN_HOSTS, FOREIGN_PAGES } from '../strangers.ts';

export function reads(host) {
  let planted;
  let win;
  let base;

  beforeAll(async () => {
    planted = await plant(host, { tree: 'b-read' });
    base = `/v1/trees/${planted.tree}`;
    win = await planted.verify((await planted.propose(BODIES.win)).id);
    await planted.propose(BODIES.typeError);
    for (const tree of ['c-read', 'a-read']) await createTree(host.client, planted.owner, { tree, tasks: addTasks(1) });
  });

  test.each(ROUTES.filter(({ method }) => method === 'get'))('GET $path answers as it is described', async (route) => {
    const path = pathTo(route.path, win);
    const response = await get(host, path, route.admin ? { authorization: `Bearer ${ADMIN_TOKEN}` } : {});
    const text = await response.text();
    expect(response.status, text).toBe(200);
    expect(response.headers.get('access-control-allow-origin')).toBe('*');
    expect(response.headers.get('x-content-type-options')).toBe('nosniff');
    if (typeof route.response === 'string') expect(response.headers.get('content-type')).toContain(route.response);
    else expect(JSON.parse(text)).toMatchObject(route.response.parse(JSON.parse(text)));
  });

  test.each([
    ['/', 'text/html', 'b-read'],
    ['/t/b-read', 'text/html', 'n001'],
    ['/t/b-read/v/n001', 'text/html', 'This change passes more tasks.'],
    ['/llms.txt', 'text/plain', '/proposals/prepare'],
    ['/openapi.json', 'application/json', '/v1/trees/{tree}/digest'],
    ['/healthz', 'application/json', '"ok":true'],
  ])('%s is served', async (path, type, text) => {
    const response = await get(host, path);
    expect(await response.text()).toContain(text);
    expect([response.status, response.headers.get('content-type')]).toEqual([200, expect.stringContaining(type)]);
  });

  test('/mcp serves the official client', async () => {
    const mcp = new Client({ name: 'test', version: '1' });
    await mcp.connect(new StreamableHTTPClientTransport(new URL(`${host.url}/mcp`)));
    const { structuredContent } = await mcp.callTool({ name: 'show', arguments: { tree: planted.tree, id: 'head' } });
    expect(structuredContent).toMatchObject({ id: win.id });
    await mcp.close();
  });

  test("a page's styles and scripts are served", async () => {
    const page = await (await get(host, '/t/b-read')).text();
    const assets = [...page.matchAll(/<(?:link|script)[^>]*(?:href|src)="(\/[^"]+)"/g)].map(([, path]) => path);
    expect(assets.length).toBeGreaterThan(0);
    for (const path of assets) expect((await host.client.connection.text(path)).length, path).toBeGreaterThan(100);
  });

  test('a version is found by its id, a prefix, its number or `head`', async () => {
    for (const ref of [win.id, win.id.slice(0, 10), 'n001', 'head'])
      expect(await getJson(host, `${base}/versions/${ref}`)).toMatchObject({ id: win.id, code: 'WIN', gained: 5 });
    expect((await getJson(host, `${base}/versions/root/files`)).files).toEqual([CONTRACT, indexFile(BODIES.root)]);
    expect(await host.client.diff(planted.tree, win.id)).toContain('+  await ask();');
  });

  test('an object is served as the bytes that its id hashes, and is cached for good', async () => {
    const path = `/v1/objects/${planted.root.failures[0].trace}`;
    const response = await get(host, path);
    expect(sha256Hex(await response.text())).toBe(planted.root.failures[0].trace);
    expect(response.headers.get('cache-control')).toBe('public, max-age=31536000, immutable');
    expect((await get(host, path, { 'if-none-match': response.headers.get('etag') })).status).toBe(304);
  });

  test('trees and versions come in pages that join up', async () => {
    const first = await getJson(host, '/v1/trees?limit=2');
    const second = await getJson(host, `/v1/trees?limit=2&after=${first.next}`);
    expect([...first.trees, ...second.trees].map(({ tree }) => tree)).toEqual(['a-read', 'b-read', 'c-read']);
    expect(second.next).toBeUndefined();

    const pages = [await getJson(host, `${base}/versions?limit=1`)];
    while (pages.at(-1).next) pages.push(await getJson(host, `${base}/versions?limit=1&after=${pages.at(-1).next}`));
    expect(pages.map(({ versions }) => versions.map(({ number }) => number))).toEqual([['n000'], ['n001'], ['n002']]);
    expect((await getJson(host, `${base}/versions?status=blocked`)).versions).toMatchObject([{ number: 'n002' }]);
  });

  test('following the Link header gives the whole log', async () => {
    const texts = [];
    for (let path = `${base}/log?limit=4`; path; ) {
      const response = await get(host, path);
      texts.push(await response.text());
      path = /<(.+)>; rel="next"/.exec(response.headers.get('link'))?.[1];
    }
    expect(texts.length).toBeGreaterThan(2);
    expect(texts.join('')).toBe(`${(await logOf(host, planted.tree)).join('\n')}\n`);
  });

  test.each(['digest', 'digest.json'])("the %s's ETag holds until the next entry, and ?at= for good", async (name) => {
    const before = await get(host, `${base}/${name}`);
    const [etag, seq, text] = [before.headers.get('etag'), before.headers.get('petri-seq'), await before.text()];
    expect(before.headers.get('cache-control')).toBe('public, no-cache');
    const same = await get(host, `${base}/${name}`, { 'if-none-match': etag });
    expect([same.status, await same.text()]).toEqual([304, '']);

    await accept(host, tapeRequest(planted, planted.owner));
    const after = await get(host, `${base}/${name}`, { 'if-none-match': etag });
    expect(after.status).toBe(200);
    expect(await after.text()).not.toBe(text);
    const past = await get(host, `${base}/${name}?at=${seq}`);
    expect(await past.text()).toBe(text);
    expect(past.headers.get('cache-control')).toBe('public, max-age=31536000, immutable');
  });

  test('any origin may send a write, and read a refusal', async () => {
    const headers = { origin: 'https://example.org', 'access-control-request-method': 'POST' };
    const preflight = await fetch(`${host.url}${base}/proposals`, { method: 'OPTIONS', headers });
    expect(preflight.status).toBe(204);
    expect(Object.fromEntries(preflight.headers)).toMatchObject({
      'access-control-allow-origin': '*',
      'access-control-allow-methods': expect.stringContaining('POST'),
      'access-control-allow-headers': expect.stringContaining('content-type'),
    });
    const refusal = await expectProblem(get(host, '/v1/trees/none'), 404, 'not-found');
    expect(refusal.headers.get('access-control-allow-origin')).toBe('*');
    expect(refusal.headers.has('access-control-allow-credentials')).toBe(false);
  });

  test('any origin may read, under any name and through a proxy', async () => {
    for (const stranger of [...FOREIGN_PAGES, ...FOREIGN_HOSTS]) {
      const { status, headers } = await sendAs(host, stranger);
      expect([status, headers.get('access-control-allow-origin')]).toEqual([200, '*']);
    }
  });

  test('HEAD gives the headers alone', async () => {
    const response = await fetch(`${host.url}${base}/digest`, { method: 'HEAD' });
    expect([response.status, response.headers.has('etag'), await response.text()]).toEqual([200, true, '']);
  });

  test.each([
    ['/v1/nothing', 404, 'not-found', 'llms.txt'],
    ['/v1/trees/none/log', 404, 'not-found', 'no tree named'],
    ['/v1/trees/b-raed', 404, 'not-found', 'Did you mean b-read?'],
    ['/v1/trees/b-read/versions/n999', 404, 'not-found', 'n999'],
    ['/v1/trees/b-read/digest?at=9999', 404, 'not-found', 'not 9999'],
    [`/v1/objects/${'0'.repeat(64)}`, 404, 'not-found', 'no object'],
    ['/v1/objects/abc', 400, 'bad-input', '64 lowercase hex'],
    ['/v1/trees/b-read/log?limit=1001', 400, 'bad-input', 'limit.*1000'],
    ['/v1/trees/b-read/versions?status=good', 400, 'bad-input', 'accepted'],
  ])('%s is a problem that no cache keeps', async (path, ...problem) => {
    expect((await expectProblem(get(host, path), ...problem)).headers.get('cache-control')).toBe('no-store');
  });
}
