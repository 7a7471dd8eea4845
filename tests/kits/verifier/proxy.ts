import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { canonical } from '../../../schema/canonical.ts';
import { emptyTip, nextEntry } from '../../../tree/rules/chain.ts';

/**
 * A loopback server in front of a test's own host. `alter(url, answer, response)` gives the text to serve in place of
 * the host's answer, or nothing to leave it. `requests` has "METHOD PATH" for each request.
 */
export async function startProxy(target) {
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const url = new URL(target + request.url);
    proxy.requests.push(`${method} ${url.pathname}`);
    try {
      const body = method === 'POST' ? await text(request) : undefined;
      const passed = await fetch(url, { method, body, headers: { authorization: headers.authorization ?? '' } });
      const answer = await passed.text();
      response.statusCode = passed.status;
      response.end((await proxy.alter?.(url, answer, response)) ?? answer);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    alter: undefined,
    reset() {
      proxy.requests = [];
      proxy.alter = undefined;
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  return proxy;
}

/** An `alter` that serves these lines as a tree's log. */
export const servingLog = (tree, lines) => (url) =>
  url.pathname === `/v1/trees/${tree}/log` ? lines.slice(Number(url.searchParams.get('after'))).join('\n') : undefined;

/** An `alter` that changes some text in every object of a protocol. */
export const alteringObjects = (protocol, from, to) => (url, answer) =>
  url.pathname.startsWith('/v1/objects/') && JSON.parse(answer).protocol === protocol
    ? answer.replace(from, to)
    : undefined;

/** Sound entries for these envelopes, which share no chain hash with the host's. They follow `tip`, if it is given. */
export function chained(tree, envelopes, tip = emptyTip(tree)) {
  return envelopes.map((envelope) => {
    tip = nextEntry(tip, envelope, Date.UTC(2026, 0, 1));
    return canonical(tip);
  });
}

/** An `alter` that holds back every object until `release()`. `reached` resolves when the first is asked for. */
export function holdingObjects() {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const alter = (url) => {
    if (!url.pathname.startsWith('/v1/objects/')) return undefined;
    reached.resolve();
    return released.promise;
  };
  return { alter, reached: reached.promise, release: () => released.resolve() };
}
