import { expect, onTestFinished, test, vi } from 'vitest';
import { keyNamed, plant, seedNamed } from '../../../tests/kits/host.ts';
import { sharedHost } from '../../../tests/kits/shared-host.ts';
import { openObjects } from '../../db/old-layout.ts';
import { memoryBucket, memoryDatabase } from '../../db/testing/memory.ts';
import { consume } from '../../jobs/consumer.ts';
import { noteHeartbeat } from '../../jobs/heartbeat.ts';
import { startRig } from '../../ledger/testing/rig.ts';
import { readConfig } from '../../platform/config.ts';
import { bucketStore } from '../../platform/object-store.ts';
import { checkBucket } from './bucket.ts';
import { diagnose } from './diagnose.ts';

const SOUND = {
  PETRI_PUBLIC: '1',
  PETRI_OWNERS: (await keyNamed('owner')).pub,
  PETRI_HOST_KEY: seedNamed('own host'),
  PETRI_ADMIN_TOKEN: seedNamed('admin'),
  PETRI_STATE: 'a setting of the command line',
};
const HEDERA = {
  HEDERA_NETWORK: 'testnet',
  HEDERA_OPERATOR_ID: '0.0.2',
  HEDERA_OPERATOR_KEY: seedNamed('operator'),
  HEDERA_OPERATOR_KEY_TYPE: 'ed25519',
};
const { url: upstream } = await sharedHost();
const VERIFIER = { PETRI_VERIFIER_KEY: seedNamed('first'), PETRI_UPSTREAM: upstream };
const HOUR = 3_600_000;

async function soundPlatform(settings = {}) {
  const { db, sqlite } = await memoryDatabase();
  await noteHeartbeat(db, 'cron', Date.now());
  const platform = {
    db,
    sqlite,
    objects: openObjects(memoryBucket(), db),
    config: readConfig({ ...SOUND, ...settings }),
    callLedger: async () => ({ value: true }),
    enqueue: (message) => consume(platform, message),
  };
  return platform;
}

const faultsIn = ({ findings }) =>
  findings.flatMap(({ check, status }) => (status === 'ok' ? [] : [`${check} ${status}`])).join(', ');

test.each([
  ['a sound host', {}, ''],
  ['a host that anchors', HEDERA, ''],
  ['a verifier with no owners and no host key', { ...VERIFIER, PETRI_OWNERS: '', PETRI_HOST_KEY: '' }, ''],
  ['no choice of readers', { PETRI_PUBLIC: '' }, 'readers fail'],
  ['a private host', { PETRI_PUBLIC: '', PETRI_READ_TOKEN: seedNamed('reader') }, ''],
  ['a verifier with no readers', { ...VERIFIER, PETRI_OWNERS: '', PETRI_PUBLIC: '' }, ''],
  ['no owners', { PETRI_OWNERS: ' ' }, 'owners warn'],
  ['any owner', { PETRI_OWNERS: '*' }, 'owners warn'],
  ['a secret among the owners', { PETRI_OWNERS: SOUND.PETRI_HOST_KEY }, 'owners fail'],
  ['no host key', { PETRI_HOST_KEY: '' }, 'host-key warn'],
  ['a short token', { PETRI_READ_TOKEN: 'hunter2' }, 'tokens warn'],
  ['one token for both', { PETRI_READ_TOKEN: SOUND.PETRI_ADMIN_TOKEN }, 'tokens fail'],
  ['a quota of 0', { PETRI_MAX_WAITING: '0' }, 'quotas warn'],
  ['a bad origin', { PETRI_MCP_ORIGINS: 'no origin' }, 'mcp-origins fail'],
  ['a misspelled name', { PETRI_HOSTKEY: seedNamed('misspelled') }, 'setting-names warn'],
  ['a name in lower case', { petri_read_token: seedNamed('lower') }, 'setting-names warn'],
  ['a Hedera key of no stated type', { ...HEDERA, HEDERA_OPERATOR_KEY_TYPE: '' }, 'hedera fail'],
  ['a bad Hedera account', { ...HEDERA, HEDERA_OPERATOR_ID: 'me' }, 'hedera fail'],
  ['a mirror of no network', { HEDERA_MIRROR_URL: upstream }, 'hedera fail'],
  ['a read-only host that would anchor', { ...HEDERA, PETRI_READ_ONLY: '1' }, 'hedera warn'],
  ['half a verifier', { PETRI_VERIFIER_KEY: seedNamed('first') }, 'verifier fail'],
  ['an upstream that is no base URL', { ...VERIFIER, PETRI_UPSTREAM: `${upstream}/v1` }, 'verifier fail'],
  ["a verifier with its upstream's key", { ...VERIFIER, PETRI_VERIFIER_KEY: seedNamed('host') }, 'verifier fail'],
])('%s is found out, and no secret is served', async (_, settings, faults) => {
  const diagnosis = await diagnose(await soundPlatform(settings));
  expect(faultsIn(diagnosis)).toBe(faults);
  for (const [name, value] of Object.entries({ ...SOUND, ...settings }))
    if (/KEY$|TOKEN$/i.test(name) && value) expect(JSON.stringify(diagnosis)).not.toContain(value);
});

