import { parseShape } from '../../schema/parse.ts';
import { patchBetween } from '../../schema/patch.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { emptyPatch, requireSettled } from '../../tree/rules/submission.ts';
import { trustOf } from '../../tree/views/trust.ts';
import type { Session } from '../session/session.ts';
import { askAdmission } from './admission.ts';
import { type Preview, runPreview } from './preview.ts';
import { whoRecords, workspaceTarget } from './target.ts';
import type { Workspace } from './workspace.ts';

/** All that the host would do with a proposal, done on this machine. */
export async function tryWorkspace(session: Session, workspace: Workspace): Promise<Preview & { trust: string[] }> {
  const { tree, candidate, baseline, metric, allowedLossBp } = await workspaceTarget(session, workspace);
  parseShape(HarnessFiles, candidate.harness, 'The harness');
  const { files, remove } = patchBetween(candidate.parent ?? [], candidate.harness);
  if (files.length === 0 && !remove) throw emptyPatch();
  if (candidate.merge) requireSettled(files);
  await askAdmission(session, tree.name, workspace.proposal);
  const [evaluator, tasks] = await Promise.all([tree.evaluator(session.sandbox()), tree.engineTasks()]);
  const preview = await runPreview({
    evaluator,
    tasks,
    candidate,
    baseline: baseline?.harness,
    metric,
    allowedLossBp,
    whoRecords: whoRecords(tree),
  });
  return { ...preview, baselineNumber: baseline?.number, trust: trustOf(tree.state) };
}
