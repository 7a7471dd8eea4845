import type { Command } from 'commander';
import { requireEndpoints } from '../../model/endpoint.ts';
import { type RecordingContext, type RecordOptions, recordVersion, requireRecorder } from '../live/recording.ts';
import { type ModeOptions, modeOptions, spending, spentView } from '../live/spending.ts';
import { note } from '../print/output.ts';
import { versionLabel, versionText } from '../print/version.ts';
import { withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { runCommandsOption } from '../trials/consent.ts';
import { submitWorkspace } from '../workspace/submit.ts';
import { readWorkspace, type Workspace } from '../workspace/workspace.ts';
import { WORKSPACE_HELP } from './check.ts';
import { printVersion } from './read.ts';

/** What would stop the recording is found first, so that nothing is submitted by a command that cannot finish. */
async function submitLive(context: RecordingContext, workspace: Workspace, options: RecordOptions): Promise<void> {
  const { session, tree, live } = context;
  await requireRecorder(context, options);
  requireEndpoints(tree.state.settings, process.env);
  let version = await submitWorkspace(session, workspace);
  if (version.code === 'NOT_SCORED') {
    note(
      `Submitted ${versionLabel(version)}. If the recording stops, \`petri record ${version.number}\` goes on with it.`,
    );
    version = await recordVersion(context, version.id, options);
  }
  session.print({ ...version, spent: spentView(live) }, () => versionText(version));
  session.caveats(version.trust, 'score');
}

async function submit(session: Session, dir: string | undefined, options: ModeOptions & RecordOptions): Promise<void> {
  const workspace = await readWorkspace(dir);
  if (options.mode !== 'live') return printVersion(session, await submitWorkspace(session, workspace));
  const tree = await session.audit(await session.treeName(workspace.proposal.tree));
  const signer = await session.signer();
  await spending(options, tree.state.settings, (live) =>
    submitLive({ session, tree, live, signer }, workspace, options),
  );
}

export function submitCommand(program: Command): void {
  const command = program
    .command('submit')
    .description("sign and record a workspace as a new version, and wait for the host's check")
    .argument('[dir]', WORKSPACE_HELP)
    .addOption(runCommandsOption());
  modeOptions(command, 'also records the replies or the trials that are missing').action(withSession(submit));
}
