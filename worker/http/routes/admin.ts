import { z } from 'zod';
import { SolveJob, TestJob, TypecheckJob } from '../../../sandbox/jobs.ts';
import { Count } from '../../../schema/fields.ts';
import { treeNames } from '../../db/entries.ts';
import { resetAttempts } from '../../db/work.ts';
import { ask } from '../../ledger/remote.ts';
import { type Route, route } from '../request/route.ts';

// A job is as large as the replies that it holds, and whatever a host can run, its verifiers must be able to.
const sandboxRoute = { method: 'post', admin: true, anySize: true, response: z.unknown() } as const;

export const adminRoutes: Route[] = [
  route(
    {
      name: 'ping',
      method: 'get',
      path: '/v1/admin/ping',
      summary: 'Tells whether the token is right',
      admin: true,
      response: z.object({ ok: z.boolean() }),
    },
    async () => ({ ok: true }),
  ),
  route(
    {
      ...sandboxRoute,
      name: 'sandboxCheck',
      path: '/v1/admin/sandbox/check',
      summary: "Runs the guards and the typecheck, for this server's own CLI",
      body: TypecheckJob,
    },
    ({ platform, body }) => platform.sandbox.typecheck(body),
  ),
  route(
    {
      ...sandboxRoute,
      name: 'sandboxSolve',
      path: '/v1/admin/sandbox/solve',
      summary: "Runs a harness, for this server's own CLI",
      body: SolveJob,
    },
    ({ platform, body }) => platform.sandbox.solve(body),
  ),
  route(
    {
      ...sandboxRoute,
      name: 'sandboxTest',
      path: '/v1/admin/sandbox/test',
      summary: "Runs tests, for this server's own CLI",
      body: z.array(TestJob),
    },
    ({ platform, body }) => platform.sandbox.test(body),
  ),
  route(
    {
      name: 'retryChecks',
      method: 'post',
      path: '/v1/admin/retry',
      summary: 'Wakes every ledger, and tries again the checks that the host gave up on',
      admin: true,
      query: z.object({
        wake: z.stringbool().default(true).describe('With false, only the count of attempts is reset'),
      }),
      response: z.object({ trees: Count }),
    },
    async ({ platform, query }) => {
      await resetAttempts(platform.db);
      const names = query.wake ? await treeNames(platform.db) : [];
      for (const name of names) await ask(platform, name, 'retry');
      return { trees: names.length };
    },
  ),
];
