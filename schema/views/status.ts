// What versions and trees both show: statuses, their counts, checkpoints and recordings.
import { z } from 'zod';
import { BlockedClass, Count, Id, Key } from '../fields.ts';
import { Network } from '../messages.ts';
import { TapeSource } from '../tape.ts';

export const Status = z.enum(['accepted', 'rejected', 'pending', 'contested', 'blocked', 'withdrawn']);

export const StatusCode = z.enum([
  'WITHDRAWN',
  ...BlockedClass.options,
  'UNCHECKED',
  'NOT_SCORED',
  'CONTESTED',
  'INSUFFICIENT_VERIFICATIONS',
  'ROOT_BASELINE',
  'WIN',
  'CHEAPER',
  'REGRESSION',
  'WITHIN_NOISE',
  'UNDECIDED',
  'UNCONFIRMED',
  'CONFIRMED',
  'NOT_CONFIRMED',
  'NOT_REPRODUCED',
]);

export const Totals = z.object({
  versions: Count,
  accepted: Count,
  rejected: Count,
  pending: Count,
  contested: Count,
  blocked: Count,
  withdrawn: Count,
});

/** A checkpoint that the Hedera topic holds. It covers every entry up to `seq`. */
export const Anchor = z.object({
  seq: Count,
  chain: Id,
  network: Network,
  topic: z.string(),
  topicSequence: Count,
  transaction: z.string(),
  url: z.string().optional().describe('Its page on HashScan. A local network has none.'),
});

export const Recording = z.object({ key: Key, source: TapeSource, replies: Count });

export type Status = z.infer<typeof Status>;
export type StatusCode = z.infer<typeof StatusCode>;
export type Totals = z.infer<typeof Totals>;
export type Anchor = z.infer<typeof Anchor>;
export type Recording = z.infer<typeof Recording>;
