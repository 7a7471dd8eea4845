import { z } from 'zod';
import { SolveJob, TestJob, TypecheckJob } from '../../../sandbox/jobs.ts';
import { Count } from '../../../schema/fields.ts';
import { resetAttempts } from '../../db/work.ts';
import { probeQueue } from '../../jobs/heartbeat.ts';
import { retryAll, retryPage } from '../../jobs/retry.ts';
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
        after: z
          .string()
          .max(64)
          .optional()
          .describe(
            'Wakes only the page of trees after this name. Pass `next` for the next page. Without it, every tree is woken: the first page now, and the rest from the queue.',
          ),
      }),
      response: z.object({ trees: Count, next: z.string().optional() }),
    },
    async ({ platform, query }) => {
      await resetAttempts(platform.db);
      if (!query.wake) return { trees: 0 };
      return query.after === undefined ? retryAll(platform) : retryPage(platform, query.after);
    },
  ),
  route(
    {
      name: 'probeQueue',
      method: 'post',
      path: '/v1/admin/queue/probe',
      summary: 'Sends a message through the queue, and waits up to 20 seconds for a consumer to take it',
      admin: true,
      response: z.object({ delivered: z.boolean() }),
    },
    async ({ platform }) => ({
      delivered: (await Promise.all([probeQueue(platform, 'checks'), probeQueue(platform, 'jobs')])).every(Boolean),
    }),
  ),
];
