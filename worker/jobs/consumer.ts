import { logError } from '../platform/log.ts';
import type { JobMessage, QueueMessage } from '../platform/messages.ts';
import type { Platform } from '../platform/platform.ts';
import { runCheck } from './check/host-check.ts';
import { noteHeartbeat } from './heartbeat.ts';

function runJob(platform: Platform, message: JobMessage): Promise<void> {
  switch (message.job) {
    case 'probe':
      return noteHeartbeat(platform.db, 'queue', message.sentAt);
    default:
      throw new Error('This release does not know that job.');
  }
}

/** The queue's consumer. It never throws: the ledger sends a check again, and the cron its own work. */
export async function consume(platform: Platform, message: QueueMessage): Promise<void> {
  if (!('job' in message)) return runCheck(platform, message);
  try {
    await runJob(platform, message);
  } catch (error) {
    logError(`${message.job}-failed`, error, { tree: 'tree' in message ? message.tree : undefined });
  }
}
