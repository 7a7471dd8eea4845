import { expect, test, vi } from 'vitest';
import { PetriClient } from '../../../client/client.ts';
import { ADMIN_TOKEN } from '../../../tests/kits/host.ts';
import { startRig, useRigClock } from '../../ledger/testing/rig.ts';

useRigClock();

const statusesOf = async (count, request) => Array.fromAsync({ length: count }, async () => (await request()).status);

test('an address gets so many requests a minute, found or not, and then a true time to come back', async () => {
  const rig = await startRig({ PETRI_REQUESTS_PER_ADDRESS: '4' });
  expect(await statusesOf(2, () => rig.request('/v1/trees/nope'))).toEqual([404, 404]);
  vi.setSystemTime(Date.now() + 20_000);
  expect(await statusesOf(3, () => rig.request('/v1/trees'))).toEqual([200, 200, 429]);
  expect((await rig.request('/')).headers.get('retry-after')).toBe('40');
  expect((await rig.request('/v1/trees', { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })).status).toBe(200);
  rig.address = 'another';
  expect((await rig.request('/v1/trees')).status).toBe(200);
  rig.address = 'rig';
  vi.setSystemTime(Date.now() + 40_000);
  expect((await rig.request('/v1/trees')).status).toBe(200);
});

test.each(['/v1/trees', '/v1/trees/any/entries', '/v1/trees/any/proposals', '/mcp'])(
  'an address that keeps posting nonsense to %s may only read',
  async (path) => {
    const rig = await startRig({ PETRI_BAD_REQUESTS_PER_ADDRESS: '2' });
    expect(await statusesOf(3, () => rig.request(path, { method: 'POST', body: '{' }))).toEqual([400, 400, 429]);
    expect((await rig.request('/v1/trees')).status).toBe(200);
  },
);

test('the client waits out a limit on its reads, and leaves a limit on a write to its caller', async () => {
  const problem = JSON.stringify({ code: 'rate-limited', detail: 'Wait.' });
  const limited = () => new Response(problem, { status: 429, headers: { 'retry-after': '1' } });
  const send = vi
    .fn()
    .mockReturnValueOnce(limited())
    .mockReturnValueOnce(new Response('read'))
    .mockReturnValueOnce(limited());
  const { connection } = new PetriClient({ url: 'a server', send });
  expect(await connection.text('/')).toBe('read');
  await expect(connection.text('/', {})).rejects.toMatchObject({ code: 'rate-limited', retryAfter: 1 });
});

test('a request for many objects counts as one more for every ten', async () => {
  const rig = await startRig({ PETRI_REQUESTS_PER_ADDRESS: '22' });
  const path = `/v1/objects?ids=${Array(100).fill('0'.repeat(64))}`;
  expect(await statusesOf(3, () => rig.request(path))).toEqual([200, 200, 429]);
});
