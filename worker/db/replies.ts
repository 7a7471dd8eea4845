// Finds the first recording of a slot. The replies themselves are only on their tapes. The index says which tapes may
// hold a slot, by a short hash, and the tapes have the last word, so two requests with one hash cost only a read.
import { and, asc, eq, lt, lte, sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import type { EvaluatorSettings } from '../../bench/evaluate/evaluator.ts';
import type { ReplySource } from '../../model/tape.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import type { ObjectSource } from '../../schema/objects.ts';
import { slotKey } from '../../schema/slots.ts';
import { slots, tapeLists, tapes } from '../../schema/tables.ts';
import type { Reply, Slot, Tape } from '../../schema/tape.ts';
import type { Database, Statement } from '../platform/database.ts';
import { commit, selectRows } from './database.ts';

/** The name of a replication's list of tapes. No tree has such a name, so its replies never meet a tree's. */
export const replicationKey = (tree: string, replication: string): string => `${tree}/${replication}`;

/** Six bytes in SQLite. A recorder chooses a request's id freely, so it is hashed again and not just cut short. */
export const shortHash = (request: string): number => Number.parseInt(sha256Hex(request).slice(0, 12), 16) - 2 ** 47;

const listNamed = (name: string) => sql`(select ${tapeLists.id} from ${tapeLists} where ${tapeLists.name} = ${name})`;

/** It was checked against its schema before its entry got in, so its hash is all that is checked here. */
async function readTape(source: ObjectSource, id: string): Promise<{ replies: Reply[]; chars: number }> {
  const body = await source(id);
  if (body === undefined || sha256Hex(body) !== id)
    throw new PetriError('integrity', `Tape ${id} is missing or altered. Restoring an export of its tree mends it.`);
  // A command tree's recordings have places among its tapes, and hold no replies.
  const { replies = [] }: Partial<Tape> = JSON.parse(body);
  return { replies, chars: body.length };
}

/** How many of each list's tapes are indexed, from its first. */
export async function indexedTapes(db: Database, lists: readonly string[]): Promise<Map<string, number>> {
  const named = sql`${tapeLists.name} in (select value from json_each(${JSON.stringify(lists)}))`;
  const rows = lists.length > 0 ? await db.select().from(tapeLists).where(named) : [];
  return new Map(rows.map(({ name, indexed }) => [name, indexed]));
}

/** Indexes a list's next tape, in one batch. `place` is from 1. */
export async function indexTape(
  db: Database,
  source: ObjectSource,
  { list, place, id }: { list: string; place: number; id: string },
): Promise<void> {
  const { replies } = await readTape(source, id);
  const [row] = await db
    .insert(tapeLists)
    .values({ name: list, indexed: 0 })
    .onConflictDoUpdate({ target: tapeLists.name, set: { name: list } })
    .returning({ id: tapeLists.id });
  if (!row) throw new Error(`The list ${list} was not stored.`);
  const rows = replies.map(({ request, run, repeat }) => [row.id, shortHash(request), run, repeat, place]);
  await commit(db, [
    db.insert(tapes).values({ list: row.id, place, object: id }).onConflictDoNothing(),
    ...selectRows(rows).map((select) => db.insert(slots).select(select).onConflictDoNothing()),
    db
      .update(tapeLists)
      .set({ indexed: place })
      .where(and(eq(tapeLists.id, row.id), eq(tapeLists.indexed, place - 1))),
  ]);
}

export const dropIndex = (db: Database, list: string): Statement[] => [
  db.delete(slots).where(eq(slots.list, listNamed(list))),
  db.delete(tapes).where(eq(tapes.list, listNamed(list))),
  db.delete(tapeLists).where(eq(tapeLists.name, list)),
];

/** Neighbouring tasks share tapes, and so do the parts that run side by side. It is a fifth of an isolate's memory. */
const opened = new LRUCache<string, Map<string, Reply>>({ maxSize: 24_000_000 });

async function repliesOn(source: ObjectSource, id: string): Promise<Map<string, Reply>> {
  const known = opened.get(id);
  if (known) return known;
  const { replies, chars } = await readTape(source, id);
  const bySlot = new Map(replies.map((reply) => [slotKey(reply), reply]));
  opened.set(id, bySlot, { size: chars + 150 * replies.length });
  return bySlot;
}

/** The replies on the first `count` tapes of the list that `tree` names: every run's, for each request that is asked. */
export function storedReplies(
  db: Database,
  source: ObjectSource,
  { tree, runs, budget }: Pick<EvaluatorSettings, 'tree' | 'runs' | 'budget'>,
  count: number,
): ReplySource {
  let isIndexed = false;
  return async (missing) => {
    // A reply that is only not indexed yet must never be taken for one that is not recorded.
    isIndexed ||= ((await indexedTapes(db, [tree])).get(tree) ?? 0) >= count;
    if (!isIndexed) throw new Error(`The first ${count} tapes of ${tree} are not all indexed.`);
    const requests = Map.groupBy(new Set(missing.map(({ request }) => request)), shortHash);
    const rows = await db
      .select({ hash: slots.request, run: slots.run, repeat: slots.repeat, tape: tapes.object })
      .from(slots)
      .crossJoin(tapes)
      .where(
        and(
          eq(slots.list, listNamed(tree)),
          sql`${slots.request} in (select value from json_each(${JSON.stringify([...requests.keys()])}))`,
          lt(slots.run, runs),
          lt(slots.repeat, budget.calls),
          lte(slots.place, count),
          eq(tapes.list, slots.list),
          eq(tapes.place, slots.place),
        ),
      )
      .orderBy(asc(slots.place));
    const found = new Map<string, Reply>();
    for (const { hash, run, repeat, tape } of rows) {
      for (const request of requests.get(hash) ?? []) {
        const key = slotKey({ request, run, repeat });
        const reply = found.get(key) ?? (await repliesOn(source, tape)).get(key);
        if (reply) found.set(key, reply);
      }
    }
    return [...found.values()];
  };
}

/** Whether any of these slots may be on an indexed tape. A false yes, one in trillions, costs a needless check. */
export async function anyRecorded(db: Database, list: string, wanted: readonly Slot[]): Promise<boolean> {
  const keys = JSON.stringify(wanted.map(({ request, run, repeat }) => [shortHash(request), run, repeat]));
  const rows = await db.values(sql`select 1 from json_each(${keys}) cross join ${slots}
    where ${slots.list} = ${listNamed(list)} and ${slots.request} = value ->> 0
      and ${slots.run} = value ->> 1 and ${slots.repeat} = value ->> 2 limit 1`);
  return rows.length > 0;
}
