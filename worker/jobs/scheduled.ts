import { logError } from '../platform/log.ts';
import type { Platform } from '../platform/platform.ts';
import { noteHeartbeat } from './heartbeat.ts';
import { anchorMovedTrees } from './hedera/push.ts';
import { verifierTick } from './verify/rounds.ts';

/** The cron's work, by name. */
const JOBS: Record<string, (platform: Platform) => Promise<unknown>> = {
  heartbeat: ({ db }) => noteHeartbeat(db, 'cron', Date.now()),
  anchor: anchorMovedTrees,
  verifier: verifierTick,
};

/** One job's failure holds up no other. */
export async function runScheduled(platform: Platform): Promise<void> {
  await Promise.all(
    Object.entries(JOBS).map(([job, run]) =>
      run(platform).catch((error: unknown) => logError('cron-failed', error, { job })),
    ),
  );
}
