import { eq } from 'drizzle-orm';
import { notes } from '../../schema/tables.ts';
import type { Database } from '../platform/database.ts';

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
