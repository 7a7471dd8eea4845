import { CRON_MS } from '../../schema/limits.ts';
import { ask } from '../ledger/remote.ts';
import { logError } from '../platform/log.ts';
import type { JobMessage, QueueMessage, Round } from '../platform/messages.ts';
import type { Platform } from '../platform/platform.ts';
import { runCheck } from './check/host-check.ts';
import { noteHeartbeat } from './heartbeat.ts';
import { anchorTree } from './hedera/push.ts';
import { move } from './move.ts';
import { sweep } from './sweep.ts';
import { emptyRun, verifyPiece } from './verify/rounds.ts';
import { verifierOf } from './verify/upstream.ts';

async function verify(platform: Platform, tree: string, round?: Round): Promise<void> {
  const verifier = await verifierOf(platform);
  if (verifier) await verifyPiece(verifier, tree, emptyRun(verifier), round);
}

/** A later tick has sent another by now. Dropping this one keeps slow work from piling up. */
const isOvertaken = ({ sentAt }: { sentAt: number }): boolean => Date.now() - sentAt > CRON_MS;

async function runJob(platform: Platform, message: JobMessage): Promise<void> {
  switch (message.job) {
    case 'sweep':
      return sweep(platform, message.of, message.after);
    case 'anchor':
      return isOvertaken(message) ? undefined : anchorTree(platform, message.tree);
    case 'verify':
      return isOvertaken(message) ? undefined : verify(platform, message.tree);
    case 'resume':
      return verify(platform, message.tree, message.round);
    case 'retry':
      return ask(platform, message.tree, 'retry');
    case 'index':
      return ask(platform, message.tree, 'tick');
    case 'move':
      return move(platform);
    case 'probe':
      return noteHeartbeat(platform.db, message.queue, message.sentAt);
  }
}

/** The queue's consumer. It never throws: the ledger sends a check again, and the cron its own work. */
export async function consume(platform: Platform, message: QueueMessage): Promise<void> {
  if (!('job' in message)) return void (await runCheck(platform, message));
  try {
    await runJob(platform, message);
  } catch (error) {
    logError(`${message.job}-failed`, error, { tree: 'tree' in message ? message.tree : undefined });
  }
}
