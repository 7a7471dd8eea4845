import type { JSX } from 'hono/jsx/jsx-runtime';
import { sha256Hex } from '../../../schema/bytes.ts';
import type { TreeView } from '../../../schema/views.ts';
import type { AppContext } from '../request/context.ts';
import { cacheControl } from '../request/route.ts';
import { BUILD } from './assets.ts';
import type { Site } from './site.ts';

const POLICY = [
  "default-src 'none'",
  ...['style', 'script', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  "form-action 'self'",
  ...['base-uri', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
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

/** All that a tree's pages change with: its last entry, its latest checkpoint and its successor. */
export const stateOf = ({ chain, anchor, successor }: TreeView): unknown[] => [chain, anchor?.seq, successor?.tree];

const etagOf = (site: Site, state: unknown): string =>
  `"${sha256Hex(JSON.stringify([BUILD, site.readOnly, state])).slice(0, 32)}"`;

/** A page that changes only with `state`. A browser that already holds it gets 304 before `render` reads anything. */
export async function livePage(
  c: AppContext,
  state: unknown,
  render: (site: Site) => Promise<JSX.Element>,
): Promise<Response> {
  const site = siteOf(c);
  site.etag = etagOf(site, state);
  const headers = { etag: site.etag, 'cache-control': cacheControl(c.env.platform, false) };
  if (c.req.header('if-none-match')?.includes(site.etag)) return new Response(null, { status: 304, headers });
  return html(await render(site), 200, headers);
}
