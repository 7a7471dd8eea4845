import { and, desc, eq, gte, inArray, lt, type SQL } from 'drizzle-orm';
import { notes } from '../../schema/tables.ts';
import type { Database } from '../platform/database.ts';

export const startsWith = (prefix: string): SQL | undefined =>
  and(gte(notes.name, prefix), lt(notes.name, `${prefix}\u{10ffff}`));

export async function readNote(db: Database, name: string): Promise<string | undefined> {
  const [row] = await db.select().from(notes).where(eq(notes.name, name));
  return row?.value;
}

export async function writeNote(db: Database, name: string, value: string): Promise<void> {
  await db.insert(notes).values({ name, value }).onConflictDoUpdate({ target: notes.name, set: { value } });
}

/** Gives the note that stands: `value`, unless another was there first. */
export async function keepFirstNote(db: Database, name: string, value: string): Promise<string> {
  const known = await readNote(db, name);
  if (known !== undefined) return known;
  await db.insert(notes).values({ name, value }).onConflictDoNothing();
  return (await readNote(db, name)) ?? value;
}

/** Removes the note with the greatest value among those whose names start so. Of two who race, one gets it. */
export async function takeNote(db: Database, prefix: string): Promise<{ name: string; value: string } | undefined> {
  const greatest = db
    .select({ name: notes.name })
    .from(notes)
    .where(startsWith(prefix))
    .orderBy(desc(notes.value))
    .limit(1);
  return (await db.delete(notes).where(inArray(notes.name, greatest)).returning())[0];
}
