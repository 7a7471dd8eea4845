// Many consumers in one thread. Each runs alone, and what it found is held back until its turn to end.

import type { Database } from '../../../platform/database.ts';
import type { CheckMessage } from '../../../platform/messages.ts';
import type { Platform } from '../../../platform/platform.ts';
import { runCheck } from '../host-check.ts';

type Finish = () => Promise<void>;

/** Runs a consumer until it is about to save, release or append. Gives the function that lets it go on. */
export async function startHeld(platform: Platform, message: CheckMessage): Promise<Finish> {
  const held = Promise.withResolvers<void>();
  const goOn = Promise.withResolvers<void>();
  const hold = (): Promise<void> => {
    held.resolve();
    return goOn.promise;
  };
  const batch: Database['batch'] = (statements) => hold().then(() => platform.db.batch(statements));
  const callLedger: Platform['callLedger'] = async (tree, method, args) => {
    if (method !== 'claim') await hold();
    return platform.callLedger(tree, method, args);
  };
  const db = Object.create(platform.db, { batch: { value: batch } });
  const ended = runCheck({ ...platform, db, callLedger }, message);
  await Promise.race([held.promise, ended]);
  return async () => {
    goOn.resolve();
    await ended;
  };
}

export interface SimulatedHost {
  platform: Platform;
  /** First in, first out. */
  queue: CheckMessage[];
  /** Rings the alarms that are due, at this many milliseconds into the simulation. */
  ring(now: number): Promise<void>;
  /** A running total of the work done, in milliseconds. */
  workMs(): number;
}

/** Drains the queue as that many consumers would, and gives the time that it would take them. */
export async function simulate({ platform, queue, ring, workMs }: SimulatedHost, consumers: number): Promise<number> {
  const running: { until: number; finish: Finish }[] = [];
  let now = 0;
  for (;;) {
    await ring(now);
    const message = running.length < consumers && queue.shift();
    const before = workMs();
    if (message) {
      const finish = await startHeld(platform, message);
      running.push({ until: now + workMs() - before, finish });
      continue;
    }
    const next = running.sort((a, b) => a.until - b.until).shift();
    if (!next) return now;
    now = Math.max(now, next.until);
    await ring(now);
    await next.finish();
    // Saving and appending go through one database and one ledger, so they never overlap.
    now += workMs() - before;
  }
}
