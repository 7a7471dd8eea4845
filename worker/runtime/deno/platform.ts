// Stand-ins for the Durable Object and the queues. They are sound only while this process alone writes the database.

import { treeNames } from '../../db/entries.ts';
import { LedgerStorage, type LocalSql } from '../../db/ledger-storage.ts';
import { consume } from '../../jobs/consumer.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { answerCall } from '../../ledger/remote.ts';
import { logError } from '../../platform/log.ts';
import { type QueueMessage, queueOf } from '../../platform/messages.ts';
import type { Platform } from '../../platform/platform.ts';

/** Checks share one runner thread. Taking turns on it keeps a quick check from waiting out a slow one. */
const CHECKS_AT_ONCE = 4;

const JOBS_AT_ONCE = 4;

const TICK_RETRY_MS = 5000;

/** Rings once, at the earliest time that it has been set for, as a Durable Object's alarm does. */
class Alarm {
  readonly #ring: () => Promise<void>;
  #at = Number.POSITIVE_INFINITY;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #ringing = Promise.resolve();

  /** `ring` must not reject. It is never called while an earlier call is still running. */
  constructor(ring: () => Promise<void>) {
    this.#ring = ring;
  }

  set(time: number): void {
    if (time >= this.#at) return;
    this.#at = time;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => {
        this.#at = Number.POSITIVE_INFINITY;
        this.#ringing = this.#ringing.then(this.#ring);
      },
      Math.max(0, time - Date.now()),
    );
  }
}

/**
 * Hands messages to `consume` in their order, `width` at a time. It keeps nothing across a restart, because the
 * ledger sends a lost check again, and the cron its own work. `consume` must not reject.
 */
function memoryQueue<T>(width: number, consume: (message: T) => Promise<void>): (message: T) => Promise<void> {
  const waiting: T[] = [];
  let consumers = 0;

  async function drain(): Promise<void> {
    for (let message = waiting.shift(); message !== undefined; message = waiting.shift()) await consume(message);
    consumers--;
  }

  return async (message) => {
    waiting.push(message);
    if (consumers === width) return;
    consumers++;
    setTimeout(drain);
  };
}

export async function startPlatform(
  parts: Pick<Platform, 'db' | 'objects' | 'config' | 'sandbox'>,
  sql: LocalSql,
): Promise<Platform> {
  const trees = new Map<string, { ledger: Ledger; alarm: Alarm }>();

  function open(tree: string): { ledger: Ledger; alarm: Alarm } {
    const known = trees.get(tree);
    if (known) return known;
    const ledger = new Ledger(tree, {
      ...platform,
      storage: new LedgerStorage(sql, tree),
      wakeAt: async (time) => alarm.set(time),
    });
    const alarm: Alarm = new Alarm(() =>
      ledger.tick().catch((error: unknown) => {
        logError('alarm-failed', error, { tree });
        alarm.set(Date.now() + TICK_RETRY_MS);
      }),
    );
    trees.set(tree, { ledger, alarm });
    return { ledger, alarm };
  }

  const queue = (width: number) => memoryQueue<QueueMessage>(width, (message) => consume(platform, message));
  const queues = { checks: queue(CHECKS_AT_ONCE), jobs: queue(JOBS_AT_ONCE) };
  const platform: Platform = {
    ...parts,
    // A copy, as from a Durable Object: an answer must not change when the ledger's state does.
    callLedger: async (tree, method, args) => structuredClone(await answerCall(open(tree).ledger, method, args)),
    enqueue: (message) => queues[queueOf(message)](message),
  };

  // Alarms die with their process, so each ledger looks for what the last one left unchecked.
  for (const tree of await treeNames(parts.db)) open(tree).alarm.set(Date.now());
  return platform;
}
