import { patchBetween } from '../../schema/patch.ts';
import { oneLine } from '../../schema/text.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { requireFilledIn } from '../../tree/rules/placeholders.ts';
import { waitingFor } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { type Workspace, withContract } from './workspace.ts';

/** Signs and posts a workspace, and waits for the host's check. */
export async function submitWorkspace(
  session: Session,
  { proposal, harness }: Pick<Workspace, 'proposal' | 'harness'>,
): Promise<VersionDetail> {
  const { client } = session;
  const { tree: preferred, ...idea } = proposal;
  requireFilledIn(idea);
  const tree = await session.treeName(preferred);
  const { id: parent } = await client.version(tree, idea.parent);
  const parentFiles = await client.files(tree, parent);
  const patch = patchBetween(parentFiles, withContract(harness, parentFiles));
  const { id } = await client.propose(tree, await session.signer(), { ...idea, parent, ...patch });
  return waitingFor("the host's check", client.checked(tree, id));
}

export async function withdrawVersion(session: Session, tree: string, node: string, reason: string): Promise<void> {
  const body = { type: 'StatusChanged', tree, node, status: 'withdrawn', reason: oneLine(reason, 600) } as const;
  await session.client.append(await session.signer(), { ...body, verifiers: [] });
}
