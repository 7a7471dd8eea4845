import { beforeEach, expect, test, vi } from 'vitest';
import { pack } from '../../schema/objects.ts';
import { childRequest, newIdea, signed, tapeRequest } from '../../tests/api/calls.ts';
import { addReplies, BODIES, keyNamed, plant } from '../../tests/kits/host.ts';
import { startRig, useRigClock } from './testing/rig.ts';

useRigClock();

const NOON = Date.UTC(2030, 0, 1, 12);

let rig;
let planted;

beforeEach(() => vi.setSystemTime(NOON));

async function start(settings, options) {
  rig = await startRig(settings);
  planted = await plant(rig, { tree: 'fair', ...options });
}

async function post(request, address) {
  rig.address = address;
  const response = await rig.request('/v1/trees/fair/entries', { method: 'POST', body: JSON.stringify(await request) });
  return { status: response.status, wait: response.headers.get('retry-after'), ...(await response.json()) };
}

const propose = async (by, address, body) => post(childRequest(planted, await keyNamed(by), newIdea(body)), address);

/** Posts a blocked version each second until one is refused. */
async function flood(keyOf, addressOf) {
  for (let taken = 0; ; taken++) {
    const answer = await propose(keyOf(taken), addressOf(taken), BODIES.typeError);
    if (answer.status !== 201) return { taken, ...answer };
    await rig.settle();
    vi.setSystemTime(Date.now() + 1000);
  }
}

/** The request is refused until its `Retry-After` has passed, and no longer. */
async function expectTrueWait({ wait }, again) {
  const due = Date.now() + 1000 * Number(wait);
  vi.setSystemTime(due - 1000);
  expect((await again()).status).toBe(429);
  vi.setSystemTime(due);
  expect((await again()).status).toBe(201);
}

test('a key that posts a blocked version each second is stopped for the day, and nobody else is', async () => {
  await start({ PETRI_VERSIONS_PER_DAY: '12' });
  const stopped = await flood(
    () => 'flooder',
    (n) => `address ${n}`,
  );
  expect(stopped).toMatchObject({ taken: 3, code: 'quota-exceeded', detail: expect.stringContaining('This key has') });
  expect((await propose('honest', 'elsewhere')).status).toBe(201);
  await expectTrueWait(stopped, () => propose('flooder', 'address 0'));
});

test('fresh keys from one address share an allowance, and a key cannot carry its share away', async () => {
  await start({ PETRI_VERSIONS_PER_DAY: '12' });
  const stopped = await flood(
    (n) => `fresh ${n}`,
    () => 'one address',
  );
  expect(stopped).toMatchObject({ taken: 3, detail: expect.stringContaining('from this address') });
  expect((await propose('fresh 0', 'another address')).status).toBe(429);
  expect((await propose('honest', 'another address')).status).toBe(201);
  await expectTrueWait(stopped, () => propose('fresh 9', 'one address'));
  expect(rig.storage('fair').list('address/')).toHaveLength(1);
});

test("a listed author keeps a reserve when strangers have filled the tree's day, even from their address", async () => {
  const author = await keyNamed('author');
  await start({ PETRI_MB_PER_DAY: '1' }, { keys: { authors: [author.pub] } });
  const { id: node } = await planted.propose(BODIES.win, { by: 'owner' });
  const { genesis } = await rig.client.tree('fair');
  const [reply] = addReplies();
  const replication = async (n) => {
    const tape = { protocol: 'petri/tape/1', model: 'sample', replies: [{ ...reply, text: `${n}`.padEnd(60_000) }] };
    const body = { type: 'ReplicationRecorded', tree: 'fair', genesis, node, model: 'sample', last: false };
    return post(signed(await keyNamed(`stranger ${n}`), { ...body, tape: pack(tape).id }, [tape]), `address ${n}`);
  };
  let n = 0;
  while ((await replication(n)).status === 201) n++;
  expect((await replication(n)).detail).toContain('0.75 MB a day, and keeps the rest');
  const large = `// ${'x'.repeat(100_000)}\n${BODIES.tie}`;
  expect((await propose('author', 'address 0', large)).status).toBe(201);
});

test("a key's share of the waiting places is bounded, and so is an address's", async () => {
  await start();
  const statuses = [];
  for (let n = 0; n < 15; n++) statuses.push((await propose('flooder', 'one address')).status);
  expect(statuses).toEqual([...Array(13).fill(201), 429, 429]);
  expect((await propose('fresh', 'one address')).detail).toContain('13 versions waiting');
  for (const name of ['second', 'third']) expect((await propose(name, `${name}'s address`)).status).toBe(201);
  await rig.settle();
  expect((await propose('flooder', 'one address')).status).toBe(201);
});

test('a limit that no wait would lift gives no time to come back', async () => {
  await start({ PETRI_VERSIONS_PER_DAY: '0' });
  expect(await propose('author', 'anywhere')).toMatchObject({ status: 429, wait: null });
});

test.each([
  ['key', { PETRI_WRITES_PER_KEY: '2' }],
  ['address', { PETRI_WRITES_PER_ADDRESS: '2' }],
])("the writes a minute of a %s outlast the ledger's memory", async (_, settings) => {
  const recorder = await keyNamed('recorder');
  await start(settings, { keys: { recorders: [recorder.pub] } });
  const write = () => post(tapeRequest(planted, recorder), 'one address');
  for (let n = 0; n < 2; n++) {
    expect((await write()).status).toBe(201);
    vi.setSystemTime(Date.now() + 15_000);
  }
  const refused = await write();
  expect(refused).toMatchObject({ code: 'rate-limited', wait: '30' });
  await expectTrueWait(refused, write);
});

test('a write that a quota refuses leaves nothing in the bucket', async () => {
  await start({ PETRI_VERSIONS_PER_DAY: '0' });
  const stored = rig.files.size;
  expect([(await propose('stranger', 'somewhere')).code, rig.files.size]).toEqual(['quota-exceeded', stored]);
});
