// What a host writes down while it anchors. anchors.ts reads the result.
import { and, asc, eq, gt, isNull, lt, sql } from 'drizzle-orm';
import type { Entry, Envelope } from '../../schema/envelope.ts';
import type { KeysChanged, TreeCreated } from '../../schema/messages.ts';
import { checkpoints, entries, notes, trees } from '../../schema/tables.ts';
import type { Database } from '../platform/database.ts';

export type CheckpointRow = typeof checkpoints.$inferSelect;
type Head = Omit<CheckpointRow, 'transaction' | 'topicSequence'>;

/** Where the id of one transaction is kept. */
export interface TransactionRecord {
  /** Gives the id that stands: this one, unless another was there first. */
  claim(id: string): Promise<string>;
  /** Empties the record if it still holds this id. */
  release(id: string): Promise<void>;
}

function standing([row]: { id: string }[]): string {
  if (!row) throw new Error('An upsert gave no row.');
  return row.id;
}

export function noteRecord(db: Database, name: string): TransactionRecord {
  const keep = { target: notes.name, set: { name } };
  return {
    claim: (value) =>
      db.insert(notes).values({ name, value }).onConflictDoUpdate(keep).returning({ id: notes.value }).then(standing),
    release: async (id) => void (await db.delete(notes).where(and(eq(notes.name, name), eq(notes.value, id)))),
  };
}

const onTopic = ({ tree, topic }: Pick<Head, 'tree' | 'topic'>) =>
  and(eq(checkpoints.tree, tree), eq(checkpoints.topic, topic));
const doubtful = (head: Head) => and(onTopic(head), eq(checkpoints.seq, head.seq), isNull(checkpoints.topicSequence));

export function checkpointRecord(db: Database, head: Head): TransactionRecord {
  const keep = { target: [checkpoints.tree, checkpoints.topic, checkpoints.seq], set: { seq: head.seq } };
  return {
    claim: (transaction) =>
      db
        .insert(checkpoints)
        .values({ ...head, transaction })
        .onConflictDoUpdate(keep)
        .returning({ id: checkpoints.transaction })
        .then(standing),
    release: async (id) =>
      void (await db.delete(checkpoints).where(and(doubtful(head), eq(checkpoints.transaction, id)))),
  };
}

export async function confirmCheckpoint(db: Database, head: Head, topicSequence: number): Promise<void> {
  await db.update(checkpoints).set({ topicSequence }).where(doubtful(head));
}

/** The heads before `seq` that may or may not have reached the topic. */
export async function doubtfulCheckpoints(
  db: Database,
  bound: Pick<Head, 'tree' | 'topic'>,
  seq: number,
  limit: number,
): Promise<CheckpointRow[]> {
  return db
    .select()
    .from(checkpoints)
    .where(and(onTopic(bound), lt(checkpoints.seq, seq), isNull(checkpoints.topicSequence)))
    .orderBy(asc(checkpoints.seq))
    .limit(limit);
}

/** Keeps the rows if all of them agree with the log. Otherwise it gives the seq of one that does not. */
export async function adoptCheckpoints(db: Database, rows: readonly CheckpointRow[]): Promise<number | undefined> {
  const given = sql`json_each(${JSON.stringify(rows)})`;
  const [odd] = await db.values<[number]>(sql`select value ->> 'seq' from ${given} where value ->> 'chain' is not
    (select e.line ->> 'chain' from entries e where e.tree = value ->> 'tree' and e.seq = value ->> 'seq') limit 1`);
  if (odd) return odd[0];
  const cells = sql`select value ->> 'tree', value ->> 'topic', value ->> 'seq', value ->> 'chain', value ->> 'network',
    value ->> 'transaction', value ->> 'topicSequence' from ${given} where true`;
  await db.insert(checkpoints).select(cells).onConflictDoNothing();
  return undefined;
}

/** The envelopes that have named a tree's keys, in order. It reads the whole log, so it is for work done once. */
export async function keyEntries(db: Database, tree: string): Promise<Envelope<TreeCreated | KeysChanged>[]> {
  const namesKeys = sql`${entries.line} ->> '$.envelope.body.type' in ('TreeCreated', 'KeysChanged')`;
  const rows = await db
    .select({ line: entries.line })
    .from(entries)
    .where(and(eq(entries.tree, tree), namesKeys))
    .orderBy(asc(entries.seq));
  return rows.map(({ line }): Entry<TreeCreated | KeysChanged> => JSON.parse(line)).map((entry) => entry.envelope);
}

/** The trees after this name, in order, whose last seq is not the one in their note. */
export async function movedTrees(db: Database, notePrefix: string, after: string, limit: number): Promise<string[]> {
  const moved = sql`(select max(e.seq) from entries e where e.tree = trees.name)
    is not (select cast(n.value as integer) from notes n where n.name = ${notePrefix} || trees.name)`;
  const rows = await db
    .select()
    .from(trees)
    .where(and(gt(trees.name, after), moved))
    .orderBy(asc(trees.name))
    .limit(limit);
  return rows.map((row) => row.name);
}
