import { unifiedDiff } from '../../schema/diff.ts';
import { formatOf } from '../../schema/formats.ts';
import { readObject, readVersionFiles } from '../../schema/objects.ts';
import { type Change, changesBetween } from '../../schema/patch.ts';
import { Evidence, Report } from '../../schema/report.ts';
import type { TreeView, VersionDetail, VersionView } from '../../schema/views.ts';
import { readSide, taskRows } from '../../tree/rules/measure.ts';
import type { Pair } from '../../tree/views/comparison.ts';
import { coveringAnchors } from '../db/anchors.ts';
import { missingTasksOf } from '../db/missing-tasks.ts';
import { successorOf } from '../db/successors.ts';
import { progressOf } from '../jobs/hedera/progress.ts';
import { proposalOf } from '../ledger/admission.ts';
import type { Wait } from '../ledger/ledger.ts';
import { ask } from '../ledger/remote.ts';
import type { Platform } from '../platform/platform.ts';

async function anchoredTree(platform: Platform, tree: string): Promise<TreeView> {
  const view = await ask(platform, tree, 'tree');
  const { anchor, anchoring } = await progressOf(platform, view);
  return { ...view, anchor, trust: anchoring ? [...view.trust, anchoring] : view.trust };
}

/** A format 1 log cannot name its successor, so the host does. */
export async function withSuccessor({ db }: Platform, view: TreeView): Promise<TreeView> {
  return formatOf(view).extended ? view : { ...view, successor: await successorOf(db, view.owner, view.origin) };
}

export async function treeDetail(platform: Platform, tree: string): Promise<TreeView> {
  return withSuccessor(platform, await anchoredTree(platform, tree));
}

/** A version's state from its ledger, joined with its objects and its checkpoints. */
export async function versionDetail(
  platform: Platform,
  tree: string,
  ref: string,
  wait?: Wait,
): Promise<VersionDetail> {
  const source = platform.objects.get;
  const view = await ask(platform, tree, 'version', ref, wait);
  const [{ trust, topic, recordings }, proposal, evidence, report, missingTasks] = await Promise.all([
    anchoredTree(platform, tree),
    proposalOf(source, view.id),
    view.evidence === undefined ? undefined : readObject(source, view.evidence, Evidence),
    view.report === undefined ? undefined : readObject(source, view.report, Report),
    view.code === 'NOT_SCORED' ? missingTasksOf(platform.db, view.id) : undefined,
  ]);
  const [candidate, parent, anchorOf] = await Promise.all([
    readSide(source, report?.candidate ?? []),
    readSide(source, report?.parent ?? []),
    coveringAnchors(platform.db, tree, topic?.topic, [view.seq, ...view.verifications.map((vote) => vote.seq)]),
  ]);
  const { falsifiedIf, predictedDeltaBp, whyNotUntested, contradicts, proposer } = proposal;
  return {
    ...view,
    verifications: view.verifications.map((vote) => ({ ...vote, anchor: anchorOf(vote.seq) })),
    falsifiedIf,
    predictedDeltaBp,
    whyNotUntested,
    contradicts,
    proposer,
    blockedBy: evidence?.detail,
    missingTasks,
    tasks: taskRows(candidate, parent),
    failures: evidence?.failures ?? [],
    recordings,
    anchor: anchorOf(view.seq),
    trust,
  };
}

export async function versionDiff(
  platform: Platform,
  { id, parent }: Pick<VersionView, 'id' | 'parent'>,
): Promise<string> {
  const source = platform.objects.get;
  return unifiedDiff(
    parent === 'root' ? [] : await readVersionFiles(source, parent),
    await readVersionFiles(source, id),
  );
}

export const versionPair = (
  platform: Platform,
  tree: string,
  { a = '', b = '' }: Record<string, string>,
): Promise<Pair<VersionView>> => Promise.all([ask(platform, tree, 'version', a), ask(platform, tree, 'version', b)]);

export async function changesOfPair(platform: Platform, [a, b]: Pair<VersionView>): Promise<Change[]> {
  const source = platform.objects.get;
  return changesBetween(...(await Promise.all([readVersionFiles(source, a.id), readVersionFiles(source, b.id)])));
}
