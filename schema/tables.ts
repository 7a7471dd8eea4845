// Only `entries` is a tree's record, with the objects in the bucket. The other tables are indexes, or work in progress.
import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const trees = sqliteTable('trees', { name: text().primaryKey() });

/** The primary key is the last defence against a fork. */
export const entries = sqliteTable(
  'entries',
  {
    tree: text().notNull(),
    seq: integer().notNull(),
    /** The entry's canonical JSON, served byte for byte. */
    line: text().notNull(),
    facts: text().notNull(),
    /** The bytes that it took from the tree's daily quota. */
    charge: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.tree, table.seq] })],
);

/** A tree's tapes are a list, and so are each replication's. `indexed` counts those whose slots are filed. */
export const tapeLists = sqliteTable('tape_lists', {
  id: integer().primaryKey(),
  name: text().notNull().unique(),
  indexed: integer().notNull(),
});

/** `place` is from 1. The migration makes this table and the next WITHOUT ROWID, which Drizzle cannot say. */
export const tapes = sqliteTable(
  'tapes',
  { list: integer().notNull(), place: integer().notNull(), object: text().notNull() },
  (table) => [primaryKey({ columns: [table.list, table.place] })],
);

/** Says that the tape at `place` holds a reply for this run and repeat, to a request with this short hash. */
export const slots = sqliteTable(
  'slots',
  {
    list: integer().notNull(),
    request: integer().notNull(),
    run: integer().notNull(),
    repeat: integer().notNull(),
    place: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.list, table.request, table.run, table.repeat, table.place] })],
);

/** Where releases 0.1 and 0.2 kept objects. Its rows move to the bucket, and none is added. */
export const oldObjects = sqliteTable('objects', { id: text().primaryKey(), body: text().notNull() });

/** Their copy of each reply. Its rows are deleted a few at a time, since dropping gigabytes at once would time out. */
export const oldReplies = sqliteTable(
  'replies',
  {
    tree: text().notNull(),
    request: text().notNull(),
    run: integer().notNull(),
    repeat: integer().notNull(),
    tape: integer().notNull(),
    body: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.tree, table.request, table.run, table.repeat] })],
);

/** The finished tasks of a check that is under way. Their traces are in the bucket already. */
export const work = sqliteTable(
  'work',
  {
    tree: text().notNull(),
    node: text().notNull(),
    tapes: integer().notNull(),
    position: integer().notNull(),
    summary: text().notNull(),
    /** For the quota. */
    traceBytes: integer('trace_bytes').notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.tree, table.node, table.tapes, table.position] })],
);

/** A row is written before its checkpoint is sent, and gets `topicSequence` once the topic is known to hold it. */
export const checkpoints = sqliteTable(
  'checkpoints',
  {
    tree: text().notNull(),
    topic: text().notNull(),
    seq: integer().notNull(),
    chain: text().notNull(),
    network: text({ enum: ['mainnet', 'testnet', 'previewnet', 'local'] }).notNull(),
    transaction: text('transaction_id').notNull(),
    topicSequence: integer('topic_sequence'),
  },
  (table) => [primaryKey({ columns: [table.tree, table.topic, table.seq] })],
);

/** This server's own notes: its host key when no secret gives one, and the heads it has seen. */
export const notes = sqliteTable('notes', { name: text().primaryKey(), value: text().notNull() });
