import { beforeEach, expect, test } from 'vitest';
import { contentId } from '../../../schema/ids.ts';
import { BODIES, keyNamed, plant } from '../../../tests/kits/host.ts';
import { rerunChecks } from '../../../verifier/rerun-checks.ts';
import { failAt, startRig, useRigClock } from '../../ledger/testing/rig.ts';
import { repliesFor, TWO_CHUNKS, useSmallChunks } from '../../ledger/testing/story.ts';

useRigClock();
useSmallChunks();

const tree = 'replicated';
let rig;
let node;

beforeEach(async () => {
  rig = await startRig();
  node = (await (await plant(rig, { tree, ...TWO_CHUNKS, replies: repliesFor() })).propose(BODIES.win)).id;
});

/** Gives the replication once the host has nothing left to do. */
async function replicate(replies, before = () => {}) {
  const tape = { protocol: 'petri/tape/1', model: 'sample', replies };
  const body = { type: 'ReplicationRecorded', tree, node, model: 'sample', tape: contentId(tape), last: true };
  await rig.client.append(await keyNamed('stranger'), body, [tape]);
  before();
  const [replication] = (await rig.client.checked(tree, node)).replications;
  expect([
    rig.rows('select * from work'),
    rig.rows('select * from slots where list not in (select id from tape_lists where name = ?)', tree),
  ]).toEqual([[], []]);
  return replication;
}

test('a replication is scored from its own replies, through a crash between its parts, as a verifier scores it', async () => {
  let fault;
  const wrong = repliesFor({ text: () => 'function add() {}' });
  const replication = await replicate(wrong, () => {
    fault = failAt(rig, 'work', 1, 'stored', { crash: true });
  });
  expect([fault.fired, replication]).toMatchObject([1, { state: 'ok', scoreBp: 0, gained: 0, held: false }]);
  const { state } = await rig.audit(tree);
  expect(await rerunChecks(state, rig.client.objects, rig.sandbox)).toMatchObject({ replications: 1, problems: [] });
});

test("a reply that a replication lacks is not taken from the tree's tape", async () => {
  expect(await replicate(repliesFor().slice(1))).toMatchObject({ state: 'not-scored' });
});
