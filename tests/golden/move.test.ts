// The databases that the releases wrote, moving to the bucket while they are read and killed.

import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test, vi } from 'vitest';
import { canonical } from '../../schema/canonical.ts';
import { storedState } from '../../worker/db/entries.ts';
import { migrate } from '../../worker/db/migrate.ts';
import { moveStep } from '../../worker/db/old-layout.ts';
import { storedReplies } from '../../worker/db/replies.ts';
import { sqliteDatabase } from '../../worker/db/sqlite.ts';
import { readMigrations } from '../../worker/db/testing/migrations.ts';
import { consume } from '../../worker/jobs/consumer.ts';
import { runScheduled } from '../../worker/jobs/scheduled.ts';
import { startRig, useRigClock } from '../../worker/ledger/testing/rig.ts';
import { releasedDatabase } from './tables.ts';

useRigClock();

const objectsIn = (sqlite) => sqlite.prepare('select id, body from objects order by rowid').all();
const oldRows = (rig) => rig.rows('select (select count(*) from objects) + (select count(*) from replies) as n')[0].n;

/** A tick of the cron, and all the moving that follows from it. */
async function runMove(rig) {
  await runScheduled(rig.platform);
  while (rig.queue[0]?.job === 'move') await consume(rig.platform, rig.queue.shift());
}

/** Kills the process at its nth trip to the database, the bucket or the queue, before or after that trip arrives. */
function killAt(rig, nth, arrives) {
  const kill = { fired: false };
  let trips = 0;
  rig.around = async (_point, run) => {
    if (++trips !== nth) return run();
    if (arrives) await run();
    kill.fired = true;
    rig.crash();
    throw new Error('Killed.');
  };
  return kill;
}

async function expectAll(store, objects) {
  const bodies = await Promise.all(objects.map(({ id }) => store.get(id)));
  expect(objects.filter(({ body }, i) => body !== bodies[i]).map(({ id }) => id)).toEqual([]);
}

/** Thirty of a release's objects, which take two steps, and a few of its replies. */
function smallDatabase(objects) {
  const sqlite = new DatabaseSync(':memory:');
  sqlite.exec(`${readMigrations()[0].text}; create table d1_migrations (id integer primary key, name text unique);
    insert into d1_migrations (name) values ('0000_init.sql')`);
  for (const { id, body } of objects) sqlite.prepare('insert into objects values (?, ?)').run(id, body);
  return sqlite;
}

const FEW = objectsIn(releasedDatabase('format-1'))
  .filter(({ body }) => body.length < 1000)
  .slice(0, 30);

test.each([
  ['before', false],
  ['after', true],
])('a kill just %s any one trip of the move loses nothing, and the next tick ends it', async (_when, arrives) => {
  let nth = 0;
  for (let kill; kill?.fired !== false; ) {
    const rig = await startRig({}, smallDatabase(FEW));
    rig.rows("insert into replies values ('tree', 'request', 0, 0, 1, '{}')");
    kill = killAt(rig, ++nth, arrives);
    await runMove(rig);
    rig.around = (_point, run) => run();
    await expectAll(rig.platform.objects, FEW);
    await runMove(rig);
    expect(oldRows(rig)).toBe(0);
    await expectAll(rig.objects, FEW);
  }
  expect(nth).toBeGreaterThan(2 * FEW.length);
});

