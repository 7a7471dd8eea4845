import { beforeEach, expect, test, vi } from 'vitest';
import { benchOf, treeSettings } from '../../client/owner.ts';
import { seal } from '../../schema/envelope.ts';
import { pack } from '../../schema/objects.ts';
import { addTasks, BODIES, keyNamed, plant } from '../../tests/kits/host.ts';
import { LedgerStorage } from '../db/ledger-storage.ts';
import { Ledger } from './ledger.ts';
import { LAYOUT } from './snapshot/snapshot.ts';
import { failAt, startRig, useRigClock } from './testing/rig.ts';

useRigClock();

let rig;
let planted;

beforeEach(async () => {
  rig = await startRig();
  planted = await plant(rig, { tree: 'one' });
});

/** An append, as the ledger takes it, of a tape whose facts are not empty. */
async function tapeWrite(n) {
  const tape = {
    protocol: 'petri/tape/1',
    model: 'sample',
    replies: [],
    refused: { node: planted.root.id, reason: `${n}` },
  };
  const body = { type: 'TapeRecorded', tree: 'one', tape: pack(tape).id, count: 0, source: 'sample' };
  return { envelope: await seal(planted.owner, body), objects: [pack(tape)], address: 'here' };
}

const tapeWrites = (count) => Promise.all(Array.from({ length: count }, (_, n) => tapeWrite(n)));
const append = (write) => rig.ledger('one').append(write);

/** Holds the next batch until `fail()`, and then fails it and as many more as make up `times`. */
function holdBatch(times) {
  const [held, failed] = [Promise.withResolvers(), Promise.withResolvers()];
  let left = times;
  rig.around = async (point, run) => {
    if (!point.includes('entries') || left-- <= 0) return run();
    held.resolve();
    await failed.promise;
    throw new Error('The batch failed.');
  };
  return { held: held.promise, fail: failed.resolve };
}

test.each(['lost', 'stored'])('writes that share a batch which is %s each get one place', async (how) => {
  const writes = await tapeWrites(40);
  const fault = failAt(rig, 'entries', 2, how);
  const receipts = await Promise.all([...writes, ...writes].map(append));
  const { lines } = await rig.audit('one');
  expect([fault.fired, lines.length]).toEqual([1, 44]);
  expect(fault.met).toBeLessThan(10);
  for (const [i, { seq, chain }] of receipts.entries())
    expect(JSON.parse(lines[seq - 1])).toMatchObject({ chain, envelope: writes[i % 40].envelope });
});

test('an envelope that is sent again while its first batch is failing is inspected and stored whole', async () => {
  const write = await tapeWrite(0);
  const batch = holdBatch(3);
  const first = append(write);
  await batch.held;
  const second = append(write);
  await new Promise((resolve) => setImmediate(resolve));
  batch.fail();
  const outcomes = await Promise.allSettled([first, second]);
  expect(outcomes).toMatchObject([{ reason: { code: 'unavailable' } }, { value: { seq: 5 } }]);
  expect((await rig.audit('one')).lines).toHaveLength(5);
});

test('a reader never sees an entry that is not stored', async () => {
  const batch = holdBatch(3);
  const refused = append(await tapeWrite(0)).catch((error) => error.code);
  await batch.held;
  const seen = rig.ledger('one').tree();
  batch.fail();
  expect([(await seen).seq, await refused]).toEqual([4, 'unavailable']);
});

test('two ledgers of one tree, as during a deployment, cannot fork it', async () => {
  const ledgers = [
    rig.ledger('one'),
    new Ledger('one', { ...rig.platform, storage: rig.storage('other'), wakeAt: async () => {} }),
  ];
  for (const [i, write] of (await tapeWrites(6)).entries())
    expect((await ledgers[i % 2].append(write)).seq).toBe(5 + i);
  expect((await rig.audit('one')).lines).toHaveLength(10);
});

test('the parts of a bench that arrive together are all kept', async () => {
  const tasks = addTasks(9);
  const envelope = await seal(planted.owner, treeSettings({ tree: 'two', tasks }, (await keyNamed('host')).pub));
  const parts = tasks.map((task) => ({ envelope, objects: [benchOf(tasks), task].map(pack) }));
  await Promise.all(parts.map((part) => rig.ledger('two').append(part)));
  expect((await rig.audit('two')).objects).toHaveLength(10);
});

test('a ledger that wakes verifies no signature and reads no object', async () => {
  await planted.verify((await planted.propose(BODIES.win)).id);
  const before = await rig.client.versions('one');
  rig.crash();
  const verify = vi.spyOn(crypto.subtle, 'verify');
  const statements = [];
  rig.around = (point, run, queries) => {
    statements.push(point, ...(Array.isArray(queries) ? queries : []).map((query) => query.sql));
    return run();
  };
  expect(await rig.client.versions('one')).toEqual(before);
  expect(verify).not.toHaveBeenCalled();
  expect(statements.join()).toContain('"entries"');
  expect(statements.join()).not.toContain('bucket');
  await rig.audit('one');
  expect(verify).toHaveBeenCalled();
});

