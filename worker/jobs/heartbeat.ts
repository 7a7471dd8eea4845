// Evidence that the cron fires and that each queue has a consumer. Neither can be seen from the settings.

import { readNote, writeNote } from '../db/notes.ts';
import type { Database } from '../platform/database.ts';
import type { QueueName } from '../platform/messages.ts';
import type { Platform } from '../platform/platform.ts';

type Source = 'cron' | QueueName;

export const noteHeartbeat = (db: Database, source: Source, time: number): Promise<void> =>
  writeNote(db, `heartbeat/${source}`, String(time));

/** In milliseconds: when the cron last fired, or when the last probe that came through a queue was sent. */
export async function lastHeartbeat(db: Database, source: Source): Promise<number | undefined> {
  const note = await readNote(db, `heartbeat/${source}`);
  return note === undefined ? undefined : Number(note);
}

const DELIVERY_MS = 20_000;

/** Sends a probe through a queue, and says whether a consumer took it in time. */
export async function probeQueue({ db, enqueue }: Platform, queue: QueueName): Promise<boolean> {
  const sentAt = Date.now();
  await enqueue({ job: 'probe', sentAt, queue });
  for (let pause = 5; Date.now() - sentAt < DELIVERY_MS; pause = Math.min(2 * pause, 500)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (((await lastHeartbeat(db, queue)) ?? 0) >= sentAt) return true;
  }
  return false;
}
