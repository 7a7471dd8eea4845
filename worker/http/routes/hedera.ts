import { PushAnswer, TopicAnswer, TopicRequest } from '../../../schema/hedera.ts';
import { pushNow } from '../../jobs/hedera/push.ts';
import { createTopic } from '../../jobs/hedera/topic.ts';
import { type Route, route } from '../request/route.ts';

export const hederaRoutes: Route[] = [
  route(
    {
      name: 'createTopic',
      method: 'post',
      path: '/v1/admin/trees/:tree/topic',
      summary: 'Makes a Hedera topic and binds it in the ledger, unless the tree has one',
      admin: true,
      body: TopicRequest,
      response: TopicAnswer,
    },
    ({ platform, tree, body }) => createTopic(platform, tree, body.replace),
  ),
  route(
    {
      name: 'pushCheckpoint',
      method: 'post',
      path: '/v1/admin/trees/:tree/checkpoints',
      summary: "Sends the ledger's head to its topic now, unless it is there",
      admin: true,
      response: PushAnswer,
    },
    ({ platform, tree }) => pushNow(platform, tree),
  ),
];
