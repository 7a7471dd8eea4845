// One state folder, opened again under each of the settings that an operator can choose.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTree } from '../../../client/owner.ts';
import { ROUTES } from '../../../worker/http/routes/index.ts';
import { ADMIN_TOKEN, addTasks, keyNamed, plant } from '../../kits/host.ts';
import * as calls from '../calls.ts';
import { useHost } from '../runtimes.ts';
import { sendAs } from '../socket.ts';
import { expectStrangersRefused, FOREIGN_PAGES } from '../strangers.ts';

const { accept, childRequest, expectProblem, expectRefused, get, tapeRequest } = calls;

const READ_TOKEN = 'read-token-for-tests';
const ADMIN_ROUTES = ROUTES.filter(({ admin, path }) => admin || path.startsWith('/v1/admin/'));
const OTHER_PATHS = [...calls.PAGES, '/nothing'];

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const password = (token) => ({ authorization: `Basic ${btoa(`anybody:${token}`)}` });

export function deployment(start) {
  const folder = mkdtempSync(join(tmpdir(), 'petri-test-'));
  const reopen = (settings) => start(settings, { folder });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  let planted;

  function call(host, { method, path }, headers) {
    const filled = calls.pathTo(path, planted.root);
    return method === 'get' ? get(host, filled, headers) : calls.post(host, filled, {}, headers);
  }

  describe('a private deployment', () => {
    const host = useHost(reopen, { PETRI_READ_TOKEN: READ_TOKEN, PETRI_MAX_WAITING: '0' });
    beforeAll(async () => {
      planted = await plant(host);
    });

    test('answers nothing but /healthz without its token', async () => {
      const routes = [
        ...ROUTES,
        ...OTHER_PATHS.map((path) => ({ method: 'get', path })),
        { method: 'post', path: '/mcp' },
      ];
      for (const route of routes) {
        for (const headers of [{}, bearer(`${READ_TOKEN}x`), password(''), { authorization: 'Basic !' }]) {
          const response = await expectProblem(call(host, route, headers), 401, 'unauthorized', 'PETRI_READ_TOKEN');
          expect(response.headers.get('www-authenticate')).toMatch(/^Basic/);
        }
      }
      expect((await get(host, '/healthz')).status).toBe(200);
      await expectRefused(host, await tapeRequest(planted, planted.owner), 401, 'unauthorized');
    });

    test('takes the token as a bearer token or a password, and puts nothing in a shared cache', async () => {
      const reads = ROUTES.filter(({ method, admin }) => method === 'get' && !admin).map(({ path }) => path);
      for (const path of [...reads, ...calls.PAGES, '/v1/trees/:tree/digest?at=1']) {
        for (const headers of [bearer(READ_TOKEN), password(READ_TOKEN)]) {
          const response = await call(host, { method: 'get', path }, headers);
          expect([path, response.status, response.headers.get('cache-control')]).toEqual([
            path,
            200,
            expect.stringMatching(/^(private|no-store)/),
          ]);
          await response.arrayBuffer();
        }
      }
    });

    test("opens no admin route to a reader's token, or to a browser's saved password", async () => {
      for (const route of ADMIN_ROUTES) {
        for (const headers of [bearer(READ_TOKEN), password(ADMIN_TOKEN)])
          await expectProblem(call(host, route, headers), 401, 'unauthorized');
      }
    });

    test("takes its token from any site's page, but not a password that the browser adds for it", async () => {
      const page = { host: 'petri.example', origin: 'https://page.example' };
      const read = await sendAs(host, { ...page, ...bearer(READ_TOKEN) });
      expect([read.status, read.headers.get('access-control-allow-origin')]).toEqual([200, '*']);
      await expectProblem(sendAs(host, { ...page, ...password(READ_TOKEN) }, 'POST'), 401, 'unauthorized');
      const own = { host: 'petri.example', origin: 'https://petri.example', ...password(READ_TOKEN) };
      expect((await sendAs(host, own)).status).toBe(200);
    });

    test("answers no other site's page at localhost", () => expectStrangersRefused(host, undefined, FOREIGN_PAGES));

    test('takes no more waiting versions than it is set to, except from the owner', async () => {
      const request = await childRequest(planted, await keyNamed('author'));
      await expectRefused(host, request, 429, 'quota-exceeded', '0 versions waiting', bearer(READ_TOKEN));
      const { id } = await accept(host, childRequest(planted, planted.owner), bearer(READ_TOKEN));
      await host.client.checked(planted.tree, id);
    });

    test('logs no token', () => {
      expect(host.logs.join('\n')).toContain('version-checked');
      expect(host.logs.join('\n')).not.toMatch(/token-for-tests/);
    });
  });

  describe('a deployment whose operator has not chosen who may read it', () => {
    const host = useHost(reopen, { PETRI_PUBLIC: '', PETRI_MCP_ORIGINS: 'https://tool.example' });

    test('refuses every route, page and preflight to other sites and other names', async () => {
      const others = [...OTHER_PATHS, '/healthz'].map((path) => ({ method: 'get', path }));
      const all = [...ROUTES, ...others, { method: 'post', path: '/mcp' }, { method: 'options', path: '/mcp' }];
      const asked = all.map(({ method, path }) => [method.toUpperCase(), calls.pathTo(path, planted.root)]);
      await expectStrangersRefused(host, asked);
    });

    test('says what to set, to a program and to a browser, and names no tree', async () => {
      const choice = /PETRI_PUBLIC=1.*PETRI_READ_TOKEN/;
      await expectProblem(sendAs(host, { host: 'petri.example' }), 403, 'forbidden', choice);
      const page = await (await sendAs(host, { host: 'petri.example', accept: 'text/html' }, 'GET', '/t/tree')).text();
      expect(page).toMatch(choice);
      expect(page).not.toContain(planted.tree);
    });

    test('still answers its admin, who can then check it or export its trees', async () => {
      expect((await sendAs(host, { host: 'petri.example', ...bearer(ADMIN_TOKEN) })).status).toBe(200);
    });

    test.each([undefined, 'http://localhost:6274', 'http://[::1]:3000'])(
      'answers its own machine, and lets no page read the answer but one of %s',
      async (origin) => {
        const { status, headers } = await get(host, `/v1/objects/${planted.root.id}`, origin && { origin });
        expect([status, headers.get('access-control-allow-origin')]).toEqual([200, origin ?? null]);
        expect(Object.fromEntries(headers)).toMatchObject({
          'cache-control': expect.stringMatching(/^private/),
          'cross-origin-resource-policy': 'same-origin',
          vary: expect.stringContaining('origin'),
        });
      },
    );

    test('lets a page that is listed for MCP call /mcp, and nothing else', async () => {
      const page = { origin: 'https://tool.example' };
      const { status, headers } = await sendAs(host, page, 'OPTIONS', '/mcp');
      expect([status, headers.get('access-control-allow-origin')]).toEqual([204, page.origin]);
      await expectStrangersRefused(host, undefined, [page]);
    });
  });

  describe('a read-only deployment with no admin token', () => {
    const host = useHost(reopen, { PETRI_READ_ONLY: '1', PETRI_ADMIN_TOKEN: '' });

    test('serves what was written before it started', async () => {
      expect(await host.client.host()).toMatchObject({ key: planted.settings.keys.host, readOnly: true });
      expect(await host.client.version(planted.tree, 'root')).toMatchObject({ results: planted.root.results });
      await calls.expectSound(host, planted.tree);
    });

    test("refuses every write, the owner's too", async () => {
      const { tree, owner } = planted;
      const readOnly = { code: 'read-only', message: expect.stringContaining('PETRI_READ_ONLY') };
      await expectRefused(host, await tapeRequest(planted, owner), 403, 'read-only');
      await expect(host.client.propose(tree, owner, { ...calls.newIdea(), parent: 'root' })).rejects.toMatchObject(
        readOnly,
      );
      await expect(createTree(host.client, owner, { tree: 'new', tasks: addTasks(1) })).rejects.toMatchObject(readOnly);
      expect(await host.client.trees()).toMatchObject([{ tree }]);
    });

    test('has its admin routes off, whatever token is sent', async () => {
      for (const route of ADMIN_ROUTES) {
        for (const headers of [{}, bearer(''), bearer('undefined'), bearer(ADMIN_TOKEN)])
          await expectProblem(call(host, route, headers), 404, 'not-found', 'is off');
      }
    });
  });
}
