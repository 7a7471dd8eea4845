// A format 1 log cannot name its successor. So this server notes each tree's first entry under the predecessor that
// it names and the key that signed it, and a tree's successor is the one that its own owner signed.
import { Successor } from '../../schema/succession.ts';
import { notes } from '../../schema/tables.ts';
import type { Database, Statement } from '../platform/database.ts';
import { readNote } from './notes.ts';

const nameOf = (owner: string, genesis: string): string => `successor/${owner}/${genesis}`;

export function noteSuccessor(db: Database, owner: string, genesis: string, successor: Successor): Statement {
  return db
    .insert(notes)
    .values({ name: nameOf(owner, genesis), value: JSON.stringify(successor) })
    .onConflictDoNothing();
}

export async function successorOf(db: Database, owner: string, genesis: string): Promise<Successor | undefined> {
  const note = await readNote(db, nameOf(owner, genesis));
  return note === undefined ? undefined : Successor.parse(JSON.parse(note));
}
