// The real app, ledger and consumer in this process, on SQLite. The test decides what fails, and when time passes.

import { DatabaseSync } from 'node:sqlite';
import { beforeAll, expect, vi } from 'vitest';
import { PetriClient } from '../../../client/client.ts';
import { ADMIN_TOKEN, OPEN_SETTINGS, seedNamed } from '../../../tests/kits/host.ts';
import { auditEntries } from '../../../tree/audit/audit.ts';
import { LedgerStorage } from '../../db/ledger-storage.ts';
import { openObjects } from '../../db/old-layout.ts';
import { shortHash } from '../../db/replies.ts';
import { localSql, sqliteDatabase } from '../../db/sqlite.ts';
import { memoryBucket, memoryDatabase } from '../../db/testing/memory.ts';
import { app } from '../../http/app.ts';
import { consume } from '../../jobs/consumer.ts';
import { readConfig } from '../../platform/config.ts';
import { bucketStore } from '../../platform/object-store.ts';
import { Ledger } from '../ledger.ts';
import { answerCall } from '../remote.ts';
import { Snapshot } from '../snapshot/snapshot.ts';
import { sandboxOf, thriftySandbox } from './sandbox.ts';

/** Call it at the top of a test file. The clock then moves only when a rig moves it, and the server's log is kept quiet. */
export function useRigClock() {
  beforeAll(() => {
    vi.useFakeTimers({ toFake: ['Date'] });
    for (const level of ['log', 'error']) vi.spyOn(console, level).mockImplementation(() => {});
  });
}

/** So short that a wake in any story starts from a snapshot, and often has an entry to fold on top. */
const SNAPSHOT_LAG = 2;

function requireHostedLimits(queries) {
  for (const { sql, params } of queries) {
    const largest = Math.max(0, ...params.map((param) => Buffer.byteLength(String(param))));
    if (params.length > 100 || sql.length > 100_000 || largest > 2_000_000) throw new Error(`Over D1's limits: ${sql}`);
  }
}

/** Such as "entries+work" for a batch that writes those tables, or "read". */
function pointOf(queries) {
  const tables = queries.flatMap(({ sql }) => /^(?:insert into|delete from|update) "(\w+)"/.exec(sql)?.[1] ?? []);
  return [...new Set(tables)].sort().join('+') || 'read';
}

