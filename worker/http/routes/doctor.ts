import { z } from 'zod';
import { CallResult, makeCalls, SandboxCalls } from '../../../client/doctor.ts';
import { Diagnosis } from '../../../schema/doctor.ts';
import { diagnose } from '../doctor/diagnose.ts';
import { isLocal } from '../request/origins.ts';
import { type Route, route } from '../request/route.ts';

export const doctorRoutes: Route[] = [
  route(
    {
      name: 'diagnose',
      method: 'post',
      path: '/v1/admin/doctor',
      summary:
        'Checks the settings, the database, the bucket, the ledgers, the queues and the cron. It serves no secret.',
      admin: true,
      response: Diagnosis,
    },
    ({ c, platform }) => diagnose(platform, isLocal(c.req.raw)),
  ),
  route(
    {
      name: 'makeSandboxCalls',
      method: 'post',
      path: '/v1/admin/doctor/sandbox',
      summary: 'Makes sandbox calls in one request, and gives the cause of any that fails',
      admin: true,
      body: SandboxCalls,
      response: z.array(CallResult),
    },
    ({ platform, body }) => makeCalls(platform.sandbox, body),
  ),
];
