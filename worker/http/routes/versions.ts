import { z } from 'zod';
import { PetriError } from '../../../schema/errors.ts';
import { harnessId } from '../../../schema/ids.ts';
import { readVersionFiles } from '../../../schema/objects.ts';
import { MergeRequest } from '../../../schema/requests.ts';
import { oneLine } from '../../../schema/text.ts';
import { ComparisonView, FilesView, Status, VersionDetail, VersionPage } from '../../../schema/views.ts';
import { compareVersions } from '../../../tree/views/comparison.ts';
import { ask } from '../../ledger/remote.ts';
import { treeDetail, versionDetail, versionDiff, versionPair } from '../details.ts';
import { After, type Route, route, whole } from '../request/route.ts';

/** A longer wait is cut to this. The caller sees that a check is still due, and asks again. */
const LONGEST_WAIT_SECONDS = 120;

export const versionRoutes: Route[] = [
  route(
    {
      name: 'listVersions',
      method: 'get',
      path: '/v1/trees/:tree/versions',
      summary: 'Versions in log order. Pass `next` as `after` for the next page.',
      query: z.object({ status: Status.optional(), after: After, limit: whole(1, 1000).default(100) }),
      response: VersionPage,
    },
    ({ platform, tree, query }) => ask(platform, tree, 'versions', query.after, query.limit, query.status),
  ),
  route(
    {
      name: 'getVersion',
      method: 'get',
      path: '/v1/trees/:tree/versions/:id',
      summary: `A version, by id, unique prefix, number, \`root\` or \`head\`. \`wait\` holds the answer, for at most ${LONGEST_WAIT_SECONDS} seconds, until no host check is due or until the verdict.`,
      query: z.object({
        wait: z.coerce.number().min(0).default(0),
        until: z.enum(['check', 'verdict']).default('check'),
      }),
      response: VersionDetail,
    },
    ({ platform, tree, id, query }) =>
      versionDetail(platform, tree, id, { seconds: Math.min(query.wait, LONGEST_WAIT_SECONDS), until: query.until }),
  ),
  route(
    {
      name: 'getFiles',
      method: 'get',
      path: '/v1/trees/:tree/versions/:id/files',
      summary: "A version's harness",
      response: FilesView,
    },
    async ({ platform, tree, id: ref }) => {
      const { id } = await ask(platform, tree, 'version', ref);
      const files = await readVersionFiles(platform.objects.get, id);
      return { id, harness: harnessId(files), files };
    },
  ),
  route(
    {
      name: 'getFile',
      method: 'get',
      path: '/v1/trees/:tree/versions/:id/files/harness/:file{.+}',
      summary: "One file of a version's harness",
      response: 'text/plain',
    },
    async ({ c, platform, tree, id: ref }) => {
      const { id, number } = await ask(platform, tree, 'version', ref);
      const files = await readVersionFiles(platform.objects.get, id);
      const file = files.find(({ path }) => path === `harness/${c.req.param('file')}`);
      if (file) return c.text(file.contents);
      const paths = oneLine(files.map(({ path }) => path).join(', '), 1000);
      throw new PetriError('not-found', `${number} has no such file. It has ${paths}.`);
    },
  ),
  route(
    {
      name: 'getDiff',
      method: 'get',
      path: '/v1/trees/:tree/versions/:id/diff',
      summary: 'A unified diff from the parent, or from any other version',
      query: z.object({ from: MergeRequest.shape.parent.optional() }),
      response: 'text/plain',
    },
    async ({ c, platform, tree, id: ref, query: { from } }) => {
      const { id, parent } = await ask(platform, tree, 'version', ref);
      const other = from === undefined ? parent : (await ask(platform, tree, 'version', from)).id;
      return c.text(await versionDiff(platform, { id, parent: other }));
    },
  ),
  route(
    {
      name: 'compareVersions',
      method: 'get',
      path: '/v1/trees/:tree/compare/:a/:b',
      summary: 'Version `b` against version `a`, on the public tasks. It is a verdict of the tree only if `signed`.',
      response: ComparisonView,
    },
    async ({ c, platform, tree }) => {
      const [view, [a, b]] = await Promise.all([
        treeDetail(platform, tree),
        versionPair(platform, tree, c.req.param()),
      ]);
      const [comparison, diff] = await Promise.all([
        compareVersions(platform.objects.get, view, [a, b]),
        versionDiff(platform, { id: b.id, parent: a.id }),
      ]);
      return { ...comparison, diff };
    },
  ),
];
