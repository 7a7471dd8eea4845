import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../../cli/files/package.ts';
import { permissions, RUN_BUNDLE, serveArguments } from '../../../scripts/deno/command.ts';
import * as calls from '../../../tests/api/calls.ts';
import { addTask, hostAt, keyNamed, plant, seedNamed } from '../../../tests/kits/host.ts';
import { readConfig } from '../../platform/config.ts';
import { parseOptions, requireChoice } from './options.ts';
import { throughProxy } from './proxy.ts';
import { runDeno, startDeno } from './testing/server.ts';

const scratch = mkdtempSync(join(tmpdir(), 'petri-test-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function stoppedAfterwards(server) {
  onTestFinished(() => server.stop());
  return server;
}

async function printedBy(script, flags, ...args) {
  const { output } = await runDeno([...RUN_BUNDLE, ...flags, join(import.meta.dirname, 'testing', script), ...args])
    .done;
  return JSON.parse(output.split('\n').find((line) => line.startsWith('[')) ?? output);
}

test('`deno task serve` listens on loopback, keeps its folder to itself, and lets no stranger plant a tree', async () => {
  const task = ['task', '--config', packagePath('deno.json'), 'serve', '--port', '0'];
  const server = stoppedAfterwards(runDeno(task, { INIT_CWD: undefined }, { cwd: scratch }));
  const url = await server.url;
  const folder = join(scratch, '.petri-deno');
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect([statSync(folder).mode & 0o777, existsSync(join(folder, 'petri.sqlite'))]).toEqual([0o700, true]);
  expect(existsSync(join(folder, '.gitignore'))).toBe(true);
  await expect(plant(hostAt(url))).rejects.toThrow('PETRI_OWNERS');

  await expect(startDeno({}, { folder })).rejects.toThrow(/exited 5:\npetri: Another server has .* open/);
  await expect(startDeno({}, { args: ['--port', new URL(url).port] })).rejects.toThrow(/exited 5:\n.*another --port/);
  await server.stop();
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
});

test('it does not start behind a proxy until its operator has chosen who may read it', async () => {
  const started = startDeno({}, { args: ['--address-header', 'x-forwarded-for'] });
  await expect(started).rejects.toThrow(/exited 5:\n.*PETRI_PUBLIC=1.*PETRI_READ_TOKEN/);
});

test('nor on an address that other machines can reach', () => {
  const start = (host, env) => () => requireChoice(parseOptions(['--host', host]), readConfig(env));
  for (const host of ['0.0.0.0', '::', '192.0.2.1']) {
    for (const env of [{}, { PETRI_PUBLIC: '0' }]) expect(start(host, env)).toThrow('PETRI_PUBLIC=1');
    for (const env of [{ PETRI_PUBLIC: '1' }, { PETRI_READ_TOKEN: 'token' }]) expect(start(host, env)).not.toThrow();
  }
  for (const host of ['127.0.0.1', '::1']) expect(start(host, {})).not.toThrow();
});

test('a killed server keeps what it acknowledged, and checks what waits as soon as it is started again', async () => {
  const folder = join(scratch, 'killed');
  const first = stoppedAfterwards(await startDeno({}, { folder }));
  const planted = await plant(first);
  const slow = calls.newIdea('for (let i = 0; i < 1e5; i++);\n  return done(await ask());');
  const { id, seq, chain } = await calls.accept(first, calls.childRequest(planted, planted.owner, slow));
  await first.stop('SIGKILL');
  expect(first.logs.join()).not.toContain(id);

  const second = stoppedAfterwards(await startDeno({}, { folder }));
  await vi.waitUntil(() => second.logs.some((line) => line.includes(id)), { timeout: 200_000 });
  expect(JSON.parse((await calls.logOf(second, planted.tree))[seq - 1])).toMatchObject({ seq, chain });
  expect(await second.client.version(planted.tree, id)).toMatchObject({ passed: [1, 1, 1] });
  await calls.expectSound(second, planted.tree);
  expect(await second.stop()).toMatchObject({ code: 0 });
});

test("a verifier's first tick signs what waits, by way of its queue", async () => {
  const host = stoppedAfterwards(await startDeno());
  const { tree } = await plant(host, { tasks: [addTask(0)], runs: 1 });
  stoppedAfterwards(await startDeno({ PETRI_VERIFIER_KEY: seedNamed('first'), PETRI_UPSTREAM: host.url }));
  await vi.waitUntil(async () => (await host.client.version(tree, 'root')).counted === 1, {
    timeout: 60_000,
    interval: 250,
  });
});

test("it answers while a solution spins, and believes no header about a caller's address", async () => {
  const host = stoppedAfterwards(await startDeno({ PETRI_PUBLIC: '1', PETRI_WRITES_PER_ADDRESS: '1' }));
  const { tree } = await plant(host);
  const solutions = [{ files: [{ path: 'solution.js', contents: 'for (;;);' }], seed: '' }];
  let outcome;
  const spinning = host.sandbox
    .test([{ engine: 2, task: { ...addTask(1), fuel: 3e8 }, solutions }])
    .then(([[result]]) => {
      outcome = result.outcome;
    });
  for (let i = 0; i < 10; i++) await host.client.tree(tree);
  expect(outcome).toBeUndefined();
  await spinning;
  expect(outcome).toBe('timeout');

  const idea = { ...calls.newIdea(), author: (await keyNamed('author')).pub, parent: 'root' };
  const prepare = (address) =>
    calls.post(host, `/v1/trees/${tree}/proposals/prepare`, idea, {
      'x-forwarded-for': address,
      'cf-connecting-ip': address,
    });
  expect([(await prepare('192.0.2.1')).status, (await prepare('192.0.2.2')).status]).toEqual([200, 429]);
});

test("behind a proxy, only the proxy's own word on the address and the scheme is believed", () => {
  const headers = { 'x-forwarded-for': '192.0.2.1, 192.0.2.2', 'x-forwarded-proto': 'https' };
  const call = (given) =>
    throughProxy({ request: new Request('http://petri.test/a', given), address: '::1' }, 'x-forwarded-for');
  expect([call({ headers }).address, call({ headers }).request.url]).toEqual(['192.0.2.2', 'https://petri.test/a']);
  expect([call().address, call().request.url]).toEqual(['::1', 'http://petri.test/a']);
});

test('a thread has no permissions, and when it dies its calls fail and the next gets a new one', async () => {
  const died = expect.stringContaining('asked to die');
  const answer = (count) => ({ calls: count, mayRead: false });
  expect(await printedBy('revive.ts', [`--allow-read=${import.meta.dirname}`])).toEqual([
    answer(1),
    answer(2),
    died,
    died,
    answer(1),
  ]);
});

describe('its permissions', () => {
  const state = join(scratch, 'state');
  const net = (host) => ({ name: 'net', host });
  const ASKED = {
    engine: { name: 'read', path: packagePath('dist/engine2/test.bin') },
    state: { name: 'write', path: join(state, 'petri.sqlite') },
    listen: net('127.0.0.1:8787'),
    setting: { name: 'env', variable: 'PETRI_OWNERS' },
    upstream: net('upstream.test:443'),
    node: net('127.0.0.1:5001'),
    mirror: net('127.0.0.1:5002'),
    otherPort: net('127.0.0.1:8788'),
    checkout: { name: 'read', path: packagePath('.dev.vars') },
    bundle: { name: 'write', path: packagePath('dist/deno/main.js') },
    modelKey: { name: 'env', variable: 'ANTHROPIC_API_KEY' },
    ...Object.fromEntries(['run', 'ffi', 'sys'].map((name) => [name, { name }])),
  };
  const granted = (env) =>
    printedBy('granted.ts', permissions({ ...parseOptions([]), state }, env), JSON.stringify(ASKED));
  const OWN = ['engine', 'state', 'listen', 'setting'];

  test('reach nothing but its own files, address and settings', async () => {
    expect(await granted({})).toEqual(OWN);
  });

  test('reach an upstream and Hedera only when those are set', async () => {
    const settings = {
      PETRI_UPSTREAM: 'https://upstream.test/',
      HEDERA_NETWORK: 'local',
      HEDERA_OPERATOR_ID: '0.0.2',
      HEDERA_OPERATOR_KEY: `302e020100300506032b657004220420${'1'.repeat(64)}`,
      HEDERA_NODES: '127.0.0.1:5001=0.0.3',
      HEDERA_MIRROR_URL: 'http://127.0.0.1:5002',
    };
    expect(await granted(settings)).toEqual([...OWN, 'upstream', 'node', 'mirror']);
  });
});

test.each([
  [['--port', '70000'], {}, 'port from 0 to 65535'],
  [['--host', 'example.org'], {}, 'IP address'],
  [['--prot', '1'], {}, 'Usage: deno task serve'],
  [['--state', 'a,/'], {}, 'no comma'],
  [[], { PETRI_UPSTREAM: 'upstream' }, 'PETRI_UPSTREAM must be'],
])('%j with %j is refused before Deno starts', (args, env, message) => {
  expect(() => serveArguments(args, env, scratch)).toThrow(message);
});
