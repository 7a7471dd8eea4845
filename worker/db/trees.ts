// What the pages ask about trees without waking their ledgers.

import { diffChars } from 'diff';
import { sql } from 'drizzle-orm';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { readObject } from '../../schema/objects.ts';
import { entries, trees } from '../../schema/tables.ts';
import { Bench, type Language, languageOf, type Task } from '../../schema/task.ts';
import { sum } from '../../stats/statistics.ts';
import { CALLS_AT_ONCE } from '../../tree/audit/batched-source.ts';
import type { Database } from '../platform/database.ts';
import type { Platform } from '../platform/platform.ts';
import { readNote, writeNote } from './notes.ts';

/** Each tree's name and its last entry's seq, in the order of the names. */
export function treeTips(db: Database, after: string, limit: number): Promise<[tree: string, seq: number][]> {
  return db.values(sql`select t.name, (select max(e.seq) from ${entries} e where e.tree = t.name)
    from ${trees} t where t.name > ${after} order by t.name limit ${limit}`);
}

/** The name that the page of `limit` trees which ends at `last` starts after. It is empty for the first page. */
export async function pageBefore(db: Database, last: string, limit: number): Promise<string> {
  const [row] = await db.values<[string]>(
    sql`select name from ${trees} where name <= ${last} order by name desc limit 1 offset ${limit}`,
  );
  return row?.[0] ?? '';
}

const SEARCHED_NAMES = 1000;
const MOST_EDITS = 4;
const SUGGESTED_NAMES = 3;

/** The trees that a mistyped name may mean, the nearest first. */
export async function similarTrees(db: Database, typed: string): Promise<string[]> {
  const wanted = typed.trim().toLowerCase().slice(0, 80);
  const rows = await db.select().from(trees).limit(SEARCHED_NAMES);
  const maxEditLength = Math.min(MOST_EDITS, Math.ceil(wanted.length / 2));
  const near = rows.flatMap(({ name }) => {
    const parts = diffChars(wanted, name, { maxEditLength });
    if (parts) return { name, edits: sum(parts.map((part) => (part.added || part.removed ? part.count : 0))) };
    return wanted.length > 2 && name.includes(wanted) ? { name, edits: MOST_EDITS + 1 } : [];
  });
  near.sort((a, b) => a.edits - b.edits);
  return near.slice(0, SUGGESTED_NAMES).map(({ name }) => name);
}

export type Languages = [language: Language | 'text' | 'command', tasks: number][];

/**
 * How many of a bench's tasks are in each language, or are text or commands, the commonest first. That takes a read of
 * every task, and never changes, so it is kept as a note.
 */
export async function benchLanguages({ db, objects }: Platform, bench: string): Promise<Languages> {
  const name = `languages/${bench}`;
  const known = await readNote(db, name);
  if (known) return JSON.parse(known);
  const { tasks } = await readObject(objects.get, bench, Bench);
  const found = await mapConcurrently(tasks, CALLS_AT_ONCE, async ({ object }) => {
    const body = await objects.get(object);
    if (body === undefined) return [];
    const task: Task | { format: 'text' } | { format: 'command' } = JSON.parse(body);
    return [task.format === 'text' || task.format === 'command' ? task.format : languageOf(task)];
  });
  const groups = Map.groupBy(found.flat(), (language) => language);
  const languages: Languages = [...groups].map(([language, all]) => [language, all.length]);
  languages.sort((a, b) => b[1] - a[1]);
  // A large bench arrives in parts. A database that is full must still serve the page.
  if (found.flat().length === tasks.length) await writeNote(db, name, JSON.stringify(languages)).catch(() => {});
  return languages;
}