test('a local server needs no choice of readers, and may let any key create a tree', async () => {
  expect(faultsIn(await diagnose(await soundPlatform({ PETRI_PUBLIC: '', PETRI_OWNERS: '*' }), true))).toBe('');
});

test.each([
  ["insert into entries values ('a', 1, '', '', 0), ('a', 3, '', '', 0)", 'entries fail'],
  ['drop table slots', 'migrations fail'],
  ['alter table entries drop column charge', 'migrations fail'],
  ["insert into objects values ('a', '')", 'objects warn'],
  ['pragma query_only = on', 'database fail'],
])('a database after `%s` fails', async (statement, fault) => {
  const platform = await soundPlatform();
  for (const queue of ['checks', 'jobs']) await noteHeartbeat(platform.db, queue, Date.now() + HOUR);
  platform.sqlite.exec(statement);
  expect(faultsIn(await diagnose({ ...platform, enqueue: async () => {} }))).toBe(fault);
});

test.each([
  [7e9, ''],
  [8.5e9, 'database-size warn'],
  [9.9e9, 'database-size fail'],
])('a D1 database of %d bytes is weighed against 10 GB', async (bytes, faults) => {
  const platform = await soundPlatform();
  vi.spyOn(platform.db, 'run').mockResolvedValue({ meta: { size_after: bytes } });
  expect(faultsIn(await diagnose(platform))).toBe(faults);
});

test('a queue with no consumer and an alarm that never rings both fail', async () => {
  const platform = { ...(await soundPlatform()), enqueue: async () => {}, callLedger: async () => ({ value: false }) };
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const diagnosis = diagnose(platform);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(faultsIn(await diagnosis)).toBe('ledger fail, queue fail, jobs-queue fail');
});

test('a cron that has stopped fails only where work waits for it', async () => {
  for (const [settings, fault] of [
    [{}, 'cron warn'],
    [HEDERA, 'cron fail'],
  ]) {
    const platform = await soundPlatform(settings);
    await noteHeartbeat(platform.db, 'cron', Date.now() - HOUR);
    expect(faultsIn(await diagnose(platform))).toBe(fault);
  }
});

test('a cron that has never fired is given time before it fails', async () => {
  const platform = await soundPlatform(HEDERA);
  platform.sqlite.exec('delete from notes');
  expect(faultsIn(await diagnose(platform))).toBe('cron warn');
  vi.setSystemTime(Date.now() + HOUR);
  onTestFinished(() => vi.useRealTimers());
  expect(faultsIn(await diagnose(platform))).toBe('cron fail');
});

test.each([
  ['refuses writes', () => Promise.reject(new Error('Access denied.'))],
  ['loses them', async () => {}],
])('a bucket that %s fails', async (_what, put) => {
  const objects = bucketStore({ ...memoryBucket(), put });
  expect(faultsIn(await diagnose({ ...(await soundPlatform()), objects }))).toBe('bucket fail');
});

test("a bucket that is not the database's own fails", async () => {
  const rig = await startRig();
  await plant(rig, { tree: 'elsewhere' });
  const check = async () => faultsIn({ findings: await checkBucket(rig.platform) });
  expect(await check()).toBe('');
  rig.files.clear();
  expect(await check()).toBe('objects fail');
});