test('a database that has lost an entry is never built on', async () => {
  rig.rows('delete from entries where seq = 3');
  rig.storage('one').clear('snapshot/');
  rig.crash();
  await expect(append(await tapeWrite(0))).rejects.toThrow(/has lost entry 3 of one/);
  expect(rig.rows('select seq from entries')).toHaveLength(3);
});

test('nor is it when a snapshot holds the state after that entry', async () => {
  for (const write of await tapeWrites(40)) await append(write);
  rig.rows('delete from entries where seq = 3');
  const before = rig.rows('select seq from entries');
  rig.crash();
  await rig.client.tree('one');
  await expect(append(await tapeWrite(40))).rejects.toThrow(/has lost entry 3 of one/);
  expect(rig.rows('select seq from entries')).toEqual(before);
});

test('a database that is put back to an earlier entry outranks the snapshot', async () => {
  const writes = await tapeWrites(8);
  for (const write of writes.slice(0, 4)) await append(write);
  rig.rows('delete from entries where seq > 5');
  rig.crash();
  expect((await rig.client.tree('one')).seq).toBe(5);
  // The second of them was lost with the database, so its receipt is too.
  for (const write of [...writes.slice(4), writes[1]]) await rig.step('one', (ledger) => ledger.append(write));
  const { state } = await rig.audit('one');
  rig.crash();
  expect(await rig.client.tree('one')).toMatchObject({ seq: 10, chain: state.tip.chain });
});

test('a snapshot that cannot be saved fails no write, and is made up for', async () => {
  const putAll = vi.spyOn(LedgerStorage.prototype, 'putInParts').mockImplementation(() => {
    throw new Error('The disk is full.');
  });
  const writes = await tapeWrites(6);
  for (const write of writes.slice(0, 4)) await append(write);
  expect(putAll).toHaveBeenCalled();
  putAll.mockRestore();
  for (const write of writes.slice(4)) await append(write);
  rig.crash();
  expect((await Promise.all(writes.map(append))).map(({ seq }) => seq)).toEqual([5, 6, 7, 8, 9, 10]);
});

test('a tree that is made again in a new database inherits nothing from the snapshot of the old one', async () => {
  const writes = await tapeWrites(4);
  for (const write of writes) await append(write);
  for (const table of ['trees', 'entries', 'replies']) rig.rows(`delete from ${table}`);
  rig.crash();
  await plant(rig, { tree: 'one' });
  for (const write of writes.toReversed()) await append(write);
  expect((await rig.audit('one')).lines).toHaveLength(8);
});

test.each([
  ['cannot be read', (storage) => storage.putJson(`snapshot/${LAYOUT}/summary`, { summary: {} })],
  ['has lost a version', (storage) => storage.clear(`snapshot/${LAYOUT}/version/`)],
])('a snapshot that %s gives way to the log', async (_, damage) => {
  const before = await rig.client.versions('one');
  rig.crash();
  rig.evicts = true;
  damage(rig.storage('one'));
  expect(await rig.client.versions('one')).toEqual(before);
});

/** Fails every batch of entries with this message, as D1 words it, and notes when each was tried. */
function failBatches(message) {
  const times = [];
  rig.around = (point, run) => {
    if (point !== 'entries') return run();
    times.push(performance.now());
    throw new Error(`D1_ERROR: ${message}`);
  };
  return times;
}

test.each([
  ['Exceeded maximum DB size.', { code: 'environment', message: expect.stringContaining('is full') }],
  ['database or disk is full: SQLITE_FULL', { code: 'environment', message: expect.stringContaining('is full') }],
  ['D1 DB is overloaded. Too many requests queued.', { code: 'unavailable', retryAfter: 5 }],
])('a batch that fails with "%s" is not tried again, says why, and leaves reads working', async (message, refusal) => {
  const tries = failBatches(message);
  await expect(append(await tapeWrite(0))).rejects.toMatchObject(refusal);
  expect([tries.length, (await rig.client.tree('one')).seq]).toEqual([1, 4]);
});

test('a batch that fails for a passing cause is tried again after a pause that grows', async () => {
  const tries = failBatches('Network connection lost.');
  await expect(append(await tapeWrite(0))).rejects.toMatchObject({ code: 'unavailable' });
  expect([tries.length, tries[1] - tries[0] > 15, tries[2] - tries[1] > 75]).toEqual([3, true, true]);
});

test('an overloaded database is named on any route, and the client waits as long as it is told', async () => {
  rig.around = () => Promise.reject(new Error('D1_ERROR: D1 DB is overloaded. Requests queued for too long.'));
  const { status, headers } = await rig.request('/v1/trees');
  expect([status, headers.get('retry-after')]).toEqual([503, '5']);

  const timer = vi.spyOn(globalThis, 'setTimeout').mockImplementationOnce((goOn) => {
    rig.around = (_point, run) => run();
    goOn();
  });
  expect(await rig.client.trees()).toHaveLength(1);
  expect(timer.mock.calls[0][1]).toBe(5000);
  timer.mockRestore();
});

test('an entry is not written until its objects are', async () => {
  failAt(rig, 'bucket put', 1, 'lost');
  const write = await tapeWrite(0);
  await expect(append(write)).rejects.toMatchObject({ code: 'unavailable' });
  expect((await rig.audit('one')).lines).toHaveLength(4);
  expect(await append(write)).toMatchObject({ seq: 5 });
});
