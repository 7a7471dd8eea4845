// Deployments in real workerd and Deno: sound ones, and ones that are broken on purpose.
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { tick } from '../../tests/kits/cron.ts';
import { ADMIN_TOKEN, keyNamed, plant, seedNamed } from '../../tests/kits/host.ts';
import { startDeno } from '../../worker/runtime/deno/testing/server.ts';
import { startBreakable } from './testing/breakable.ts';
import { doctorRunner } from './testing/run.ts';

const SOUND = { PETRI_OWNERS: (await keyNamed('owner')).pub, PETRI_HOST_KEY: seedNamed('host') };
const host = await startBreakable(SOUND);
afterAll(() => host.stop());
const { tree } = await plant(host);
await tick(host.url);
const run = doctorRunner();

/** How long a first answer takes depends on the machine. */
async function doctor(change, env, url = host.url) {
  await host.change(change);
  const result = await run(url, env);
  delete result.notOk['start-up'];
  return result;
}

const all = (status, ...checks) => Object.fromEntries(checks.map((check) => [check, status]));

test('a sound deployment passes every check, and its trees are as they were', async () => {
  const before = [await host.client.trees(), await host.client.tree(tree)];
  const { code, notOk, checks } = await doctor({});
  expect([code, notOk]).toEqual([0, {}]);
  expect(Object.keys(checks)).toEqual(
    expect.arrayContaining(['ledger', 'queue', 'cron', 'engine2-python', 'compiled-module', 'four-at-once']),
  );
  expect(checks['database-size'].detail).toContain('10 GB');
  expect([await host.client.trees(), await host.client.tree(tree)]).toEqual(before);
});

test('so does Deno', async () => {
  const deno = await startDeno(SOUND);
  onTestFinished(() => deno.stop());
  const { code, notOk, checks } = await doctor({}, undefined, deno.url);
  expect([code, notOk, checks['engine2-python-memory'].status]).toEqual([0, {}, 'ok']);
});

test("so does a verifier's worker, which has no owners", async () => {
  const settings = { PETRI_VERIFIER_KEY: seedNamed('first'), PETRI_UPSTREAM: host.url, PETRI_OWNERS: '' };
  const { code, notOk, checks } = await doctor({ settings });
  expect([code, notOk]).toEqual([0, {}]);
  expect(checks.verifier.detail).toContain((await keyNamed('first')).pub);
});

test.each([
  [{ fault: 'thirtyTwoCalls' }, 5, { 'many-calls': 'fail' }, 'Call 33 of 100 failed: Too many invocations'],
  [{ fault: 'threeAtOnce' }, 5, { 'four-at-once': 'fail' }, 'Too many loaded workers'],
  [
    { fault: 'smallMemory' },
    5,
    {
      ...all('fail', 'engine2-jest-memory', 'engine2-python-memory', 'engine3-jest-memory', 'engine3-python-memory'),
      'four-at-once': 'skipped',
    },
    'Memory limit exceeded',
  ],
  [
    { fault: 'otherFuel' },
    3,
    {
      ...all('fail', 'engine2-python', 'engine3-python'),
      ...all('skipped', 'engine2-python-memory', 'engine3-python-memory', 'four-at-once'),
    },
    'No verifier would agree',
  ],
  [{ without: 'CHECKS' }, 5, all('fail', 'bindings', 'queue'), 'It lacks CHECKS'],
  [{ without: 'JOBS' }, 5, all('fail', 'bindings', 'jobs-queue'), 'It lacks JOBS'],
  [{ without: 'OBJECTS' }, 5, all('fail', 'bindings', 'bucket', 'objects'), 'It lacks OBJECTS'],
  [{ without: 'LEDGER' }, 5, all('fail', 'bindings', 'ledger', 'trees'), 'It lacks LEDGER'],
  [{ without: 'DB' }, 5, { server: 'fail' }, 'the DB binding'],
  [{ settings: { PETRI_MB_PER_DAY: 'lots' } }, 5, { server: 'fail' }, 'PETRI_MB_PER_DAY must be a whole number'],
])('a deployment with %j exits %i', async (change, code, notOk, said) => {
  const result = await doctor(change);
  expect(result.notOk).toEqual(notOk);
  expect(result).toMatchObject({ code, output: expect.stringContaining(said) });
  for (const check of Object.keys(notOk)) expect(result.checks[check].remedy).toBeTruthy();
});

test('a loader that takes no compiled module is told from no loader at all', async () => {
  const refusing = await doctor({ fault: 'noCompiledModules' });
  expect(refusing.notOk).toMatchObject(all('fail', 'compiled-module', 'engine1-harness', 'engine2-jest'));
  expect(refusing.checks['engine2-python'].status).toBe('ok');
  const { notOk } = await doctor({ without: 'LOADER' });
  expect(notOk).toMatchObject({ ...all('fail', 'bindings', 'engine2-typecheck'), 'compiled-module': 'skipped' });
});

test('/healthz fails when reads do', async () => {
  for (const [change, status] of [
    [{ without: 'LEDGER' }, 503],
    [{}, 200],
  ]) {
    await host.change(change);
    for (const path of [`/v1/trees/${tree}`, '/healthz']) expect((await fetch(host.url + path)).status).toBe(status);
  }
});

test('a private server is checked as far as each token allows, and no secret is printed', async () => {
  const token = 'a-read-token-that-is-long';
  const change = { settings: { PETRI_READ_TOKEN: token, PETRI_READ_ONLY: '1', PETRI_HOST_KEY: seedNamed('other') } };
  const unchecked = all('skipped', 'admin-token', 'deployment', 'engines');
  for (const [env, code, notOk] of [
    [{}, 0, { ...unchecked, trees: 'skipped' }],
    [{ PETRI_READ_TOKEN: 'wrong' }, 4, { ...unchecked, trees: 'fail' }],
    [{ PETRI_READ_TOKEN: token }, 0, { ...unchecked, ...all('warn', 'writes', 'trees') }],
    [{ PETRI_ADMIN_TOKEN: token }, 4, { ...unchecked, 'admin-token': 'fail', trees: 'skipped' }],
    [{ PETRI_ADMIN_TOKEN: ADMIN_TOKEN }, 0, all('warn', 'writes', 'trees')],
  ]) {
    const result = await doctor(change, env);
    expect([result.code, result.notOk]).toEqual([code, notOk]);
    for (const secret of [token, ADMIN_TOKEN, seedNamed('other')]) expect(result.output).not.toContain(secret);
  }
});

test('a server with no admin token, and the URL of a page, are each explained', async () => {
  expect((await doctor({ settings: { PETRI_ADMIN_TOKEN: '' } })).checks['admin-token'].detail).toContain('has none');
  const page = await doctor({}, {}, `${host.url}/t/${tree}`);
  expect([page.code, page.checks.server.remedy]).toEqual([6, `Try --url ${host.url}`]);
});
