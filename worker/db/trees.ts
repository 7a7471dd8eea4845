// What the pages ask about trees without waking their ledgers.
import { diffChars } from 'diff';
import { sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { entries, objects, trees } from '../../schema/tables.ts';
import { type Language, languageOf, type TaskFormat } from '../../schema/task.ts';
import { sum } from '../../stats/statistics.ts';
import type { Database } from '../platform/database.ts';

/** Each tree's name and its last entry's seq, in the order of the names. */
export function treeTips(db: Database, after: string, limit: number): Promise<[tree: string, seq: number][]> {
  return db.values(sql`select t.name, (select max(e.seq) from ${entries} e where e.tree = t.name)
    from ${trees} t where t.name > ${after} order by t.name limit ${limit}`);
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

export type Languages = [language: Language, tasks: number][];

/** A bench's id is the hash of its tasks, so its answer never changes. */
const languagesByBench = new LRUCache<string, Languages>({ max: 200 });

/** How many of a bench's tasks are in each language, the commonest first. */
export async function benchLanguages(db: Database, bench: string): Promise<Languages> {
  const known = languagesByBench.get(bench);
  if (known) return known;
  const rows = await db.values<[TaskFormat, string]>(sql`select o.body ->> 'format', o.body ->> 'entry'
    from json_each((select body from ${objects} where id = ${bench}), '$.tasks') listed
    cross join ${objects} o on o.id = listed.value ->> 'object'`);
  const groups = Map.groupBy(rows, ([format, entry]) => languageOf({ format, entry }));
  const languages: Languages = [...groups].map(([language, tasks]) => [language, tasks.length]);
  languages.sort((a, b) => b[1] - a[1]);
  languagesByBench.set(bench, languages);
  return languages;
}
