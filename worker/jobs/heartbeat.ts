// Evidence that the cron fires and that the queue has a consumer. Neither can be seen from the settings.
import { readNote, writeNote } from '../db/notes.ts';
import type { Database } from '../platform/database.ts';
import type { Platform } from '../platform/platform.ts';

type Source = 'cron' | 'queue';

export const noteHeartbeat = (db: Database, source: Source, time: number): Promise<void> =>
  writeNote(db, `heartbeat/${source}`, String(time));

/** In milliseconds: when the cron last fired, or when the last probe that came through the queue was sent. */
export async function lastHeartbeat(db: Database, source: Source): Promise<number | undefined> {
  const note = await readNote(db, `heartbeat/${source}`);
  return note === undefined ? undefined : Number(note);
}

/** Gives the time that the queue's heartbeat reaches once a consumer has taken this probe. */
export async function probeQueue({ enqueue }: Platform): Promise<number> {
  const sentAt = Date.now();
  await enqueue({ job: 'probe', sentAt });
  return sentAt;
}

const DELIVERY_MS = 20_000;

/** Waits for the probe that was sent at this time. */
export async function isDelivered(db: Database, sentAt: number): Promise<boolean> {
  for (let pause = 5; Date.now() - sentAt < DELIVERY_MS; pause = Math.min(2 * pause, 500)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (((await lastHeartbeat(db, 'queue')) ?? 0) >= sentAt) return true;
  }
  return false;
}
