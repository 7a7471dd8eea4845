import { afterAll, expect, test } from 'vitest';
import { PetriClient } from '../../client/client.ts';
import { BODIES, indexFile, keyNamed, plant, startHost } from '../kits/host.ts';
import { accept, expectProblem, expectSound, postEntry, tapeRequest } from './calls.ts';

const host = await startHost({ PETRI_WRITES_PER_KEY: '2' });
afterAll(() => host.stop());

test('a Durable Object that is evicted after every request loses nothing', async () => {
  const recorder = await keyNamed('recorder');
  const { tree, ...planted } = await plant(host, { keys: { recorders: [recorder.pub] } });
  // Enough entries for a snapshot.
  const tapes = await Promise.all(Array.from({ length: 40 }, () => tapeRequest({ tree }, planted.owner)));
  const receipts = [];
  for (const tape of tapes) receipts.push(await accept(host, tape));

  const send = async (path, call) => {
    // Some requests, such as for an object, wake no ledger.
    await host.evict(tree).catch((error) => expect(error.message).toContain('not currently running'));
    return fetch(host.url + path, call);
  };
  const evicting = { ...host, client: new PetriClient({ url: host.url, send }) };
  expect(await evicting.client.post(tapes[3].envelope, tapes[3].objects)).toMatchObject(receipts[3]);
  const idea = { parent: 'root', area: 'loop', motif: 'again', hypothesis: 'The second reply is better.' };
  const { id } = await evicting.client.propose(tree, await keyNamed('author'), {
    ...idea,
    files: [indexFile(BODIES.win)],
  });
  expect(await evicting.client.checked(tree, id)).toMatchObject({ code: 'INSUFFICIENT_VERIFICATIONS' });
  await planted.verify(id);
  expect(await evicting.client.version(tree, id.slice(0, 8))).toMatchObject({ status: 'accepted' });

  for (let i = 0; i < 2; i++) await accept(host, tapeRequest({ tree }, recorder));
  await host.evict(tree);
  await expectProblem(postEntry(host, await tapeRequest({ tree }, recorder)), 429, 'rate-limited');
  await expectSound(evicting, tree);
  expect(host.logs.filter((line) => line.includes('"level":"error"'))).toEqual([]);
});