/** `stored` is a database to start from. */
export async function startRig(settings = {}, stored = undefined) {
  const config = readConfig({ ...OPEN_SETTINGS, PETRI_HOST_KEY: seedNamed('host'), ...settings });
  const rig = {
    /** Stands around every trip out of the process. It may throw before `run`, after it, or never call it. */
    around: (_point, run) => run(),
    evicts: true,
    /** The address that requests come from. */
    address: 'rig',
    queue: [],
    /** The bucket's bytes, by key. */
    files: new Map(),
    alarms: new Map(),
    queries: 0,
    /** The most queries that one request has made. */
    mostQueries: 0,
  };
  let life;
  // What a process does after its crash never reaches the outside.
  const outside = async (mine, point, run, detail) => {
    if (mine !== life) throw new Error('The process has died.');
    const result = await rig.around(point, run, detail);
    if (mine !== life) throw new Error('The process has died.');
    return result;
  };
  const { sqlite } = await memoryDatabase(undefined, stored);
  const local = localSql(new DatabaseSync(':memory:'));
  const storageOf = (mine, tree) => {
    const run = (...query) => {
      if (mine !== life) throw new Error('The process has died.');
      return local.run(...query);
    };
    return new LedgerStorage({ ...local, run }, tree);
  };
  rig.storage = (tree) => new LedgerStorage(local, tree);

  /** Loses everything in memory, the queue included. The database, the ledgers' storage and the alarms stay. */
  rig.crash = () => {
    const mine = { ledgers: new Map() };
    life = mine;
    rig.queue.length = 0;
    const db = sqliteDatabase(sqlite, (queries, run) => {
      requireHostedLimits(queries);
      rig.queries += queries.length;
      return outside(mine, pointOf(queries), run, queries);
    });
    const objects = openObjects(
      memoryBucket(rig.files, (...trip) => outside(mine, ...trip)),
      db,
    );
    const enqueue = (message) => outside(mine, 'enqueue', () => void rig.queue.push(structuredClone(message)));
    const wakeAt = (tree, time) =>
      outside(mine, 'alarm', () => void rig.alarms.set(tree, Math.min(time, rig.alarms.get(tree) ?? time)));
    rig.ledger = (tree) => {
      if (!mine.ledgers.has(tree)) {
        const storage = storageOf(mine, tree);
        const runtime = { db, objects, config, enqueue, storage, wakeAt: (time) => wakeAt(tree, time) };
        mine.ledgers.set(tree, new Ledger(tree, runtime, new Snapshot(storage, SNAPSHOT_LAG)));
      }
      return mine.ledgers.get(tree);
    };
    const { ledger } = rig;
    let underWay = 0;
    /** One step of a ledger's life. As on Cloudflare, it may be evicted whenever it has nothing to do. */
    const step = async (tree, work) => {
      underWay++;
      try {
        return await work(ledger(tree));
      } finally {
        if (--underWay === 0 && rig.evicts) mine.ledgers.clear();
      }
    };
    rig.step = step;
    rig.platform = {
      db,
      objects,
      config,
      enqueue,
      sandbox: sandboxOf((operation, job) => outside(mine, 'sandbox', () => thriftySandbox[operation](job), job)),
      callLedger: (tree, method, args) =>
        outside(mine, `call ${method}`, () => step(tree, (open) => answerCall(open, method, structuredClone(args)))),
    };
  };
  rig.crash();

  /** Fires the next alarm, however far off it is. A runtime keeps an alarm until its handler has returned. */
  rig.fireAlarm = async () => {
    const [tree, time] = [...rig.alarms].sort((a, b) => a[1] - b[1])[0];
    vi.setSystemTime(Math.max(Date.now(), time));
    rig.alarms.delete(tree);
    const mine = life;
    const ended = await rig
      .step(tree, (open) => open.tick())
      .then(
        () => mine === life,
        () => false,
      );
    if (!ended) rig.alarms.set(tree, Date.now() + 2000);
  };

  /** Runs the queue and the alarms, and nothing else, until neither has anything left. */
  rig.settle = async () => {
    for (let steps = 0; rig.queue.length + rig.alarms.size > 0; steps++) {
      if (steps > 500) throw new Error('The ledger never comes to rest.');
      await (rig.queue.length > 0 ? consume(rig.platform, rig.queue.shift()) : rig.fireAlarm());
    }
  };

  async function request(path, call) {
    const before = rig.queries;
    const response = await app.fetch(new Request(`http://localhost${path}`, call), {
      platform: rig.platform,
      address: rig.address,
    });
    rig.mostQueries = Math.max(rig.mostQueries, rig.queries - before);
    return response;
  }

  // As the client does, but with no pauses.
  async function send(path, call) {
    for (let tries = 1; ; tries++) {
      const response = await request(path, call);
      if (response.status < 500 || tries === 10) return response;
    }
  }

  rig.request = request;
  rig.client = new PetriClient({ url: 'http://localhost', token: ADMIN_TOKEN, send });
  rig.client.checked = async (tree, ref) => {
    await rig.settle();
    return rig.client.version(tree, ref);
  };
  rig.sandbox = thriftySandbox;
  /** The objects, past whatever the test has put around the bucket. */
  rig.objects = bucketStore(memoryBucket(rig.files));
  rig.rows = (sql, ...params) => sqlite.prepare(sql).all(...params);

  /** Audits what is stored, past the app, with all that is derived from it. Gives the state, the log and its objects. */
  rig.audit = async (tree) => {
    const rows = rig.rows('select line, facts from entries where tree = ? order by seq', tree);
    const lines = rows.map((row) => row.line);
    const source = rig.objects.get;
    const objects = [];
    let state;
    for await (const audited of auditEntries(undefined, lines, source, (object) => void objects.push(object))) {
      expect(audited.problems).toEqual([]);
      expect(rows[audited.entry.seq - 1].facts).toBe(JSON.stringify(audited.facts));
      state = audited.state;
    }
    const indexed = rig.rows('select indexed from tape_lists where name = ?', tree)[0]?.indexed ?? 0;
    const slots = new Set();
    for (const [i, { id }] of state.tapes.slice(0, indexed).entries()) {
      for (const { request, run, repeat } of JSON.parse(await source(id)).replies)
        slots.add([shortHash(request), run, repeat, i + 1].join());
    }
    const filed = 'select request, run, repeat, place from slots join tape_lists on id = list where name = ?';
    expect(new Set(rig.rows(filed, tree).map((row) => Object.values(row).join()))).toEqual(slots);
    return { tree, state, lines, objects };
  };
  return rig;
}

/** Makes the nth trip through `point` fail. `lost` never arrives, and `stored` arrives but is reported as failed. */
export function failAt(rig, point, nth, how, { crash = false, times = 1 } = {}) {
  const fault = { met: 0, fired: 0 };
  rig.around = async (at, run) => {
    if (at !== point || ++fault.met < nth || fault.fired === times) return run();
    fault.fired++;
    if (how === 'stored') await run();
    if (crash) rig.crash();
    throw new Error(`${point} failed`);
  };
  return fault;
}
