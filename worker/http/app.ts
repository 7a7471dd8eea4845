import { Hono } from 'hono';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { listTrees } from '../db/entries.ts';
import { ask } from '../ledger/remote.ts';
import { logError } from '../platform/log.ts';
import { refuse, wantsPage } from './pages/refusal.tsx';
import { pages } from './pages/routes.tsx';
import { requireReader } from './request/access.ts';
import { discardBody } from './request/body.ts';
import type { AppContext, AppEnv } from './request/context.ts';
import { admitOrigin } from './request/origins.ts';
import { asPetriError } from './request/problem.ts';
import { limitRate } from './request/rate-limit.ts';
import { ROUTES } from './routes/index.ts';

const PREFLIGHT = {
  'access-control-allow-methods': 'GET, POST',
  'access-control-allow-headers':
    'authorization, content-type, if-none-match, mcp-method, mcp-name, mcp-protocol-version',
  'access-control-max-age': '86400',
};

/** Makes a real read, of the database and of one ledger. It needs no token, so its answer names no tree and no cause. */
async function health(c: AppContext): Promise<Response> {
  const { platform } = c.env;
  try {
    const [first] = await listTrees(platform.db, '', 1);
    if (first) await ask(platform, first.tree, 'tree');
  } catch (error) {
    logError('health-failed', error);
    throw new PetriError('unavailable', 'The server cannot read its trees. Its operator runs `petri doctor`.');
  }
  return c.json({ ok: true });
}

export const app = new Hono<AppEnv>();

app.use(async (c, next) => {
  await next();
  if (c.res.status >= 400) await discardBody(c.req.raw);
  const { headers } = c.res;
  headers.set('x-content-type-options', 'nosniff');
  if (!headers.has('cache-control')) headers.set('cache-control', 'no-store');
});
app.use(admitOrigin);
app.options('*', (c) => c.body(null, 204, PREFLIGHT));
app.use(limitRate);
app.get('/healthz', health);
app.use((c, next) => {
  requireReader(c);
  return next();
});

for (const { method, path, handle } of ROUTES) app.on(method, path, handle);
app.route('/', pages);
// Loaded on first use, to keep the MCP SDK out of the worker's start-up.
app.all('/mcp', async (c): Promise<Response> => (await import('./mcp.ts')).serveMcp(c, app));

app.notFound((c) => {
  const message = wantsPage(c)
    ? `There is no page ${oneLine(c.req.path, 200)}.`
    : `There is no route ${oneLine(`${c.req.method} ${c.req.path}`, 200)}. /llms.txt and /openapi.json list them.`;
  return refuse(c, new PetriError('not-found', message));
});
app.onError((error, c) => refuse(c, asPetriError(error, c.req.raw)));
