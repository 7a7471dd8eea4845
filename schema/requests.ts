// The bodies of the API's writes.
import { z } from 'zod';
import { Envelope } from './envelope.ts';
import { Id, list, Signature, TreeName } from './fields.ts';
import { PetriObject } from './objects.ts';
import { Submission } from './version.ts';

/** A bench, its tasks, and room to spare. */
const MOST_OBJECTS = 1100;

export const EntryRequest = z.strictObject({
  envelope: Envelope,
  objects: list(PetriObject).max(MOST_OBJECTS).optional().describe('The objects that the envelope names'),
});

const Ref = z.string().min(1).max(64).describe('A version id, a unique prefix, a number, `root` or `head`');

export const PrepareRequest = Submission.extend({ parent: Ref, merges: Ref.optional() });

export const MergeRequest = z.strictObject({ parent: Ref, merges: Ref });

export const Prepared = z.object({
  id: Id.describe('The id that the version will have'),
  body: Submission.describe('Add `sig` to this, and post it to /proposals'),
  sign: z.string().describe('Sign these exact UTF-8 bytes with Ed25519'),
});

export const ProposalRequest = Submission.extend({ sig: Signature });

export const VerifierRequest = z.strictObject({
  tree: TreeName.optional().describe("One of the upstream's trees"),
  id: PrepareRequest.shape.parent.optional().describe('A version. Without one, every version that waits.'),
});

export type EntryRequest = z.infer<typeof EntryRequest>;
export type PrepareRequest = z.infer<typeof PrepareRequest>;
export type MergeRequest = z.infer<typeof MergeRequest>;
export type Prepared = z.infer<typeof Prepared>;
export type ProposalRequest = z.infer<typeof ProposalRequest>;
