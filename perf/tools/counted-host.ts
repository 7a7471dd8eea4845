// The host's own ledger and consumer in this process, on a D1 that counts rows and a queue that can be simulated.

import { readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { drizzle } from 'drizzle-orm/sqlite-proxy';
import { packagePath } from '../../cli/files/package.ts';
import { directSandbox } from '../../sandbox/direct.ts';
import { LedgerStorage } from '../../worker/db/ledger-storage.ts';
import { migrate } from '../../worker/db/migrate.ts';
import { localSql, type Query } from '../../worker/db/sqlite.ts';
import { readMigrations } from '../../worker/db/testing/migrations.ts';
import type { SimulatedHost } from '../../worker/jobs/check/testing/consumers.ts';
import { Ledger } from '../../worker/ledger/ledger.ts';
import { answerCall } from '../../worker/ledger/remote.ts';
import type { CheckMessage } from '../../worker/platform/check-key.ts';
import { readConfig } from '../../worker/platform/config.ts';
import { type Bucket, bucketStore } from '../../worker/platform/object-store.ts';
import type { Platform } from '../../worker/platform/platform.ts';
import { HOST_SEED } from './made-tree.ts';

/** Running totals. `bytes` is the database's size. */
export interface Counts {
  bytes: number;
  rowsRead: number;
  rowsWritten: number;
  bucketBytes: number;
  bucketReads: number;
  bucketWrites: number;
  messages: number;
  cpuMs: number;
}

export interface CountedHost extends SimulatedHost {
  counts(): Counts;
}

interface D1Answer {
  results: object[];
  meta: { rows_read: number; rows_written: number; size_after: number };
}

const sandbox = directSandbox((name) => readFileSync(packagePath(`dist/${name}`)));

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** `d1` is the address of a server that runs `d1-worker.ts`. The host holds the one tree. */
export async function countedHost(d1: string, tree: string): Promise<CountedHost> {
  const counts = {
    bytes: 0,
    rowsRead: 0,
    rowsWritten: 0,
    bucketBytes: 0,
    bucketReads: 0,
    bucketWrites: 0,
    messages: 0,
  };
  async function batch(queries: Query[]): Promise<{ rows: unknown[] }[]> {
    // This process can be busy for longer than workerd keeps an idle connection.
    const response = await fetch(d1, {
      method: 'POST',
      headers: { connection: 'close' },
      body: JSON.stringify(queries),
    });
    const answers: D1Answer[] = await response.json();
    return answers.map(({ results, meta }) => {
      counts.bytes = meta.size_after;
      counts.rowsRead += meta.rows_read;
      counts.rowsWritten += meta.rows_written;
      return { rows: results.map(Object.values) };
    });
  }
  const db = drizzle(async (sql, params, method) => (await batch([{ sql, params, method }]))[0] ?? { rows: [] }, batch);
  await migrate(db, readMigrations());

  const files = new Map<string, Uint8Array>();
  const bucket: Bucket = {
    async get(key) {
      counts.bucketReads++;
      return files.get(key);
    },
    has: async (key) => (await bucket.get(key)) !== undefined,
    async put(key, bytes) {
      counts.bucketWrites++;
      counts.bucketBytes += bytes.length;
      files.set(key, bytes);
    },
  };

  const queue: CheckMessage[] = [];
  let alarm = Number.POSITIVE_INFINITY;
  const platform: Platform = {
    db,
    objects: bucketStore(bucket),
    sandbox,
    config: readConfig({ PETRI_HOST_KEY: HOST_SEED, PETRI_OWNERS: '*' }),
    callLedger: (_tree, method, args) => answerCall(ledger, method, args),
    async enqueue(message) {
      counts.messages++;
      if (!('job' in message)) queue.push(message);
    },
  };
  const ledger: Ledger = new Ledger(tree, {
    ...platform,
    storage: new LedgerStorage(localSql(new DatabaseSync(':memory:')), tree),
    async wakeAt(time) {
      alarm = Math.min(alarm, time);
    },
  });
  async function ring(): Promise<void> {
    while (alarm <= Date.now()) {
      alarm = Number.POSITIVE_INFINITY;
      await ledger.tick();
    }
  }
  return { platform, queue, ring, workMs: cpuMs, counts: () => ({ ...counts, cpuMs: cpuMs() }) };
}
