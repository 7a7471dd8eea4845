import { z } from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { ENGINE_NUMBERS } from '../../../sandbox/engines.ts';
import { PetriError } from '../../../schema/errors.ts';
import { Id } from '../../../schema/fields.ts';
import { FORMATS } from '../../../schema/formats.ts';
import { PetriObject } from '../../../schema/objects.ts';
import { parseShape } from '../../../schema/parse.ts';
import { AnchorPage, HostView, TreePage, TreeView } from '../../../schema/views.ts';
import { listAnchors } from '../../db/anchors.ts';
import { listTrees, readLines } from '../../db/entries.ts';
import { hostSigner } from '../../db/host-key.ts';
import { ask, requireTree } from '../../ledger/remote.ts';
import { treeDetail } from '../details.ts';
import { After, cacheControl, notModified, type Route, route, whole } from '../request/route.ts';

const LOG_PAGE = 1000;

const Limit = whole(1, 1000).default(100);

export const treeRoutes: Route[] = [
  route(
    {
      name: 'getHost',
      method: 'get',
      path: '/v1/host',
      summary: "The host's key, formats and engines",
      response: HostView,
    },
    async ({ platform }) => ({
      key: (await hostSigner(platform)).pub,
      engine: 1,
      engines: ENGINE_NUMBERS,
      formats: FORMATS.map(({ number }) => number),
      version: manifest.version,
      readOnly: platform.config.readOnly,
      private: platform.config.readToken !== undefined,
    }),
  ),
  route(
    {
      name: 'listTrees',
      method: 'get',
      path: '/v1/trees',
      summary: 'The trees, by name. Pass `next` as `after` for the next page.',
      query: z.object({ after: z.string().max(64).default(''), limit: Limit }),
      response: TreePage,
    },
    async ({ platform, query: { after, limit } }) => {
      const trees = await listTrees(platform.db, after, limit + 1);
      return { trees: trees.slice(0, limit), next: trees.length > limit ? trees[limit - 1]?.tree : undefined };
    },
  ),
  route(
    {
      name: 'getTree',
      method: 'get',
      path: '/v1/trees/:tree',
      summary: "A tree's settings and head",
      response: TreeView,
    },
    ({ platform, tree }) => treeDetail(platform, tree),
  ),
  route(
    {
      name: 'getLog',
      method: 'get',
      path: '/v1/trees/:tree/log',
      summary: 'Entries after a seq, one canonical line each. A page shorter than `limit` is the last.',
      query: z.object({ after: After, limit: whole(1, LOG_PAGE).default(LOG_PAGE) }),
      response: 'application/jsonl',
    },
    async ({ c, platform, tree, query: { after, limit } }) => {
      await requireTree(platform, tree);
      const lines = await readLines(platform.db, tree, after, limit);
      if (lines.length === limit)
        c.header('link', `</v1/trees/${tree}/log?after=${after + limit}&limit=${limit}>; rel="next"`);
      return c.body(lines.map((line) => `${line}\n`).join(''), 200, {
        'content-type': 'application/jsonl; charset=utf-8',
      });
    },
  ),
  route(
    {
      name: 'listCheckpoints',
      method: 'get',
      path: '/v1/trees/:tree/checkpoints',
      summary: 'The heads that the host says are on the Hedera topic',
      query: z.object({ after: After, limit: Limit }),
      response: AnchorPage,
    },
    async ({ platform, tree, query: { after, limit } }) => {
      const { topic } = await ask(platform, tree, 'tree');
      const all = topic ? await listAnchors(platform.db, tree, topic.topic, after, limit + 1) : [];
      return { checkpoints: all.slice(0, limit), next: all.length > limit ? all[limit - 1]?.seq : undefined };
    },
  ),
  route(
    {
      name: 'getObject',
      method: 'get',
      path: '/v1/objects/:id',
      summary: 'An object, as canonical JSON',
      response: PetriObject,
    },
    async ({ c, platform, id }) => {
      const body = await platform.objects.get(parseShape(Id, id, 'The object id'));
      if (body === undefined) throw new PetriError('not-found', `There is no object ${id}.`);
      const headers = { etag: `"${id}"`, 'cache-control': cacheControl(platform, true) };
      return notModified(c, headers) ?? c.body(body, 200, { ...headers, 'content-type': 'application/json' });
    },
  ),
];
