import { parseShape } from '../../schema/parse.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { changesBetween } from '../../tree/rules/patch.ts';
import { emptyPatch } from '../../tree/rules/submission.ts';
import { trustOf } from '../../tree/views/views.ts';
import type { Session } from '../session/session.ts';
import { askDoor } from './admission.ts';
import { whoRecords, workspaceTarget } from './target.ts';
import { runTrial, type Trial } from './trial.ts';
import type { Workspace } from './workspace.ts';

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
