import { and, eq, lt, lte, sql } from 'drizzle-orm';
import type { EvaluatorSettings } from '../../bench/evaluate/evaluator.ts';
import type { ReplySource } from '../../model/tape.ts';
import { objects, replies } from '../../schema/tables.ts';
import type { Database, Statement } from '../platform/database.ts';

const bodyOf = (id: string) => sql`(select ${objects.body} from ${objects} where ${objects.id} = ${id})`;

/** Files a stored tape's replies by slot. A slot that is already filled keeps its first reply. */
export function indexTape(db: Database, tree: string, tape: string, place: number): Statement {
  const rows = sql`select ${tree}, value ->> 'request', value ->> 'run', value ->> 'repeat', ${place}, value
    from json_each(${bodyOf(tape)}, '$.replies') where true`;
  return db.insert(replies).select(rows).onConflictDoNothing();
}

/** Where a replication's replies are filed until it is scored. No tree has such a name, so they never meet a tree's. */
export const replicationKey = (tree: string, replication: string): string => `${tree}/${replication}`;

export const dropReplies = (db: Database, name: string): Statement => db.delete(replies).where(eq(replies.tree, name));

/** The replies on a tree's first `tapes` tapes. */
export function storedReplies(db: Database, { tree, runs, budget }: EvaluatorSettings, tapes: number): ReplySource {
  return async (missing) => {
    const requests = JSON.stringify([...new Set(missing.map((slot) => slot.request))]);
    const rows = await db
      .select({ body: replies.body })
      .from(replies)
      .where(
        and(
          eq(replies.tree, tree),
          sql`${replies.request} in (select value from json_each(${requests}))`,
          lt(replies.run, runs),
          lt(replies.repeat, budget.calls),
          lte(replies.tape, tapes),
        ),
      );
    return rows.map((row) => JSON.parse(row.body));
  };
}

/** Whether any reply that a check's evidence lists as missing is now on tape. */
export async function anyNowRecorded(db: Database, tree: string, evidence: string): Promise<boolean> {
  const rows = await db.values(sql`select 1 from json_each(${bodyOf(evidence)}, '$.missing.slots') cross join ${replies}
    where ${replies.tree} = ${tree} and ${replies.request} = value ->> 'request'
      and ${replies.run} = value ->> 'run' and ${replies.repeat} = value ->> 'repeat' limit 1`);
  return rows.length > 0;
}
