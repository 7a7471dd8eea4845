// A sandbox's result is a pure function of its job, and a typecheck takes half a second. So the workers of one test run
// share their results: the first to meet a job runs it in the real engine, and the others are told what came of it.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

/** The operations whose results each kind of worker shares. */
const SHARED = { typechecks: ['check'], everything: ['check', 'solve', 'test'] };

/** For PETRI_WORKER. */
export const workerSharing = (runFolder, kind) => join(runFolder, `worker-${kind}.js`);

/** This runs in the worker, ahead of its own code. It stands between that code and the isolates that it loads. */
function remember(env, memory, operations) {
  const loader = Object.getPrototypeOf(env.LOADER);
  const { get } = loader;
  loader.get = function (isolate, code) {
    const call = async (url, request) => {
      const run = () => get.call(this, isolate, code).getEntrypoint().fetch(url, request);
      if (!operations.includes(new URL(url).pathname.slice(1))) return run();
      const known = await fetch(`${memory}/${isolate}${new URL(url).pathname}`, request);
      if (known.ok) return known;
      const place = await known.text();
      const response = await run();
      if (!response.ok) return response;
      const body = await response.text();
      await fetch(`${memory}/${place}`, { method: 'PUT', body });
      return new Response(body);
    };
    return { getEntrypoint: () => ({ fetch: call }) };
  };
}

/** Keeps the run's results, and writes the workers that share them. Gives the function that ends it. */
export async function startMemory(runFolder) {
  const results = new Map();
  const server = createServer(async (request, response) => {
    // A test may kill a worker at any point.
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    if (request.method === 'PUT') {
      results.set(request.url.slice(1), body);
      return response.end();
    }
    const key = createHash('sha256').update(request.url).update(body).digest('hex');
    response.writeHead(results.has(key) ? 200 : 404).end(results.get(key) ?? key);
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const worker = readFileSync(new URL('../../dist/worker.js', import.meta.url), 'utf8');
  for (const [kind, operations] of Object.entries(SHARED)) {
    const settings = JSON.stringify([`http://127.0.0.1:${server.address().port}`, operations]);
    const start = `import { env as testEnv } from 'cloudflare:workers'; (${remember})(testEnv, ...${settings});`;
    writeFileSync(workerSharing(runFolder, kind), `${start}\n${worker}`);
  }
  return () => server.close().closeAllConnections();
}
