import built from '../../../dist/pages.json' with { type: 'json' };
import type { AppContext } from '../request/context.ts';
import { cacheControl } from '../request/route.ts';

/** Changes with any source file that a page is made from. */
export const BUILD: string = built.id;

export const ASSETS = {
  '/assets/style.css': { type: 'text/css', body: built.style },
  '/assets/script.js': { type: 'text/javascript', body: built.script },
  '/assets/icon.svg': { type: 'image/svg+xml', body: built.icon },
  // A browser asks for this beside an answer that is no page, such as the digest.
  '/favicon.ico': { type: 'image/svg+xml', body: built.icon },
};

export const assetLink = (path: keyof typeof ASSETS): string => `${path}?v=${BUILD}`;

export function serveAsset(c: AppContext, { type, body }: { type: string; body: string }): Response {
  return c.body(body, 200, {
    'content-type': `${type}; charset=utf-8`,
    'cache-control': cacheControl(c.env.platform, c.req.query('v') === BUILD),
  });
}
