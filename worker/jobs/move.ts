// Moves what releases 0.1 and 0.2 stored in the database to the bucket, in the background, a few steps to a message.
import { hasOldRows, moveStep } from '../db/old-layout.ts';
import { log } from '../platform/log.ts';
import type { Platform } from '../platform/platform.ts';

/** A step takes at most three queries, 72 calls to the bucket and half a second of CPU. */
const MESSAGE_STEPS = 25;

/** A server calls it as it starts and at each tick of the cron, so a move that was killed goes on by itself. */
export async function startMove({ db, config, enqueue }: Platform): Promise<void> {
  if (!config.readOnly && (await hasOldRows(db))) await enqueue({ job: 'move' });
}

/** Of two movers that take the same rows, one removes none and ends, so they do not multiply. */
export async function move({ db, objects, config, enqueue }: Platform): Promise<void> {
  if (config.readOnly) return;
  let steps = 0;
  while (steps < MESSAGE_STEPS && (await moveStep(db, objects))) steps++;
  if (steps === MESSAGE_STEPS) return enqueue({ job: 'move' });
  if (await hasOldRows(db)) return;
  log('objects-moved');
  // A tree's next check would otherwise wait for all of its tapes to be indexed.
  await enqueue({ job: 'sweep', of: 'index', after: '' });
}
