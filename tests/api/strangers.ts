// What a website's page, or a proxy, would send to a server on loopback.
import { expect } from 'vitest';
import { sendAs } from './socket.ts';

export const FOREIGN_PAGES = ['https://page.example', 'null', 'http://localhost.page.example'].map((origin) => ({
  origin,
}));

export const FOREIGN_HOSTS = [
  { host: 'page.example' },
  { host: '127.0.0.1.page.example:8787', origin: 'http://127.0.0.1.page.example:8787' },
  // Miniflare takes a request's URL from this header, which a page may set after DNS rebinding.
  { host: 'page.example', 'mf-original-url': 'http://localhost/v1/trees' },
  { 'x-forwarded-for': '192.0.2.1' },
];

const SOME_CALLS = [
  ['GET', '/'],
  ['GET', '/v1/trees'],
  ['POST', '/v1/trees'],
  ['OPTIONS', '/v1/trees'],
];

export async function expectStrangersRefused(
  server,
  calls = SOME_CALLS,
  strangers = [...FOREIGN_PAGES, ...FOREIGN_HOSTS],
) {
  for (const [method, path] of calls) {
    for (const headers of strangers) {
      const { status, headers: got } = await sendAs(server, headers, method, path);
      const asked = `${method} ${path} ${JSON.stringify(headers)}`;
      expect([status, got.get('access-control-allow-origin')], asked).toEqual([403, null]);
    }
  }
}
