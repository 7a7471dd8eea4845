import { and, asc, desc, eq, gt, isNotNull, sql } from 'drizzle-orm';
import { checkpoints } from '../../schema/tables.ts';
import type { Anchor } from '../../schema/views.ts';
import type { Database } from '../platform/database.ts';

type Row = typeof checkpoints.$inferSelect;

export const hashscanUrl = (network: Row['network'], path: string): string | undefined =>
  network === 'local' ? undefined : `https://hashscan.io/${network}/${path}`;

function anchorOf({ seq, chain, network, topic, topicSequence, transaction }: Row): Anchor {
  const url = hashscanUrl(network, `transaction/${transaction}`);
  return { seq, chain, network, topic, topicSequence: topicSequence ?? 0, transaction, url };
}

/** Only the checkpoints that the tree's present topic is known to hold. */
const held = (tree: string, topic: string) =>
  and(eq(checkpoints.tree, tree), eq(checkpoints.topic, topic), isNotNull(checkpoints.topicSequence));

export async function listAnchors(
  db: Database,
  tree: string,
  topic: string,
  after: number,
  limit: number,
): Promise<Anchor[]> {
  const rows = await db
    .select()
    .from(checkpoints)
    .where(and(held(tree, topic), gt(checkpoints.seq, after)))
    .orderBy(asc(checkpoints.seq))
    .limit(limit);
  return rows.map(anchorOf);
}

export async function latestAnchor(db: Database, tree: string, topic: string | undefined): Promise<Anchor | undefined> {
  if (!topic) return undefined;
  const [row] = await db.select().from(checkpoints).where(held(tree, topic)).orderBy(desc(checkpoints.seq)).limit(1);
  return row && anchorOf(row);
}

/** Finds, for each of these entries, the first checkpoint that covers it. */
export async function coveringAnchors(
  db: Database,
  tree: string,
  topic: string | undefined,
  seqs: readonly number[],
): Promise<(seq: number) => Anchor | undefined> {
  if (!topic) return () => undefined;
  const firsts = sql`select (select min(c.seq) from checkpoints c where c.tree = ${tree} and c.topic = ${topic}
    and c.topic_sequence is not null and c.seq >= wanted.value) from json_each(${JSON.stringify(seqs)}) wanted`;
  const rows = await db
    .select()
    .from(checkpoints)
    .where(and(held(tree, topic), sql`${checkpoints.seq} in (${firsts})`))
    .orderBy(asc(checkpoints.seq));
  const anchors = rows.map(anchorOf);
  return (seq) => anchors.find((anchor) => anchor.seq >= seq);
}
