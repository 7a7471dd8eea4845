import { and, asc, count, eq, gt, lt, lte, max } from 'drizzle-orm';
import type { Entry } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { entries, trees } from '../../schema/tables.ts';
import type { TreeListing } from '../../schema/views.ts';
import { reduce } from '../../tree/rules/reducer.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import type { Facts } from '../../tree/rules/version.ts';
import { treeListing } from '../../tree/views/views.ts';
import type { Database, Statement } from '../platform/database.ts';
import { selectRows } from './database.ts';

export interface StoredEntry {
  entry: Entry;
  facts: Facts;
  charge: number;
}

const PAGE = 2000;

const page = (tree: string, after: number, last = Number.MAX_SAFE_INTEGER) =>
  and(eq(entries.tree, tree), gt(entries.seq, after), lte(entries.seq, last));

export async function readLines(db: Database, tree: string, after: number, limit: number): Promise<string[]> {
  const rows = await db
    .select({ line: entries.line })
    .from(entries)
    .where(page(tree, after))
    .orderBy(asc(entries.seq))
    .limit(limit);
  return rows.map((row) => row.line);
}

export async function readEntry(db: Database, tree: string, seq: number): Promise<Entry | undefined> {
  const [line] = await readLines(db, tree, seq - 1, 1);
  return line === undefined ? undefined : JSON.parse(line);
}

/** The entries after `start`. This server checked each row before it wrote it, so they are read back on trust. */
export async function* storedEntries(
  db: Database,
  tree: string,
  start: number,
  last = Number.MAX_SAFE_INTEGER,
): AsyncGenerator<StoredEntry[]> {
  for (let after = start; after < last; after += PAGE) {
    const rows = await db
      .select({ seq: entries.seq, line: entries.line, facts: entries.facts, charge: entries.charge })
      .from(entries)
      .where(page(tree, after, last))
      .orderBy(asc(entries.seq))
      .limit(PAGE);
    const gap = rows.findIndex(({ seq }, i) => seq !== after + i + 1);
    if (gap >= 0) {
      throw new PetriError(
        'integrity',
        `This server's database has lost entry ${after + gap + 1} of ${tree}. Its operator must restore a backup to an empty server.`,
      );
    }
    yield rows.map(({ line, facts, charge }) => ({ entry: JSON.parse(line), facts: JSON.parse(facts), charge }));
    if (rows.length < PAGE) return;
  }
}

/** The trees, of all or of the one named, that lack an entry before their last. It reads the index of every entry. */
export async function treesWithGaps(db: Database, tree?: string): Promise<string[]> {
  const rows = await db
    .select({ tree: entries.tree })
    .from(entries)
    .where(tree === undefined ? undefined : eq(entries.tree, tree))
    .groupBy(entries.tree)
    .having(lt(count(), max(entries.seq)));
  return rows.map((row) => row.tree);
}

/** Folds the stored log afresh, up to entry `last`. */
export async function storedState(db: Database, tree: string, last?: number): Promise<TreeState | undefined> {
  let state: TreeState | undefined;
  for await (const page of storedEntries(db, tree, 0, last))
    for (const { entry, facts } of page) state = reduce(state, entry, facts);
  return state;
}

export function insertEntries(
  db: Database,
  tree: string,
  rows: readonly (StoredEntry & { line: string })[],
): Statement[] {
  const cells = rows.map(({ entry, line, facts, charge }) => [tree, entry.seq, line, JSON.stringify(facts), charge]);
  return selectRows(cells).map((select) => db.insert(entries).select(select));
}

/** Fails its whole batch if the tree exists. */
export function requireNoTree(db: Database, tree: string): Statement {
  return db.insert(trees).select(db.select().from(trees).where(eq(trees.name, tree)));
}

/** Drops what an unfinished restore left under a name. It fails its whole batch rather than touch a tree. */
export function clearName(db: Database, tree: string): Statement[] {
  return [requireNoTree(db, tree), db.delete(entries).where(eq(entries.tree, tree))];
}

/** Until this commits, nothing stored under the name is served. */
export const publishTree = (db: Database, name: string): Statement => db.insert(trees).values({ name });

export async function treeExists(db: Database, name: string): Promise<boolean> {
  return (await db.select().from(trees).where(eq(trees.name, name))).length > 0;
}

export async function listTrees(db: Database, after: string, limit: number): Promise<TreeListing[]> {
  const rows = await db
    .select({ line: entries.line })
    .from(trees)
    .innerJoin(entries, and(eq(entries.tree, trees.name), eq(entries.seq, 1)))
    .where(gt(trees.name, after))
    .orderBy(asc(trees.name))
    .limit(limit);
  return rows.flatMap(({ line }) => {
    const { envelope, consensusNanos }: Entry = JSON.parse(line);
    const { body, pub } = envelope;
    return body.type === 'TreeCreated'
      ? [treeListing({ settings: body, owner: pub, createdNanos: consensusNanos })]
      : [];
  });
}

export async function treeNames(db: Database): Promise<string[]> {
  return (await db.select().from(trees).orderBy(asc(trees.name))).map((row) => row.name);
}
