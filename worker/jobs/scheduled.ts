import { logError } from '../platform/log.ts';
import type { Platform } from '../platform/platform.ts';
import { noteHeartbeat } from './heartbeat.ts';
import { activeOperator } from './hedera/push.ts';
import { startMove } from './move.ts';
import { verifierOf } from './verify/upstream.ts';

/** A cron has 30 seconds of CPU, so it only enqueues. */
const JOBS: Record<string, (platform: Platform) => Promise<unknown>> = {
  heartbeat: ({ db }) => noteHeartbeat(db, 'cron', Date.now()),
  move: startMove,
  anchor: async ({ config, enqueue }) => activeOperator(config) && enqueue({ job: 'sweep', of: 'anchor', after: '' }),
  verifier: async (platform) =>
    (await verifierOf(platform)) && platform.enqueue({ job: 'sweep', of: 'verify', after: '' }),
};

/** One job's failure holds up no other. */
export async function runScheduled(platform: Platform): Promise<void> {
  await Promise.all(
    Object.entries(JOBS).map(([job, run]) =>
      run(platform).catch((error: unknown) => logError('cron-failed', error, { job })),
    ),
  );
}
