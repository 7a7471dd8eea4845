import { PetriError } from '../../schema/errors.ts';
import { readIdentity } from '../files/home.ts';
import type { ProposalFile } from '../files/proposal.ts';
import type { Session } from '../session/session.ts';

/**
 * Throws what the host would refuse this proposal with, and records nothing. The patch stays on this machine,
 * because the host looks at a patch last. A user with no key yet asks as the tree's owner.
 */
export async function askAdmission(
  { client }: Session,
  tree: string,
  { tree: _, ...idea }: ProposalFile,
): Promise<void> {
  const author = (await readIdentity())?.signer.pub ?? (await client.tree(tree)).owner;
  await client.prepare(tree, { ...idea, author, files: [] }).catch((error: unknown) => {
    if (!(error instanceof PetriError && error.code === 'empty-patch')) throw error;
  });
}
