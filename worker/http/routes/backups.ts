import { z } from 'zod';
import { ObjectBatch, RestoreProgress, RestoreRequest } from '../../../schema/backup.ts';
import { Count, Id, list, TreeName } from '../../../schema/fields.ts';
import { PetriObject, pack } from '../../../schema/objects.ts';
import { parseShape } from '../../../schema/parse.ts';
import { BATCH_OBJECTS, firstObjects } from '../../../tree/audit/batched-source.ts';
import { requireWritable } from '../../ledger/admission.ts';
import { askNew } from '../../ledger/remote.ts';
import { countObjects } from '../request/rate-limit.ts';
import { type Route, route } from '../request/route.ts';

const Ids = z.array(Id).max(BATCH_OBJECTS);

export const backupRoutes: Route[] = [
  route(
    {
      name: 'getObjects',
      method: 'get',
      path: '/v1/objects',
      summary: 'Several objects, in order. An answer stops at 4 MB: ask again for the rest.',
      query: z.object({ ids: z.string().describe(`Up to ${BATCH_OBJECTS} ids, separated by commas`) }),
      response: ObjectBatch,
    },
    async ({ c, platform, query }) => {
      const ids = parseShape(Ids, query.ids.split(','), 'The list of ids');
      const bodies = await firstObjects(platform.objects.get, ids);
      countObjects(c, bodies.length);
      return { objects: ids.slice(0, bodies.length).map((id, i) => ({ id, body: bodies[i] })) };
    },
  ),
  route(
    {
      name: 'restoreObjects',
      method: 'post',
      path: '/v1/admin/objects',
      summary: "Stores an export's objects, each under the hash of its contents",
      admin: true,
      body: z.strictObject({ objects: list(PetriObject) }),
      response: z.object({ stored: Count }),
    },
    async ({ platform, body: { objects } }) => {
      requireWritable(platform.config);
      await platform.objects.put(objects.map(pack));
      return { stored: objects.length };
    },
  ),
  route(
    {
      name: 'restoreEntries',
      method: 'post',
      path: '/v1/admin/trees/:tree/restore',
      summary: "Audits and stores part of an export's log, after its objects. The tree is served once `head` is in.",
      admin: true,
      body: RestoreRequest,
      response: RestoreProgress,
    },
    ({ platform, tree, body }) => {
      requireWritable(platform.config);
      return askNew(platform, parseShape(TreeName, tree, "The tree's name"), 'restore', body);
    },
  ),
];
