import { Hono } from 'hono';
import { z } from 'zod';
import { PetriError } from '../../../schema/errors.ts';
import { readObject, readVersionFiles } from '../../../schema/objects.ts';
import { parseShape } from '../../../schema/parse.ts';
import { Evidence } from '../../../schema/report.ts';
import { oneLine } from '../../../schema/text.ts';
import { Trace } from '../../../schema/trace.ts';
import { Status } from '../../../schema/views.ts';
import { changesBetween } from '../../../tree/rules/patch.ts';
import { DIGEST_TOKENS } from '../../../tree/views/digest/digest.ts';
import { listTrees } from '../../db/entries.ts';
import { storedObjects } from '../../db/objects.ts';
import { ask } from '../../ledger/remote.ts';
import { treeDetail, versionDetail } from '../details.ts';
import type { AppContext, AppEnv } from '../request/context.ts';
import { asPetriError } from '../request/problem.ts';
import { After, whole } from '../request/route.ts';
import { ASSETS, serveAsset } from './assets.ts';
import { ErrorPage } from './error.tsx';
import { HomePage } from './home/page.tsx';
import { html, livePage, siteOf } from './respond.ts';
import { ListPage } from './tree/list.tsx';
import { TreePage } from './tree/page.tsx';
import { VersionPage } from './version/page.tsx';
import { TracePage } from './version/trace.tsx';

/** Each tree on the home page wakes its ledger. */
const TREES_A_PAGE = 12;
const VERSIONS_A_PAGE = 50;

const queryOf = <Shape extends z.ZodRawShape>(c: AppContext, shape: Shape): z.infer<z.ZodObject<Shape>> =>
  parseShape(z.object(shape), c.req.query(), 'The query');

export const pages = new Hono<AppEnv>();

for (const [path, asset] of Object.entries(ASSETS)) pages.get(path, (c) => serveAsset(c, asset));

pages.get('/', async (c) => {
  const { platform } = c.env;
  const { after } = queryOf(c, { after: z.string().max(64).default('') });
  const listed = await listTrees(platform.db, after, TREES_A_PAGE + 1);
  // A ledger that does not answer costs its own tree its numbers, and the others nothing.
  const trees = await Promise.all(
    listed.slice(0, TREES_A_PAGE).map((listing) => ask(platform, listing.tree, 'tree').catch(() => listing)),
  );
  const next = listed.length > TREES_A_PAGE ? trees.at(-1)?.tree : undefined;
  return html(<HomePage site={siteOf(c)} trees={trees} after={after} next={next} />);
});

pages.get('/t/:tree', async (c) => {
  const { platform } = c.env;
  const window = queryOf(c, { from: z.string().optional(), skip: whole(0, 1e9).optional() });
  const tree = await treeDetail(platform, c.req.param('tree'));
  return livePage(c, tree, async (site) => {
    const [overview, digest] = await Promise.all([
      ask(platform, tree.tree, 'overview', window),
      ask(platform, tree.tree, 'digest', DIGEST_TOKENS),
    ]);
    return <TreePage site={site} tree={tree} window={window} overview={overview} digest={digest} />;
  });
});

pages.get('/t/:tree/versions', async (c) => {
  const { platform } = c.env;
  const { status, after } = queryOf(c, { status: Status.optional(), after: After });
  const tree = await treeDetail(platform, c.req.param('tree'));
  return livePage(c, tree, async (site) => {
    const page = await ask(platform, tree.tree, 'versions', after, VERSIONS_A_PAGE, status);
    return <ListPage site={site} tree={tree} status={status} after={after} page={page} />;
  });
});

pages.get('/t/:tree/v/:id', async (c) => {
  const { platform } = c.env;
  const tree = await treeDetail(platform, c.req.param('tree'));
  const { id, parent, actor } = await ask(platform, tree.tree, 'version', c.req.param('id'));
  const source = storedObjects(platform.db);
  const render: Parameters<typeof livePage>[2] = async (site) => {
    const [version, overview, before, after] = await Promise.all([
      versionDetail(platform, tree.tree, id),
      ask(platform, tree.tree, 'overview', { from: id }),
      parent === 'root' ? [] : readVersionFiles(source, parent),
      readVersionFiles(source, id),
    ]);
    const changes = changesBetween(before, after);
    return <VersionPage site={site} tree={tree} version={version} overview={overview} changes={changes} />;
  };
  // A check that keeps failing passes to the operator without any new entry.
  return livePage(c, tree, render, actor);
});

pages.get('/t/:tree/v/:id/trace', async (c) => {
  const { platform } = c.env;
  const { task } = queryOf(c, { task: z.string() });
  const tree = await treeDetail(platform, c.req.param('tree'));
  const version = await ask(platform, tree.tree, 'version', c.req.param('id'));
  const source = storedObjects(platform.db);
  const evidence = version.evidence === undefined ? undefined : await readObject(source, version.evidence, Evidence);
  const failure = evidence?.failures?.find((failed) => failed.task === task);
  if (!failure) {
    const name = JSON.stringify(oneLine(task, 130));
    throw new PetriError('not-found', `${version.number} has no failed task ${name}. Its page lists those it has.`);
  }
  const trace = await readObject(source, failure.trace, Trace);
  return html(<TracePage site={siteOf(c)} tree={tree} version={version} trace={trace} />);
});

pages.get('/t/*', (c) => {
  const { pathname, search } = new URL(c.req.url);
  if (pathname.endsWith('/')) return c.redirect(pathname.slice(0, -1) + search, 308);
  throw new PetriError('not-found', `There is no page ${oneLine(c.req.path, 200)}.`);
});

pages.onError((thrown, c) => {
  const error = asPetriError(thrown, c.req.raw);
  return html(<ErrorPage site={siteOf(c)} error={error} tree={c.req.param('tree')} />, error.status);
});
