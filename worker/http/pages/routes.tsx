import { Hono } from 'hono';
import { z } from 'zod';
import { PetriError } from '../../../schema/errors.ts';
import { readVersionFiles } from '../../../schema/objects.ts';
import { parseShape } from '../../../schema/parse.ts';
import { changesBetween } from '../../../schema/patch.ts';
import { oneLine } from '../../../schema/text.ts';
import { Status } from '../../../schema/views.ts';
import { DIGEST_TOKENS } from '../../../tree/views/digest/digest.ts';
import { listTrees } from '../../db/entries.ts';
import { benchLanguages, pageBefore, treeTips } from '../../db/trees.ts';
import { ask } from '../../ledger/remote.ts';
import { treeDetail, versionDetail, withSuccessor } from '../details.ts';
import type { AppContext, AppEnv } from '../request/context.ts';
import { asPetriError } from '../request/problem.ts';
import { After, whole } from '../request/route.ts';
import { ASSETS, serveAsset } from './assets.ts';
import { comparePages } from './compare/routes.tsx';
import { HomePage } from './home/page.tsx';
import { LONGEST_SEARCH } from './parts/search.tsx';
import { refusalPage } from './refusal.tsx';
import { livePage, stateOf } from './respond.ts';
import { readWhys } from './trace/read.ts';
import { ListPage } from './tree/list.tsx';
import { TreePage } from './tree/page.tsx';
import { VersionPage } from './version/page.tsx';

/** Each tree on the home page wakes its ledger. */
const TREES_A_PAGE = 12;

const LIST_QUERY = {
  q: z.string().trim().max(LONGEST_SEARCH).optional(),
  status: Status.optional(),
  before: whole(0, 1e9).optional(),
  from: whole(0, 1e9).optional(),
  after: After,
};

const queryOf = <Shape extends z.ZodRawShape>(c: AppContext, shape: Shape): z.infer<z.ZodObject<Shape>> =>
  parseShape(z.object(shape), c.req.query(), 'The query');

export const pages = new Hono<AppEnv>();

for (const [path, asset] of Object.entries(ASSETS)) pages.get(path, (c) => serveAsset(c, asset));

pages.get('/', async (c) => {
  const { platform } = c.env;
  const { after } = queryOf(c, { after: z.string().max(64).default('') });
  const tips = await treeTips(platform.db, after, TREES_A_PAGE + 1);
  let complete = true;
  const response = await livePage(c, tips, async (site) => {
    const listed = await listTrees(platform.db, after, TREES_A_PAGE);
    // A ledger that does not answer costs its own tree its numbers, and the others nothing.
    const trees = await Promise.all(
      listed.map((listing) =>
        ask(platform, listing.tree, 'tree').then(
          (view) => withSuccessor(platform, view),
          () => listing,
        ),
      ),
    );
    complete = trees.every((tree) => 'totals' in tree);
    const previous = after ? await pageBefore(platform.db, after, TREES_A_PAGE) : undefined;
    const next = tips.length > TREES_A_PAGE ? trees.at(-1)?.tree : undefined;
    return (
      <HomePage
        site={complete ? site : { ...site, etag: '"partial"' }}
        trees={trees}
        after={after}
        previous={previous}
        next={next}
      />
    );
  });
  // A page with a tree missing must be asked for again, though no tree has moved.
  if (!complete) response.headers.delete('etag');
  return response;
});

pages.get('/t/:tree', async (c) => {
  const { platform } = c.env;
  const window = queryOf(c, { from: z.string().optional(), skip: whole(0, 1e9).optional() });
  const tree = await treeDetail(platform, c.req.param('tree'));
  return livePage(c, stateOf(tree), async (site) => {
    const [overview, digest, languages] = await Promise.all([
      ask(platform, tree.tree, 'overview', window),
      ask(platform, tree.tree, 'digest', DIGEST_TOKENS),
      benchLanguages(platform, tree.bench),
    ]);
    return (
      <TreePage site={site} tree={tree} window={window} overview={overview} digest={digest} languages={languages} />
    );
  });
});

pages.get('/t/:tree/versions', async (c) => {
  const { platform } = c.env;
  const { q, status, ...cursor } = queryOf(c, LIST_QUERY);
  const tree = await treeDetail(platform, c.req.param('tree'));
  return livePage(c, stateOf(tree), async (site) => {
    const listing = await ask(platform, tree.tree, 'list', { q, status, ...cursor });
    return <ListPage site={site} tree={tree} search={{ q, status }} listing={listing} />;
  });
});

pages.get('/t/:tree/v/:id', async (c) => {
  const { platform } = c.env;
  const tree = await treeDetail(platform, c.req.param('tree'));
  const { id, parent, actor } = await ask(platform, tree.tree, 'version', c.req.param('id'));
  const source = platform.objects.get;
  // A check that keeps failing passes to the operator without any new entry.
  return livePage(c, [stateOf(tree), actor], async (site) => {
    const [version, overview, before, after] = await Promise.all([
      versionDetail(platform, tree.tree, id),
      ask(platform, tree.tree, 'overview', { from: id }),
      parent === 'root' ? [] : readVersionFiles(source, parent),
      readVersionFiles(source, id),
    ]);
    const changes = changesBetween(before, after);
    const whys = await readWhys(source, version);
    return <VersionPage site={site} tree={tree} version={version} overview={overview} changes={changes} whys={whys} />;
  });
});

pages.route('/', comparePages);

pages.get('/t/*', (c) => {
  const { pathname, search } = new URL(c.req.url);
  if (pathname.endsWith('/')) return c.redirect(pathname.slice(0, -1) + search, 308);
  throw new PetriError('not-found', `There is no page ${oneLine(c.req.path, 200)}.`);
});

pages.onError((thrown, c) => refusalPage(c, asPetriError(thrown, c.req.raw)));
