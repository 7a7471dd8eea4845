import { sha256Hex } from '../../../schema/bytes.ts';
import { PetriError } from '../../../schema/errors.ts';
import type { AppContext } from './context.ts';

/** A bearer token, or the password that a browser sends. */
function presentedToken(c: AppContext, allowBasic: boolean): string | undefined {
  const [, scheme = '', value = ''] = /^(\w+) +(.+)$/.exec(c.req.header('authorization') ?? '') ?? [];
  if (scheme.toLowerCase() === 'bearer') return value;
  if (scheme.toLowerCase() !== 'basic' || !allowBasic) return undefined;
  try {
    const pair = new TextDecoder().decode(Uint8Array.from(atob(value), (char) => char.charCodeAt(0)));
    return pair.slice(pair.indexOf(':') + 1);
  } catch {
    return undefined;
  }
}

/** Hashes are compared, so the time that it takes says nothing about the token. */
const same = (given: string | undefined, token: string | undefined): boolean =>
  given !== undefined && token !== undefined && sha256Hex(given) === sha256Hex(token);

/** Only a bearer token will do: a browser would send a saved password along with another site's request. */
export const isAdmin = (c: AppContext): boolean => same(presentedToken(c, false), c.env.platform.config.adminToken);

export function requireAdmin(c: AppContext): void {
  if (!c.env.platform.config.adminToken)
    throw new PetriError('not-found', 'This route is off. The operator turns it on by setting PETRI_ADMIN_TOKEN.');
  if (!isAdmin(c)) {
    throw new PetriError('unauthorized', "This route needs the server's PETRI_ADMIN_TOKEN as a bearer token.");
  }
}

/** A browser adds a saved password to a post that another site's page makes, so there it proves nothing. */
function isFromOtherSite({ req }: AppContext): boolean {
  const origin = req.header('origin');
  return origin !== undefined && URL.parse(origin)?.host !== new URL(req.url).host;
}

export function requireReader(c: AppContext): void {
  const { readToken } = c.env.platform.config;
  if (!readToken || same(presentedToken(c, !isFromOtherSite(c)), readToken) || isAdmin(c)) return;
  throw new PetriError(
    'unauthorized',
    'This server is private. Send its PETRI_READ_TOKEN as a bearer token, or as the password in a browser.',
  );
}
