import { once } from 'node:events';
import { createServer } from 'node:http';
import { builtinModules } from 'node:module';
import { runInNewContext } from 'node:vm';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { workerdSandbox } from './testing/workerd.ts';

let workerd;
beforeAll(async () => {
  workerd = await workerdSandbox();
});
afterAll(() => workerd.stop());

/** What an async function's body returns when it runs natively behind the outer wall, as if it had got out of QuickJS. */
const behindWall = (body) =>
  workerd.walled(`const works = (action) => Promise.resolve().then(action).then(() => true, () => false);
    export default { async fetch(request, env) { return Response.json(await (async () => { ${body} })()); } };`);

test('the loaded isolate has no process, Buffer or require', async () => {
  expect(await behindWall('return [typeof process, typeof Buffer, typeof require, typeof Response]')).toEqual([
    'undefined',
    'undefined',
    'undefined',
    'function',
  ]);
});

test('it can import no Node builtin', async () => {
  const names = builtinModules.flatMap((name) => [name, `node:${name}`]).concat('cloudflare:workers');
  const body = `const found = []; for (const name of ${JSON.stringify(names)}) if (await works(() => import(name))) found.push(name); return found`;
  expect(await behindWall(body)).toEqual(['cloudflare:workers']);
});

test('it has no binding, and cannot compile code', async () => {
  const body = `const imported = (await import('cloudflare:workers')).env;
    return [Object.keys(env), imported.SECRET ?? 'absent', imported.LOADER ?? 'absent', await works(() => eval('1'))]`;
  expect(await behindWall(body)).toEqual([[], 'absent', 'absent', false]);
});

test('it cannot reach a server that this test can', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end()).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  try {
    const body = `const { connect } = await import('cloudflare:sockets');
      return [await works(() => fetch('http://${address}/')), await works(() => connect('${address}').opened)]`;
    expect([await behindWall(body), connections]).toEqual([[false, false], 0]);
    expect([(await fetch(`http://${address}/`)).status, connections]).toEqual([200, 1]);
  } finally {
    server.close().closeAllConnections();
  }
});

test("a loaded worker has the host's limit on CPU, and loads Python only once it has started", async () => {
  const { limits, main } = await workerd.code([{ engine: 2, task: { format: 'python' }, solutions: [] }]);
  const used = [];
  const names = [...main.matchAll(/import (\w+) from '\.\/\w+';/g)].map(([, name]) => name);
  const context = { URL, TextDecoder, TextEncoder };
  for (const name of names) Object.defineProperty(context, name, { get: () => void used.push(name) });
  runInNewContext(main.replace(/^(import [^;]+;)+/, '').replace(/^export default/m, 'globalThis.worker ='), context);
  expect([limits, used]).toEqual([{ cpuMs: 300_000 }, []]);
  await context.worker.fetch({ url: 'http://sandbox/test' }).catch(() => {});
  expect(new Set(used)).toEqual(new Set(['wasm', 'image', 'library']));
});
