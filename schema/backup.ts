// What travels between the CLI and a server when a tree is audited, exported or restored.
import { z } from 'zod';
import { Count, Id } from './fields.ts';

export const ObjectBatch = z.object({
  objects: z
    .array(
      z.object({ id: Id, body: z.string().optional().describe('Its canonical JSON. Absent if it is not stored.') }),
    )
    .min(1),
});

export const RESTORE_LINES = 500;

export const RestoreRequest = z.strictObject({
  head: z.strictObject({ seq: z.int().min(1), chain: Id }).describe("The tree's last entry"),
  after: Count.describe('The seq that `lines` follow. With 0, what an earlier restore left is dropped.'),
  lines: z.array(z.string()).max(RESTORE_LINES).describe('Entries, byte for byte. Send none to ask where to go on.'),
});

export const RestoreProgress = z.object({
  seq: Count.describe('The last entry that the server holds. It may stop before the end of `lines`.'),
  chain: z.string(),
  done: z.boolean().describe('Whether the tree is served, with `head` in its history'),
});

export type RestoreRequest = z.infer<typeof RestoreRequest>;
export type RestoreProgress = z.infer<typeof RestoreProgress>;
