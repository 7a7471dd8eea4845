// The limits on any request from one address. Each isolate counts for itself, so no read waits for a shared counter.
import type { Next } from 'hono';
import { perPlatform } from '../../platform/platform.ts';
import { Throttle } from '../../platform/throttle.ts';
import { isAdmin } from './access.ts';
import { type AppContext, callerOf } from './context.ts';

/** Refusals of a request that was malformed, forged or too large. */
const BAD_STATUSES = [400, 401, 403, 413, 422];

const throttlesOf = perPlatform(({ quotas }) => ({
  all: new Throttle(quotas.requestsPerAddress, 'requests a minute for an address'),
  bad: new Throttle(quotas.badRequestsPerAddress, 'refused posts a minute for an address'),
}));

/** An address that keeps posting what is refused has no more of its bodies read. It can still read the tree. */
export async function limitRate(c: AppContext, next: Next): Promise<void> {
  const { all, bad } = throttlesOf(c.env.platform);
  const caller = callerOf(c);
  const isPost = c.req.method === 'POST';
  const refusal = all.refusal(caller) ?? (isPost ? bad.refusal(caller) : undefined);
  if (refusal && !isAdmin(c)) throw refusal;
  all.count(caller);
  await next();
  if (isPost && BAD_STATUSES.includes(c.res.status)) bad.count(caller);
}

/** Each object is a read of the bucket that the operator pays for, so every ten count as one more request. */
export function countObjects(c: AppContext, objects: number): void {
  if (!isAdmin(c)) throttlesOf(c.env.platform).all.count(callerOf(c), Math.floor(objects / 10));
}
