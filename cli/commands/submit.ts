import type { Command } from 'commander';
import type { VersionDetail } from '../../schema/views.ts';
import { patchBetween } from '../../tree/patch.ts';
import { withSession } from '../command.ts';
import { readWorkspace, type Workspace, withContract } from '../files/workspace.ts';
import { waitingFor } from '../print/output.ts';
import type { Session } from '../session.ts';
import { WORKSPACE_HELP } from './check.ts';
import { printVersion } from './read.ts';

/** Signs and posts a workspace, and waits for the host's check. */
export async function submitWorkspace(
  session: Session,
  { proposal, harness }: Pick<Workspace, 'proposal' | 'harness'>,
): Promise<VersionDetail> {
  const { client } = session;
  const { tree: preferred, ...idea } = proposal;
  const tree = await session.treeName(preferred);
  const { id: parent } = await client.version(tree, idea.parent);
  const parentFiles = await client.files(tree, parent);
  const patch = patchBetween(parentFiles, await withContract(harness, parentFiles));
  const { id } = await client.propose(tree, await session.signer(), { ...idea, parent, ...patch });
  return waitingFor("the host's check", client.checked(tree, id));
}

export function submitCommand(program: Command): void {
  program
    .command('submit')
    .description("sign and record a workspace as a new version, and wait for the host's check")
    .argument('[dir]', WORKSPACE_HELP)
    .action(
      withSession(async (session, dir: string | undefined) =>
        printVersion(session, await submitWorkspace(session, await readWorkspace(dir))),
      ),
    );
}
