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
