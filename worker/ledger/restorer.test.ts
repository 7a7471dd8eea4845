import { beforeAll, expect, test } from 'vitest';
import { bulkObjects, restoreTree } from '../../client/backups.ts';
import { postReplies } from '../../client/owner.ts';
import { canonical } from '../../schema/canonical.ts';
import { addReplies, BODIES, keyNamed, plant, seedNamed } from '../../tests/kits/host.ts';
import { auditLog } from '../../tree/audit/audit.ts';
import { nextEntry } from '../../tree/rules/chain.ts';
import { failAt, startRig, useRigClock } from './testing/rig.ts';
import { submit } from './testing/story.ts';

useRigClock();

const tree = 'moved';
let origin;
let planted;
let backup;
let unchecked;

/** It has enough tapes for a restore to take two parts, and its last version has no check. */
beforeAll(async () => {
  origin = await startRig();
  planted = await plant(origin, { tree });
  for (let n = 0; n < 17; n++) {
    const replies = addReplies({ tasks: 1, text: () => `A later reply, ${n}, to a slot that is filled.` });
    await postReplies(origin.client, planted.owner, planted.settings, replies, 'sample');
  }
  await planted.verify((await planted.propose(BODIES.win)).id);
  unchecked = await submit(origin.client, tree, BODIES.tie);
  backup = await origin.audit(tree);
});

const restore = (rig, what = backup) => restoreTree(rig.client.connection, what);

/** Leaves the first part of a restore on a server. */
async function interrupt(rig) {
  const stop = () => {
    throw new Error('Interrupted.');
  };
  await expect(restoreTree(rig.client.connection, backup, stop)).rejects.toThrow('Interrupted.');
  expect(rig.rows('select 1 from entries').length).toBeGreaterThan(10);
}

test.each([
  ['its objects', 'bucket put'],
  ['its first entries', 'entries+trees', 1],
  ['its last entries', 'entries+trees', 2],
  ['the alarm', 'alarm', 3],
  ['the call to the ledger', 'call restore', 2],
  ['the last call to the ledger', 'call restore', 3],
])('a restore ends whole when the write of %s fails', async (_what, point, nth = 1) => {
  for (const [how, crash] of [['lost'], ['stored'], ['stored', true]]) {
    const rig = await startRig();
    const fault = failAt(rig, point, nth, how, { crash });
    await restore(rig);
    expect([fault.fired, (await rig.audit(tree)).lines]).toEqual([1, backup.lines]);
    expect(await rig.client.digest(tree)).toEqual(await origin.client.digest(tree));
    await rig.settle();
    expect((await rig.audit(tree)).state.unscored.size).toBe(0);
  }
});

test('nothing of an unfinished restore is served, and running it again goes on from where it was', async () => {
  const rig = await startRig();
  await interrupt(rig);
  rig.crash();
  expect(await rig.client.trees()).toEqual([]);
  for (const path of ['', '/log', '/digest', '/digest?at=1'])
    expect((await rig.request(`/v1/trees/${tree}${path}`)).status).toBe(404);
  const reached = [];
  await restoreTree(rig.client.connection, backup, (seq) => reached.push(seq));
  expect([reached, (await rig.audit(tree)).lines]).toEqual([[backup.lines.length], backup.lines]);
});

test('an unfinished restore gives way to another export, and to a new tree of its name', async () => {
  const [first, second] = [await startRig(), await startRig()];
  await interrupt(first);
  const older = { ...backup, lines: backup.lines.slice(0, 4) };
  await restore(first, older);
  expect((await first.audit(tree)).lines).toEqual(older.lines);

  await interrupt(second);
  await plant(second, { tree, title: 'Another tree' });
  await expect(restore(second)).rejects.toMatchObject({ code: 'conflict' });
  expect((await second.audit(tree)).lines).toHaveLength(4);
});

test('a restore does not call a tree whole that has lost an entry', async () => {
  const rig = await startRig();
  await restore(rig);
  rig.rows('delete from entries where seq = 3');
  await expect(restore(rig)).rejects.toThrow('has lost an entry');
});

