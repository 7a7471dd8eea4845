import { drizzle } from 'drizzle-orm/d1';
import { readConfig } from '../config.ts';
import { migrate } from '../db/migrate.ts';
import { MIGRATIONS } from '../db/migrations.ts';
import type { CheckMessage } from '../ledger/checks.ts';
import type { LedgerCall } from '../ledger/remote.ts';
import type { Platform } from '../platform.ts';
import { loaderSandbox } from './sandbox.ts';

/** The bindings in wrangler.toml. Settings and secrets arrive beside them. */
export interface Env {
  DB: D1Database;
  LEDGER: { getByName(tree: string): { call: LedgerCall; append(tree: string, args: string): Promise<string> } };
  CHECKS: Queue<CheckMessage>;
  LOADER: WorkerLoader;
}

export function createPlatform(env: Env): Platform {
  return {
    db: drizzle(env.DB),
    config: readConfig(env),
    sandbox: loaderSandbox(env.LOADER),
    async callLedger(tree, method, args) {
      const ledger = env.LEDGER.getByName(tree);
      if (method !== 'append') return ledger.call(tree, method, args);
      return JSON.parse(await ledger.append(tree, JSON.stringify(args)));
    },
    enqueue: async (message) => void (await env.CHECKS.send(message)),
  };
}

const ready = new WeakMap<Env, Platform>();

/** The isolate's platform, with its database migrated. */
export async function platformOf(env: Env): Promise<Platform> {
  const known = ready.get(env);
  if (known) return known;
  const platform = createPlatform(env);
  await migrate(platform.db, MIGRATIONS);
  if (!ready.has(env)) ready.set(env, platform);
  return ready.get(env) ?? platform;
}
