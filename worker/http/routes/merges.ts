import { codeOf } from '../../../bench/evaluate/engines.ts';
import { markers } from '../../../schema/merge.ts';
import { readVersionFiles } from '../../../schema/objects.ts';
import { patchBetween } from '../../../schema/patch.ts';
import { MergeRequest } from '../../../schema/requests.ts';
import { FrontierView, MergeView } from '../../../schema/views.ts';
import { readMergeSides } from '../../../verifier/candidate.ts';
import { ask } from '../../ledger/remote.ts';
import { callerOf } from '../request/context.ts';
import { type Route, route } from '../request/route.ts';

export const mergeRoutes: Route[] = [
  route(
    {
      name: 'getFrontier',
      method: 'get',
      path: '/v1/trees/:tree/frontier',
      summary: 'The versions that no other beats on both score and cost, and the merges worth trying',
      response: FrontierView,
    },
    ({ platform, tree }) => ask(platform, tree, 'frontier'),
  ),
  route(
    {
      name: 'prepareMerge',
      method: 'post',
      path: '/v1/trees/:tree/merges/prepare',
      summary:
        "Merges two versions' files, and records nothing. Settle any conflicts, then propose with `parent`, `merges`, `files` and `remove`.",
      body: MergeRequest,
      response: MergeView,
    },
    async ({ c, platform, tree, body }) => {
      const { parent, other, base, numbers, format, engine } = await ask(platform, tree, 'mergeOf', body, callerOf(c));
      const source = platform.objects.get;
      const ours = await readVersionFiles(source, parent);
      // A merge's patch limits count from the engine's own result, so the host offers that and no other.
      const { mergeFiles } = codeOf({ tree, engine });
      const { files, conflicts } = mergeFiles(ours, await readMergeSides(source, { base, other }), markers(...numbers));
      const patch = { remove: [], ...patchBetween(ours, files) };
      return { parent, merges: format > 1 ? other : undefined, base, ...patch, conflicts };
    },
  ),
];
