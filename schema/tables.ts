// Only `entries` and `objects` are a tree's record. The other tables are indexes of them, or work in progress.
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

export const objects = sqliteTable('objects', { id: text().primaryKey(), body: text().notNull() });

/** The first recording of each slot. `tape` is its tape's place among the tree's tapes, from 1. */
export const replies = sqliteTable(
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

/** The finished tasks of a check that is under way. Their traces become objects only when the check is appended. */
export const work = sqliteTable(
  'work',
  {
    tree: text().notNull(),
    node: text().notNull(),
    tapes: integer().notNull(),
    position: integer().notNull(),
    summary: text().notNull(),
    traceId: text('trace_id'),
    trace: text(),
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
