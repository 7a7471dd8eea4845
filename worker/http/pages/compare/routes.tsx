// The pages that set one version beside another: their figures, and their runs of one task.
import { Hono } from 'hono';
import { PetriError } from '../../../../schema/errors.ts';
import type { TreeView, VersionView } from '../../../../schema/views.ts';
import { plural } from '../../../../schema/words.ts';
import { compareVersions } from '../../../../tree/views/comparison.ts';
import { tellingRun } from '../../../../tree/views/flips.ts';
import { readEvidence } from '../../../../tree/views/traces.ts';
import { ask } from '../../../ledger/remote.ts';
import type { Platform } from '../../../platform/platform.ts';
import { changesOfPair, treeDetail, versionPair } from '../../details.ts';
import type { AppEnv } from '../../request/context.ts';
import { Misdirected } from '../error.tsx';
import { compareLink, traceLink, versionLink } from '../links.ts';
import { livePage, stateOf } from '../respond.ts';
import { pairedIn, TracePage } from '../trace/page.tsx';
import { readTaskRecord, readWhys } from '../trace/read.ts';
import { ComparePage } from './page.tsx';

/** In a larger tree a version is typed, and not picked from a list. */
const MOST_CHOICES = 200;

/** With neither chosen it is the head against the root, or the newest version while the root is still the head. */
async function chosenPair(platform: Platform, view: TreeView, a = '', b = ''): Promise<[string, string]> {
  const { tree, head, root, totals } = view;
  const versionAt = (ref: string): Promise<VersionView> => ask(platform, tree, 'version', ref);
  const from = a ? await versionAt(a) : undefined;
  const isHeadTaken = head?.id === (from?.id ?? root?.id);
  const to = await versionAt(b || (isHeadTaken ? `n${Math.max(0, totals.versions - 1)}` : 'head'));
  const other = b && (to.baselineNumber ?? to.parentNumber);
  if (from || other || to.id !== root?.id || totals.versions === 1)
    return [from?.number ?? (other || root?.number) ?? to.number, to.number];
  return chosenPair(platform, view, to.number);
}

export const comparePages = new Hono<AppEnv>();

comparePages.get('/t/:tree/compare/:a?', async (c) => {
  const { platform } = c.env;
  const tree = await treeDetail(platform, c.req.param('tree'));
  const [a, b] = await chosenPair(platform, tree, c.req.param('a') ?? c.req.query('a'), c.req.query('b'));
  return c.redirect(compareLink(tree.tree, a, b));
});

comparePages.get('/t/:tree/compare/:a/:b', async (c) => {
  const { platform } = c.env;
  const tree = await treeDetail(platform, c.req.param('tree'));
  const pair = await versionPair(platform, tree.tree, c.req.param());
  const source = platform.objects.get;
  return livePage(c, stateOf(tree), async (site) => {
    const [comparison, changes, { failures }, listed] = await Promise.all([
      compareVersions(source, tree, pair),
      changesOfPair(platform, pair),
      readEvidence(source, pair[1]),
      tree.totals.versions > MOST_CHOICES ? undefined : ask(platform, tree.tree, 'versions', 0, MOST_CHOICES),
    ]);
    const whys = await readWhys(source, { tasks: comparison.tasks, failures });
    return <ComparePage {...{ site, tree, pair, comparison, changes, whys }} choices={listed?.versions} />;
  });
});

comparePages.get('/t/:tree/v/:id/trace', async (c) => {
  const { platform } = c.env;
  const { task, against, run: asked } = c.req.query();
  const tree = await treeDetail(platform, c.req.param('tree'));
  const b = await ask(platform, tree.tree, 'version', c.req.param('id'));
  const other = against || b.baseline;
  const found = other ? await ask(platform, tree.tree, 'version', other) : undefined;
  const a = found?.id === b.id ? undefined : found;
  return livePage(c, [b.id, b.evidence, a?.id, a?.evidence, tree.trust], async (site) => {
    const record = await readTaskRecord(platform.objects.get, tree, [a, b], task);
    const run = asked ? Number(asked) - 1 : tellingRun(pairedIn(record));
    if (!record.b.runs[run]) {
      const error = new PetriError('not-found', `There is no such run. A task has ${plural(tree.runs, 'run')} here.`);
      throw new Misdirected(error, [['Open the task', traceLink(tree.tree, b, record.task.id, { against: a })]]);
    }
    return <TracePage site={site} tree={tree} run={run} {...record} />;
  }).catch((error: unknown) => {
    if (!(error instanceof PetriError) || error.status >= 500) throw error;
    const offered = error instanceof Misdirected ? error.suggestions : [];
    throw new Misdirected(error, [...offered, [`Back to ${b.number}`, `${versionLink(tree.tree, b.number)}#tasks`]]);
  });
});
