import { join } from 'node:path';
import type { SourceFile } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { patchBetween } from '../../schema/patch.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { emptyPatch, requireSettled } from '../../tree/rules/submission.ts';
import { trustOf } from '../../tree/views/trust.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { note } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { type Consent, hasAgreed } from '../trials/consent.ts';
import { entrantIn, publicTasks } from '../trials/in-tree.ts';
import { Workshop } from '../trials/workshop.ts';
import { askAdmission } from './admission.ts';
import { type Preview, recordedPreview, runPreview } from './preview.ts';
import { whoRecords, workspaceTarget } from './target.ts';
import type { Workspace } from './workspace.ts';

/** A host cannot tell whether a command starts, and a recorder would refuse one that does not. It costs nothing. */
async function tryStart(tree: AuditedTree, files: SourceFile[], dir: string, consent?: Consent): Promise<void> {
  const entrant = entrantIn(tree.state.settings, files, join(dir, 'harness'));
  const tasks = [...(await publicTasks(tree)).keys()];
  const shop = new Workshop([]);
  await shop.requireFit(entrant, tasks);
  if (await hasAgreed(tree.state, consent)) await shop.requireStart(entrant, tasks, note, { needsKey: false });
  else note("To see that it starts too, add --run-commands. That runs the tree's programs in this machine's sandbox.");
}

/** All that the host would do with a proposal, done on this machine. */
export async function tryWorkspace(
  session: Session,
  workspace: Workspace,
  consent?: Consent,
): Promise<Preview & { trust: string[] }> {
  const { tree, candidate, baseline, metric, allowedLossBp } = await workspaceTarget(session, workspace);
  parseShape(HarnessFiles, candidate.harness, 'The harness');
  const { files, remove } = patchBetween(candidate.parent ?? [], candidate.harness);
  if (files.length === 0 && !remove) throw emptyPatch();
  if (candidate.merge) requireSettled(files);
  await askAdmission(session, tree.name, workspace.proposal);
  const evaluator = await tree.evaluator(session.sandbox());
  const plan = {
    evaluator,
    candidate,
    baseline: baseline?.harness,
    metric,
    allowedLossBp,
    whoRecords: whoRecords(tree),
  };
  const { commands } = tree.state.settings;
  const preview = await (commands
    ? recordedPreview(tree, plan)
    : runPreview({ ...plan, tasks: await tree.engineTasks() }));
  if (commands && preview.outcome === 'not-scored') await tryStart(tree, candidate.harness, workspace.dir, consent);
  return { ...preview, baselineNumber: baseline?.number, trust: trustOf(tree.state) };
}
