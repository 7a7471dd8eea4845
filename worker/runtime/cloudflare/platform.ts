import { drizzle } from 'drizzle-orm/d1';
import { cacheTypechecks } from '../../../sandbox/typecheck-cache.ts';
import { migrate } from '../../db/migrate.ts';
import { MIGRATIONS } from '../../db/migrations.ts';
import { openObjects } from '../../db/old-layout.ts';
import { noteWaiting } from '../../jobs/check/side-by-side.ts';
import { startMove } from '../../jobs/move.ts';
import { readConfig } from '../../platform/config.ts';
import { logError } from '../../platform/log.ts';
import { type QueueMessage, queueOf } from '../../platform/messages.ts';
import type { LedgerCall, Platform } from '../../platform/platform.ts';
import { AppendBatches, type SendAppends } from './append-batches.ts';
import { r2Bucket } from './bucket.ts';
import { loaderSandbox } from './sandbox.ts';

/** The bindings in wrangler.toml. Settings and secrets arrive beside them. */
export interface Env {
  DB: D1Database;
  OBJECTS: R2Bucket;
  LEDGER: { getByName(tree: string): { call: LedgerCall; append: SendAppends } };
  CHECKS: Queue<QueueMessage>;
  JOBS: Queue<QueueMessage>;
  LOADER: WorkerLoader;
  STATIC_FILES: Fetcher;
}

export function createPlatform(env: Env): Platform {
  const batches = new AppendBatches((tree, appends) => env.LEDGER.getByName(tree).append(tree, appends));
  const db = drizzle(env.DB);
  return {
    db,
    objects: openObjects(r2Bucket(env.OBJECTS), db),
    config: readConfig(env),
    sandbox: cacheTypechecks(loaderSandbox(env.LOADER, env.STATIC_FILES)),
    async callLedger(tree, method, args) {
      if (method !== 'append') return env.LEDGER.getByName(tree).call(tree, method, args);
      return JSON.parse(await batches.append(tree, JSON.stringify(args)));
    },
    async enqueue(message) {
      await (queueOf(message) === 'checks' ? env.CHECKS : env.JOBS).send(message);
      if (!('job' in message))
        await noteWaiting(db, message).catch((error: unknown) => logError('waiting-unsaved', error));
    },
  };
}

const ready = new WeakMap<Env, Platform>();

/** The isolate's platform, with its database migrated. */
export async function platformOf(env: Env): Promise<Platform> {
  const known = ready.get(env);
  if (known) return known;
  const platform = createPlatform(env);
  await migrate(platform.db, MIGRATIONS);
  await startMove(platform).catch((error: unknown) => logError('move-failed', error));
  if (!ready.has(env)) ready.set(env, platform);
  return ready.get(env) ?? platform;
}
