import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { parseShape } from '../../schema/parse.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { changesBetween } from '../../tree/patch.ts';
import { emptyPatch } from '../../tree/submission.ts';
import { trustOf } from '../../tree/views.ts';
import { withSession } from '../command.ts';
import { askDoor } from '../door.ts';
import { readWorkspace, type Workspace } from '../files/workspace.ts';
import { banner } from '../print/output.ts';
import type { Session } from '../session.ts';
import { whoRecords, workspaceTarget } from '../target.ts';
import { runTrial, type Trial, trialText } from '../trial.ts';

export const WORKSPACE_HELP = 'a workspace (default: this folder, or the last one proposed from here)';

/** All that the host would do with a proposal, done on this machine. */
export async function checkWorkspace(session: Session, workspace: Workspace): Promise<Trial & { trust: string[] }> {
  const { tree, candidate, metric } = await workspaceTarget(session, workspace);
  parseShape(HarnessFiles, candidate.harness, 'The harness');
  if (changesBetween(candidate.parent ?? [], candidate.harness).length === 0) throw emptyPatch();
  await askDoor(session, tree.name, workspace.proposal);
  const [lab, tasks] = await Promise.all([tree.lab(session.sandbox()), tree.tasks()]);
  const trial = await runTrial({
    lab,
    tasks,
    candidate,
    baseline: candidate.parent,
    metric,
    whoRecords: whoRecords(tree),
  });
  return { ...trial, trust: trustOf(tree.state) };
}

export function checkCommand(program: Command): void {
  program
    .command('check')
    .description('run the guards, the typecheck and the score on a workspace, and record nothing')
    .argument('[dir]', WORKSPACE_HELP)
    .action(
      withSession(async (session, dir: string | undefined) => {
        const trial = await checkWorkspace(session, await readWorkspace(dir));
        banner(trial.trust);
        session.print(trial, () => trialText(trial, true));
        if (trial.outcome === 'blocked')
          throw new PetriError('refused', 'The host would block this version. Nothing was recorded.');
      }),
    );
}
