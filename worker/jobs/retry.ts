import { count } from 'drizzle-orm';
import { trees } from '../../schema/tables.ts';
import { listTrees } from '../db/entries.ts';
import { ask } from '../ledger/remote.ts';
import type { Platform } from '../platform/platform.ts';

/** A tree costs a query or two, and a call to its ledger. */
const TREES_A_REQUEST = 50;

export interface Retried {
  trees: number;
  next?: string;
}

/** Wakes the ledgers on the page after this name. One that does not answer is left to the queue. */
export async function retryPage(platform: Platform, after: string): Promise<Retried> {
  const listed = await listTrees(platform.db, after, TREES_A_REQUEST + 1);
  const page = listed.slice(0, TREES_A_REQUEST).map(({ tree }) => tree);
  for (const tree of page)
    await ask(platform, tree, 'retry').catch(() => platform.enqueue({ job: 'retry', tree, sentAt: Date.now() }));
  return { trees: page.length, next: listed.length > page.length ? page.at(-1) : undefined };
}

/** The first page is woken now, and the rest from the queue. */
export async function retryAll(platform: Platform): Promise<Retried> {
  const { next, ...first } = await retryPage(platform, '');
  if (next === undefined) return first;
  await platform.enqueue({ job: 'sweep', of: 'retry', after: next });
  const [all = first] = await platform.db.select({ trees: count() }).from(trees);
  return all;
}
