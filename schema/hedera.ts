import { z } from 'zod';
import { TreeName } from './fields.ts';
import { Network, TopicId } from './messages.ts';
import { Anchor } from './views.ts';

export const TopicRequest = z.strictObject({
  replace: TopicId.optional().describe('The topic that the tree has now, to bind a new one in its place'),
});

export const TopicAnswer = z.object({
  tree: TreeName,
  network: Network,
  topic: TopicId,
  created: z.boolean().describe('False when the tree already had this topic'),
  url: z.string().optional().describe('Its page on HashScan. A local network has none.'),
});

export const PushAnswer = z.object({
  tree: TreeName,
  sent: z.boolean().describe('False when the head was already anchored'),
  anchor: Anchor,
});

export type TopicAnswer = z.infer<typeof TopicAnswer>;
export type PushAnswer = z.infer<typeof PushAnswer>;
