import type { Sandbox } from '../../sandbox/api.ts';
import type { ErrorCode } from '../../schema/errors.ts';
import type { Config } from './config.ts';
import type { Database } from './database.ts';
import type { QueueMessage } from './messages.ts';
import type { ObjectStore } from './object-store.ts';

/** An error's class does not survive the trip from a ledger, so a refusal travels as a value. */
export type LedgerAnswer = { value: unknown } | { code: ErrorCode; message: string; retryAfter?: number };

export type LedgerCall = (tree: string, method: string, args: unknown[]) => Promise<LedgerAnswer>;

/** What a runtime gives the app. Cloudflare and Deno each have one of these, and share everything else. */
export interface Platform {
  db: Database;
  objects: ObjectStore;
  config: Config;
  sandbox: Sandbox;
  /** Reaches the one `Ledger` of a tree. */
  callLedger: LedgerCall;
  enqueue(message: QueueMessage): Promise<void>;
}

/** Gives each platform one value of its own, such as a cache. Never keep a promise in one: it dies with its request. */
export function perPlatform<T>(create: (config: Config) => T): (platform: Pick<Platform, 'config'>) => T {
  const values = new WeakMap<object, T>();
  return (platform) => {
    const value = values.get(platform) ?? create(platform.config);
    values.set(platform, value);
    return value;
  };
}
