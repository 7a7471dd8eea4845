import type { JSX } from 'hono/jsx/jsx-runtime';
import type { TreeView } from '../../../schema/views.ts';
import type { AppContext } from '../request/context.ts';
import { cacheControl } from '../request/route.ts';
import { BUILD } from './assets.ts';
import type { Site } from './site.ts';

const POLICY = [
  "default-src 'none'",
  ...['style', 'script', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
].join('; ');

export function siteOf(c: AppContext): Site {
  const { readOnly, readToken } = c.env.platform.config;
  return { origin: new URL(c.req.url).origin, readOnly, private: readToken !== undefined };
}

export async function html(page: JSX.Element, status = 200, headers: Record<string, string> = {}): Promise<Response> {
  return new Response(`<!doctype html>${await page}`, {
    status,
    headers: {
      ...headers,
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': POLICY,
      'referrer-policy': 'same-origin',
    },
  });
}

/**
 * A page that changes only with its tree's head, its latest checkpoint, its successor and `also`. A browser that already holds it
 * gets 304 before `render` reads anything.
 */
export async function livePage(
  c: AppContext,
  { chain, anchor, successor }: TreeView,
  render: (site: Site) => Promise<JSX.Element>,
  also = '',
): Promise<Response> {
  const site = siteOf(c);
  const etag = `"${[BUILD, chain.slice(0, 32), anchor?.seq ?? 0, Number(site.readOnly), Number(!!successor), also].join('-')}"`;
  const headers = { etag, 'cache-control': cacheControl(c.env.platform, false) };
  if (c.req.header('if-none-match')?.includes(etag)) return new Response(null, { status: 304, headers });
  return html(await render({ ...site, etag }), 200, headers);
}
