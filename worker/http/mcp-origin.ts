// Which web pages may call /mcp. A program that is not a browser sends no Origin, and is not affected.
import { z } from 'zod';
import { parseSettings, setting } from '../../schema/environment.ts';

const Origin = z
  .url({ normalize: true })
  .refine((text) => text === `${URL.parse(text)?.origin}/`)
  .transform((text) => new URL(text).origin);

const Origins = z
  .string()
  .transform((list) => list.split(/[\s,]+/).filter(Boolean))
  .pipe(
    z.array(
      z.union([z.literal('*'), Origin], 'must be origins such as https://app.example.com, separated by commas, or *'),
    ),
  );

const Settings = z.object({ PETRI_MCP_ORIGINS: setting(Origins) });

export const listedOrigins = (env: object): string[] | undefined => parseSettings(Settings, env).PETRI_MCP_ORIGINS;

const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);

/**
 * After DNS rebinding a page has this server's own host name, so comparing the two would prove nothing. But it has no
 * certificate for that name, so it can only reach a server that speaks plain HTTP.
 */
export function allowsOrigin(request: Request, env: object): boolean {
  const origin = request.headers.get('origin');
  if (origin === null) return true;
  const listed = listedOrigins(env);
  if (listed) return listed.includes('*') || listed.includes(origin);
  const page = URL.parse(origin);
  if (!page) return false;
  return LOOPBACK.has(page.hostname) || (page.protocol === 'https:' && request.url.startsWith('https:'));
}
