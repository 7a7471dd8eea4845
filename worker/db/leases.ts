import { and, eq, sql } from 'drizzle-orm';
import { notes } from '../../schema/tables.ts';
import type { Database } from '../platform/database.ts';
import { logError } from '../platform/log.ts';

/** A holder that dies stops renewing, and keeps others out for at most this long. */
export const LEASE_MS = 60_000;

/** A lease is a note of the form "EXPIRY HOLDER". */
const heldBy = (holder: string) => sql`substr(${notes.value}, instr(${notes.value}, ' ') + 1) = ${holder}`;

/** Takes or renews a lease in one statement, so that of two who race for it only one gets it. */
export async function takeLease(db: Database, name: string, holder: string, now = Date.now()): Promise<boolean> {
  const value = `${now + LEASE_MS} ${holder}`;
  const setWhere = sql`cast(${notes.value} as integer) <= ${now} or ${heldBy(holder)}`;
  const rows = await db
    .insert(notes)
    .values({ name, value })
    .onConflictDoUpdate({ target: notes.name, set: { value }, setWhere })
    .returning({ name: notes.name });
  return rows.length > 0;
}

/** Does the work while it holds the lease of this name. It gives nothing if another holds it. */
export async function withLease<T>(
  db: Database,
  name: string,
  work: () => Promise<T>,
  holder: string = crypto.randomUUID(),
): Promise<T | undefined> {
  if (!(await takeLease(db, name, holder))) return undefined;
  let renewal: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    renewal = takeLease(db, name, holder).catch((error: unknown) => logError('lease-failed', error, { name }));
  }, LEASE_MS / 4);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await renewal;
    await db.delete(notes).where(and(eq(notes.name, name), heldBy(holder)));
  }
}
