import { expect, test } from 'vitest';
import { notes } from '../../schema/tables.ts';
import { commit } from './database.ts';
import { migrate } from './migrate.ts';
import { readNote } from './notes.ts';
import { memoryDatabase } from './testing/memory.ts';
import { readMigrations } from './testing/migrations.ts';

const note = (db, name) => db.insert(notes).values({ name, value: 'é\u{1f9eb}' });

test('a batch that fails stores nothing, and the next one commits', async () => {
  const { db } = await memoryDatabase();
  await expect(commit(db, [note(db, 'a'), note(db, 'b'), note(db, 'a')])).rejects.toThrow(/UNIQUE/);
  expect(await db.select().from(notes)).toEqual([]);
  await commit(db, [note(db, 'a'), note(db, 'b')]);
  expect(await readNote(db, 'b')).toBe('é\u{1f9eb}');
});

test('`get` gives one row, or nothing', async () => {
  const { db } = await memoryDatabase();
  expect(await db.select().from(notes).get()).toBeUndefined();
  await note(db, 'a');
  expect(await db.select().from(notes).get()).toMatchObject({ name: 'a' });
});

test('a query is one trip, and so is a whole batch', async () => {
  const trips = [];
  const { db } = await memoryDatabase((queries, run) => {
    trips.push(queries.length);
    return run();
  });
  await commit(db, [note(db, 'a'), note(db, 'b')]);
  await readNote(db, 'a');
  expect(trips).toEqual([2, 1]);
});

test('a start on a database that is up to date makes one read, and no write', async () => {
  const statements = [];
  const { db } = await memoryDatabase((queries, run) => {
    statements.push(...queries.map((query) => query.sql));
    return run();
  });
  await migrate(db, readMigrations());
  expect(statements).toEqual([expect.stringMatching(/^select /)]);
});
