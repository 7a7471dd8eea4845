// Which machines and web pages a server answers, before any token is asked for. A browser lets every website send
// requests to a loopback port, so listening on loopback does not keep a local ledger private.

import type { Next } from 'hono';
import { z } from 'zod';
import { isLoopback, Listed, parseSettings, setting } from '../../../schema/environment.ts';
import { PetriError } from '../../../schema/errors.ts';
import { CHOOSE_READERS } from '../../platform/config.ts';
import { isAdmin } from './access.ts';
import type { AppContext } from './context.ts';

const Origin = z
  .url({ normalize: true })
  .refine((text) => text === `${URL.parse(text)?.origin}/`)
  .transform((text) => new URL(text).origin);

const Origins = Listed.pipe(
  z.array(
    z.union([z.literal('*'), Origin], 'must be origins such as https://app.example.com, separated by commas, or *'),
  ),
);

const Settings = z.object({ PETRI_MCP_ORIGINS: setting(Origins) });

export const listedOrigins = (env: object): string[] | undefined => parseSettings(Settings, env).PETRI_MCP_ORIGINS;

/**
 * Whether this request's page may call /mcp. A program that is not a browser sends no Origin, and is not affected.
 * After DNS rebinding a page has this server's own host name, so comparing the two would prove nothing. But it has no
 * certificate for that name, so it can only reach a server that speaks plain HTTP.
 */
export function mayCallMcp(request: Request, env: object): boolean {
  const origin = request.headers.get('origin');
  if (origin === null) return true;
  const listed = listedOrigins(env);
  if (listed) return listed.includes('*') || listed.includes(origin);
  return isLoopback(origin) || (origin.startsWith('https:') && request.url.startsWith('https:'));
}

/** A proxy may put its upstream's address in `Host`. It then tells of its caller in one of these. */
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];

/**
 * Whether a request was addressed to this machine. A page that reaches it by DNS rebinding names its own site instead.
 * The URL alone will not do, since Miniflare lets any caller choose it with a header.
 */
export function isLocal({ url, headers }: Request): boolean {
  const host = headers.get('host') ?? 'localhost';
  return isLoopback(url) && isLoopback(`http://${host}`) && !PROXY_HEADERS.some((name) => headers.has(name));
}

/** The origin whose pages may read the answer: `*` for any, and nothing for none. It refuses a stranger. */
function admittedOrigin(c: AppContext): string | undefined {
  const { readers, env } = c.env.platform.config;
  const request = c.req.raw;
  // A hosted ledger answers any page: a write is authorised by its signature, and a private read by its token.
  if (readers === 'anyone') return '*';
  if (!isLocal(request)) {
    if (readers === 'token') return '*';
    if (isAdmin(c)) return undefined;
    throw new PetriError(
      'forbidden',
      `This server answers only its own machine, at localhost, until its operator chooses who may read it. ${CHOOSE_READERS}`,
    );
  }
  const origin = c.req.header('origin');
  if (origin === undefined || isLoopback(origin)) return origin;
  const isMcp = c.req.path === '/mcp';
  if (isMcp && listedOrigins(env) && mayCallMcp(request, env)) return origin;
  const remedy = isMcp ? 'List the page in PETRI_MCP_ORIGINS.' : 'PETRI_PUBLIC=1 would open it to every website.';
  throw new PetriError('forbidden', `This server is local, and answers no page of another site. ${remedy}`);
}

/** Stands before every route, page and preflight, and tells a browser who may read the answer. */
export async function admitOrigin(c: AppContext, next: Next): Promise<void> {
  const origin = admittedOrigin(c);
  await next();
  const { headers } = c.res;
  if (origin) {
    headers.set('access-control-allow-origin', origin);
    headers.set('access-control-expose-headers', '*');
  }
  if (origin === '*') return;
  headers.append('vary', 'origin');
  // A script or an image is asked for with no Origin, so the browser has to withhold those from other sites.
  headers.set('cross-origin-resource-policy', 'same-origin');
}
