// The host's own ledger and consumer in this process, on a D1 that counts rows and a queue that can be simulated.

import { readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { drizzle } from 'drizzle-orm/sqlite-proxy';
import { packagePath } from '../../cli/files/package.ts';
import { splitTape } from '../../model/tape.ts';
import { directSandbox } from '../../sandbox/direct.ts';
import { seal } from '../../schema/envelope.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { randomSeed, signerFromSeed } from '../../schema/keys.ts';
import type { Message, TreeCreated } from '../../schema/messages.ts';
import { type PetriObject, pack } from '../../schema/objects.ts';
import type { Reply } from '../../schema/tape.ts';
import { draftVersion } from '../../tree/rules/submission.ts';
import { LedgerStorage } from '../../worker/db/ledger-storage.ts';
import { migrate } from '../../worker/db/migrate.ts';
import { localSql, type Query } from '../../worker/db/sqlite.ts';
import { readMigrations } from '../../worker/db/testing/migrations.ts';
import { type SimulatedHost, simulate } from '../../worker/jobs/check/testing/consumers.ts';
import { Ledger } from '../../worker/ledger/ledger.ts';
import { answerCall, askNew } from '../../worker/ledger/remote.ts';
import { readConfig } from '../../worker/platform/config.ts';
import type { CheckMessage } from '../../worker/platform/messages.ts';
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
  /** The ids in its bucket, oldest first. */
  ids(): string[];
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
    if (!response.ok) throw new Error(await response.text());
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
  return {
    platform,
    queue,
    ring,
    workMs: cpuMs,
    ids: () => [...files.keys()].map((key) => key.slice(0, 64)),
    counts: () => ({ ...counts, cpuMs: cpuMs() }),
  };
}

/** The most that Cloudflare gives one queue. */
export const CONSUMERS = 250;

/** The root solves nothing, so that the version's traces are new and its check runs the leak probes. */
const IDLE = 'export const solve = async () => ({ files: [] });\n';

export interface Measured {
  tape: Counts;
  check: Counts;
  /** The longest chain of parts, in CPU time. */
  pathMs: number;
  /** The text of each object that the version added. */
  stored: string[];
}

const since = (before: Counts, now: Counts): Counts => ({
  bytes: now.bytes - before.bytes,
  rowsRead: now.rowsRead - before.rowsRead,
  rowsWritten: now.rowsWritten - before.rowsWritten,
  bucketBytes: now.bucketBytes - before.bucketBytes,
  bucketReads: now.bucketReads - before.bucketReads,
  bucketWrites: now.bucketWrites - before.bucketWrites,
  messages: now.messages - before.messages,
  cpuMs: now.cpuMs - before.cpuMs,
});

/** Makes the tree, and counts what its first version after the root costs: its replies, and then its check. */
export async function measureVersion(
  host: CountedHost,
  settings: TreeCreated,
  bench: PetriObject[],
  agent: SourceFile[],
  replies: Reply[],
): Promise<Measured> {
  const { platform } = host;
  const { tree } = settings;
  const owner = await signerFromSeed(randomSeed());
  async function append(body: Message, objects: PetriObject[]): Promise<void> {
    await askNew(platform, tree, 'append', { envelope: await seal(owner, body), objects: objects.map(pack) });
  }
  async function check(parent: string, harness: SourceFile[]): Promise<{ id: string; pathMs: number }> {
    const idea = { area: 'loop', motif: 'agent', hypothesis: 'An agent with tools passes more tasks.' } as const;
    const { body, objects } = draftVersion({ tree, bench: settings.bench, parent, author: owner.pub }, idea, harness);
    await append(body, objects);
    const pathMs = await simulate(host, CONSUMERS);
    const { scoreBp, reason } = await askNew(platform, tree, 'version', body.node);
    if (scoreBp === undefined) throw new Error(`The version was not scored: ${reason}`);
    return { id: body.node, pathMs };
  }

  await append(settings, bench);
  const idle = agent.map((file) => (file.path === 'harness/index.ts' ? { ...file, contents: IDLE } : file));
  const root = await check('root', idle);

  const [beforeTape, known] = [host.counts(), host.ids().length];
  for (const tape of splitTape(settings.model, replies)) {
    const about = { tree, tape: pack(tape).id, count: tape.replies.length };
    await append({ type: 'TapeRecorded', ...about, source: 'sample' }, [tape]);
    // The tape is indexed at the ledger's next tick.
    await askNew(platform, tree, 'tick');
  }
  const beforeCheck = host.counts();
  const { pathMs } = await check(root.id, agent);
  const counted = { tape: since(beforeTape, beforeCheck), check: since(beforeCheck, host.counts()), pathMs };
  const stored = await Promise.all(host.ids().slice(known).map(platform.objects.get));
  return { ...counted, stored: stored.map((body = '') => body) };
}