test('a tree that is created while a part is being audited is left alone', async () => {
  const rig = await startRig();
  await interrupt(rig);
  rig.around = async (point, run) => {
    if (point !== 'entries+trees') return run();
    rig.around = (_point, next) => next();
    await plant(rig, { tree, title: 'Another tree' });
    return run();
  };
  await expect(restore(rig)).rejects.toMatchObject({ code: 'conflict' });
  expect((await rig.audit(tree)).lines).toHaveLength(4);
});

test('the server audits for itself, and serves no tree that fails', async () => {
  const rig = await startRig();
  const { id } = backup.objects.find(({ body }) => body.includes('petri/trace/1'));
  const objects = backup.objects.filter((object) => object.id !== id);
  await expect(restore(rig, { ...backup, objects })).rejects.toThrow(`Entry 4: Object ${id} is missing.`);

  const [before, last] = backup.lines.slice(-2).map((line) => JSON.parse(line));
  const forged = canonical(nextEntry(before, { ...last.envelope, sig: before.envelope.sig }, 0));
  await expect(restore(rig, { ...backup, lines: backup.lines.with(-1, forged) })).rejects.toThrow(/signature/);
  await expect(restore(rig, { ...backup, tree: 'renamed' })).rejects.toThrow(/are of tree moved/);
  expect(await rig.client.trees()).toEqual([]);
  await expect(restore(await startRig({ PETRI_READ_ONLY: '1' }))).rejects.toMatchObject({ code: 'read-only' });
});

test('under another host key, a version with no check waits until the owner moves the tree', async () => {
  const rig = await startRig({ PETRI_HOST_KEY: seedNamed('new host') });
  await restore(rig);
  expect(await rig.client.checked(tree, unchecked)).toMatchObject({ code: 'UNCHECKED', checkDue: false });
  const keys = { ...planted.settings.keys, host: (await keyNamed('new host')).pub };
  failAt(rig, 'entries', 1, 'stored', { crash: true });
  await rig.client.append(planted.owner, { type: 'KeysChanged', tree, revision: 1, keys });
  await rig.settle();
  expect((await rig.audit(tree)).state.byId.get(unchecked).check).toMatchObject({ outcome: 'ok', deltaMedianBp: 0 });
});

test("an audit finds a server's missing and altered objects, and restoring an export mends them", async () => {
  const rig = await startRig();
  await restore(rig);
  const [missing, altered] = backup.objects.slice(-2).map(({ id }) => id);
  rig.files.delete(`${missing}.br`);
  await rig.objects.put([{ id: altered, body: `${await rig.objects.get(altered)} ` }]);
  const problems = async () => (await auditLog(backup.lines, bulkObjects(rig.client.connection))).problems.join();
  expect(await problems()).toMatch(new RegExp(`^(?=.*${missing} is missing)(?=.*${altered} is altered)`));
  expect([await restore(rig), await problems()]).toEqual([false, '']);
});

test('an audit fetches each object once, and many in a request', async () => {
  const paths = [];
  const { connection } = origin.client;
  const counted = { json: (schema, path) => paths.push(path) && connection.json(schema, path) };
  expect((await auditLog(backup.lines, bulkObjects(counted))).ok).toBe(true);
  const asked = paths.flatMap((path) => path.split('=')[1].split(','));
  expect(asked.toSorted()).toEqual(backup.objects.map(({ id }) => id).toSorted());
  expect(paths.length).toBeLessThan(10);
});

test('a tree that is larger than a request moves within the limits of a request and of hosted D1', async () => {
  const [from, to] = [await startRig(), await startRig()];
  const { owner, settings } = await plant(from, { tree });
  const text = (n, run) => `${n}${run}\u2028${'"測'.repeat(190_000)}`;
  await postReplies(from.client, owner, settings, addReplies({ tasks: 3, repeats: 1, prefix: 'Long', text }), 'sample');
  const large = await from.audit(tree);
  expect(Buffer.byteLength(large.objects.map(({ body }) => body).join(''))).toBeGreaterThan(8 * 2 ** 20);
  await restore(to, large);
  expect((await auditLog(large.lines, bulkObjects(to.client.connection))).ok).toBe(true);
  expect(to.mostQueries).toBeLessThan(1000);
});
