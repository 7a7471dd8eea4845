// Keeps one long task from holding up every other check. Cloudflare adds a consumer only once a batch has ended, so
// each message is also left as a note in the database, and a consumer whose part runs long takes such notes meanwhile.
import { takeNote, writeNote } from '../../db/notes.ts';
import type { Database } from '../../platform/database.ts';
import { logError } from '../../platform/log.ts';
import type { CheckMessage } from '../../platform/messages.ts';
import type { Platform } from '../../platform/platform.ts';
import { runCheck } from './host-check.ts';
import { PART_QUERIES } from './work-meter.ts';

const WAITING = 'waiting/';

/** The parts share hosted D1's limit, so at most three run at once. That is within the four loaded workers allowed. */
const INVOCATION_QUERIES = 1000;

/** A usual part has ended by then, and the queue can give its next message to a consumer with a CPU to itself. */
const LONG_MS = 5000;
const LOOK_MS = 1000;

/** The parts also share the invocation's five minutes of CPU, so none starts after this. */
const LAST_START_MS = 90_000;

/** A tree has one note, for its latest message. A message that arrives by both ways does no harm. */
export const noteWaiting = (db: Database, { tree, id }: CheckMessage): Promise<void> =>
  writeNote(db, WAITING + tree, `${Date.now()} ${id}`);

/** The latest, because the older a note is, the likelier that the queue has delivered its message. */
async function takeWaiting(db: Database): Promise<CheckMessage | undefined> {
  const note = await takeNote(db, WAITING);
  return note && { tree: note.name.slice(WAITING.length), id: Number(note.value.split(' ')[1]) };
}

/** Runs a message's part, and others beside it for as long as any runs long. It never throws. */
export async function runSideBySide(platform: Platform, first: CheckMessage): Promise<void> {
  const began = Date.now();
  const running = new Map<Promise<void>, number>();
  let queriesLeft = INVOCATION_QUERIES;

  function start(message: CheckMessage): void {
    queriesLeft -= PART_QUERIES;
    const part = runCheck(platform, message).then((queries) => {
      queriesLeft += PART_QUERIES - queries;
      running.delete(part);
    });
    running.set(part, Date.now());
  }

  start(first);
  while (running.size > 0) {
    const look = Promise.withResolvers<void>();
    const timer = setTimeout(() => look.resolve(), LOOK_MS);
    await Promise.race([...running.keys(), look.promise]);
    clearTimeout(timer);
    const isHeldUp = [...running.values()].some((since) => Date.now() - since >= LONG_MS);
    if (!isHeldUp || queriesLeft <= PART_QUERIES || Date.now() - began > LAST_START_MS) continue;
    queriesLeft--;
    const message = await takeWaiting(platform.db).catch((error: unknown) => logError('waiting-unread', error));
    if (message) start(message);
  }
}
