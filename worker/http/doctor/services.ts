// The parts of the platform that no setting shows. Each has to do some work.

import { type Finding, fail, ok, warn } from '../../../schema/doctor.ts';
import { CRON_MS } from '../../../schema/limits.ts';
import { keepFirstNote } from '../../db/notes.ts';
import { lastHeartbeat, probeQueue } from '../../jobs/heartbeat.ts';
import { askNew } from '../../ledger/remote.ts';
import type { QueueName } from '../../platform/messages.ts';
import type { Platform } from '../../platform/platform.ts';
import { attempt } from './attempt.ts';

const BINDINGS = ['DB', 'OBJECTS', 'LEDGER', 'CHECKS', 'JOBS', 'LOADER', 'STATIC_FILES'];

export function checkBindings({ config: { env } }: Platform): Finding {
  const absent = BINDINGS.filter((name) => typeof Reflect.get(env, name) !== 'object');
  if (absent.length === 0) return ok('bindings', `It has ${BINDINGS.join(', ')}.`);
  return fail(
    'bindings',
    `It lacks ${absent.join(', ')}.`,
    "Bind each as Petri's wrangler.toml does, and deploy again.",
  );
}

/** No tree can have this name. */
const PROBED_LEDGER = '(doctor)';
const ALARM_SECONDS = 20;

export function checkLedger(platform: Platform): Promise<Finding> {
  const remedy = 'Check [[durable_objects.bindings]] and [[migrations]] in wrangler.toml. The logs give the cause.';
  return attempt('ledger', remedy, async () =>
    (await askNew(platform, PROBED_LEDGER, 'probe', ALARM_SECONDS))
      ? ok('ledger', 'A ledger started, opened its storage and was woken by its alarm.')
      : fail('ledger', `Its alarm did not ring in ${ALARM_SECONDS} s, so no check would start.`, remedy),
  );
}

const QUEUES = {
  checks: { check: 'queue', without: 'Nothing is checked' },
  jobs: { check: 'jobs-queue', without: 'Nothing is anchored, verified or moved to the bucket' },
};

export function checkQueue(platform: Platform, queue: QueueName): Promise<Finding> {
  const { check, without } = QUEUES[queue];
  const remedy =
    'Check [[queues.producers]] and [[queues.consumers]] in wrangler.toml. If the queue is only busy, try again later.';
  return attempt(check, remedy, async () => {
    const sentAt = Date.now();
    return (await probeQueue(platform, queue))
      ? ok(check, `A consumer took a message within ${Date.now() - sentAt} ms.`)
      : fail(check, `No consumer took a message. ${without} without one.`, remedy);
  });
}

const minutesSince = (time: number): string => `${Math.round((Date.now() - time) / 60_000)} min`;

export function checkCron({ db, config: { env } }: Platform): Promise<Finding> {
  const remedy = 'Check [triggers] in wrangler.toml, and deploy again. `wrangler dev` fires no cron.';
  return attempt('cron', remedy, async () => {
    const fired = await lastHeartbeat(db, 'cron');
    // A cron that has never fired is late only once it has been waited for.
    const since = fired ?? Number(await keepFirstNote(db, 'doctor/first-run', String(Date.now())));
    const detail = fired === undefined ? 'It has never fired.' : `It last fired ${minutesSince(fired)} ago.`;
    if (Date.now() - since <= 3 * CRON_MS) {
      if (fired !== undefined) return ok('cron', detail);
      return warn('cron', 'It has not fired yet.', 'It fires every 5 minutes. Run this again in 15.');
    }
    const isNeeded = ['HEDERA_OPERATOR_KEY', 'PETRI_UPSTREAM'].some((name) => Reflect.get(env, name));
    if (isNeeded) return fail('cron', `${detail} Anchoring and verifying wait for it.`, remedy);
    return warn('cron', `${detail} Only anchoring and verifying need it, and both are off.`, remedy);
  });
}