describe.each([
  // Its host key is in its database.
  ['format-1', 1, { PETRI_HOST_KEY: '' }],
  ['format-2', 2, {}],
])("%s's database", (name, trees, settings) => {
  test('is served whole through kill after kill, and then gives each slot the reply that it gave before', async () => {
    const sqlite = releasedDatabase(name);
    const objects = objectsIn(sqlite);
    const replies = sqlite.prepare('select * from replies').all();
    const rig = await startRig(settings, sqlite);
    const names = (await rig.client.trees()).map(({ tree }) => tree);
    let kills = 0;
    for (; oldRows(rig) > 0; kills++) {
      killAt(rig, 40 + 7 * kills, kills % 2 === 0);
      await runMove(rig);
      rig.around = (_point, run) => run();
      await expectAll(rig.platform.objects, objects);
    }
    expect([kills > 2, names.length >= trees, replies.length > 0]).toEqual([true, true, true]);
    await expectAll(rig.objects, objects);

    for (const tree of names) {
      await rig.step(tree, (ledger) => ledger.tick());
      const state = await storedState(rig.platform.db, tree);
      const before = replies.filter((row) => row.tree === tree).map(({ body }) => JSON.parse(body));
      const everySlot = { tree, runs: 1e6, budget: { calls: 1e6 } };
      const now = await storedReplies(rig.platform.db, rig.objects.get, everySlot, state.tapes.length)(before);
      expect(now.map(canonical).sort()).toEqual(before.map(canonical).sort());
    }
  });
});

test('an object that moves between the read of the bucket and the read of the database is found', async () => {
  for (const read of ['get', 'has']) {
    const rig = await startRig({}, smallDatabase(FEW));
    rig.around = async (_point, run) => {
      const absent = await run();
      rig.around = (_next, go) => go();
      await runMove(rig);
      return absent;
    };
    expect(await rig.platform.objects[read](FEW[0].id)).toBeTruthy();
    expect(oldRows(rig)).toBe(0);
  }
});

test('an object that a worker of the last release adds after the move is served, and moved at the next tick', async () => {
  const rig = await startRig();
  const [{ id, body }] = FEW;
  expect(await rig.platform.objects.get(id)).toBeUndefined();
  const { queries } = rig;
  expect([await rig.platform.objects.has(id), rig.queries]).toEqual([false, queries]);
  rig.rows('insert into objects values (?, ?)', id, body);
  vi.setSystemTime(Date.now() + 2000);
  expect(await rig.platform.objects.get(id)).toBe(body);
  await runMove(rig);
  expect(await rig.objects.get(id)).toBe(body);
});

test('a damaged row does not replace the object that a restore has mended', async () => {
  const rig = await startRig({}, smallDatabase([{ id: FEW[0].id, body: 'damaged' }]));
  await rig.platform.objects.put([FEW[0]]);
  await runMove(rig);
  expect([oldRows(rig), await rig.platform.objects.get(FEW[0].id)]).toEqual([0, FEW[0].body]);
});

test('a read-only server moves nothing', async () => {
  const rig = await startRig({ PETRI_READ_ONLY: '1' }, smallDatabase(FEW));
  await runMove(rig);
  await consume(rig.platform, { job: 'move' });
  expect([oldRows(rig), rig.files.size]).toEqual([FEW.length, 0]);
});

test('a step holds a few megabytes, however large the objects are', async () => {
  const large = Array.from({ length: 9 }, (_, n) => ({ id: `${n}`, body: `${n}`.repeat(1e6) }));
  const rig = await startRig({}, smallDatabase(large));
  await moveStep(rig.platform.db, rig.platform.objects);
  expect([rig.files.size, oldRows(rig)]).toEqual([4, 5]);
});

test('the traces of a check that was under way are kept, and still count toward the quota', async () => {
  const sqlite = smallDatabase([]);
  sqlite.prepare("insert into work values ('tree', 'node', 1, 0, '{}', ?, ?)").run(FEW[0].id, FEW[0].body);
  const rig = await startRig({}, sqlite);
  expect(await rig.platform.objects.get(FEW[0].id)).toBe(FEW[0].body);
  expect(rig.rows('select trace_bytes as bytes from work')).toEqual([{ bytes: Buffer.byteLength(FEW[0].body) }]);
});

test('a database that is full makes its own room to be migrated', async () => {
  const sqlite = releasedDatabase('format-2');
  sqlite.exec('vacuum');
  sqlite.exec(`pragma max_page_count = ${sqlite.prepare('pragma page_count').get().page_count}`);
  expect(() => sqlite.exec('create table more (a)')).toThrow('full');
  await migrate(sqliteDatabase(sqlite), readMigrations());
  expect(sqlite.prepare('select * from slots').all()).toEqual([]);
});
