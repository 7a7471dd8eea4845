// Turns one message into one for each tree, a page at a time, so that no invocation grows with the number of trees.
import { TreePage } from '../../schema/views.ts';
import { listTrees } from '../db/entries.ts';
import type { TreeJob } from '../platform/messages.ts';
import type { Platform } from '../platform/platform.ts';
import { treesToAnchor } from './hedera/push.ts';
import { shuffled } from './shuffled.ts';
import { verifierOf } from './verify/upstream.ts';

const PAGE = 100;

/** The names after `after`, in order. Fewer than `limit` are the last. */
type ListTrees = (platform: Platform, after: string, limit: number) => Promise<string[]>;

const everyTree: ListTrees = async ({ db }, after, limit) =>
  (await listTrees(db, after, limit)).map(({ tree }) => tree);

const TREES: Record<TreeJob, ListTrees> = {
  anchor: treesToAnchor,
  retry: everyTree,
  index: everyTree,
  async verify(platform, after, limit) {
    const path = `/v1/trees?${new URLSearchParams({ after, limit: String(limit) })}`;
    const page = await (await verifierOf(platform))?.upstream.connection.json(TreePage, path);
    // An upstream that served the same page again would keep the sweep going for ever.
    return (page?.trees ?? [])
      .map(({ tree }) => tree)
      .filter((tree) => tree > after)
      .slice(0, limit);
  },
};

export async function sweep(platform: Platform, job: TreeJob, after: string): Promise<void> {
  const names = await TREES[job](platform, after, PAGE);
  const last = names[PAGE - 1];
  if (last !== undefined) await platform.enqueue({ job: 'sweep', of: job, after: last });
  for (const tree of shuffled(names)) await platform.enqueue({ job, tree, sentAt: Date.now() });
}
