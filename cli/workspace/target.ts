// What `run` and `evals` are pointed at: a version, a workspace, a bare harness or a prompt file.

import { existsSync, statSync } from 'node:fs';
import type { Candidate } from '../../bench/evaluate/scoring.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Metric, SourceFile } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import { allowedLossUnder, baselineUnder } from '../../tree/rules/acceptance.ts';
import { admitMerge, mergeIds } from '../../tree/rules/ancestry.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import { recorderNames } from '../../tree/views/explain.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { candidateIds, readCandidate, readMergeSides } from '../../verifier/candidate.ts';
import { isCommandVersion } from '../files/command-harness.ts';
import { warn } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { screenBareHarness } from './contract.ts';
import { readNamedHarness } from './harness.ts';
import {
  isHarnessFolder,
  isWorkspace,
  readVersionFolder,
  readWorkspace,
  type Workspace,
  withContract,
} from './workspace.ts';

export interface Target {
  tree: AuditedTree;
  label: string;
  candidate: Candidate;
  /** What the tree would measure it against. */
  baseline?: { number: string; harness: SourceFile[] };
  metric: Metric;
  allowedLossBp?: number;
  /** The host's check found replies missing from the tape. */
  lacksReplies?: boolean;
}

async function baselineOf(tree: AuditedTree, version: Version | undefined): Promise<Target['baseline']> {
  return version && { number: numberOf(version), harness: await tree.files(version) };
}

export async function workspaceTarget(session: Session, { dir, proposal, harness }: Workspace): Promise<Target> {
  const tree = await session.audit(await session.treeName(proposal.tree));
  const version = await tree.resolve(proposal.parent);
  const parent = await tree.files(version);
  const other = proposal.merges === undefined ? undefined : await tree.resolve(proposal.merges);
  if (other) admitMerge(version, other);
  const ids = mergeIds(version, other);
  const merge = ids && (await readMergeSides(tree.objects, ids));
  const baseline = baselineUnder(tree.state, version, other);
  return {
    tree,
    label: dir,
    candidate: { harness: withContract(harness, parent), parent, merge },
    baseline: await baselineOf(tree, baseline),
    allowedLossBp: allowedLossUnder(tree.state, baseline),
    metric: proposal.metric ?? 'score',
  };
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

async function folderTarget(session: Session, dir: string): Promise<Target> {
  if (isWorkspace(dir)) return workspaceTarget(session, await readWorkspace(dir));
  const files = (isFile(dir) && (await readNamedHarness(dir, []))?.files) || (await readVersionFolder(dir));
  const tree = await session.audit(await session.treeName());
  const { commands = false } = tree.state.settings;
  if (commands !== isCommandVersion(files)) {
    const [is, holds] = commands ? ['has no harness.json', 'only commands'] : ['is a command', 'no commands'];
    throw new PetriError(
      'bad-input',
      `${dir} ${is}, and ${tree.name} holds ${holds}. \`petri compare\` takes harnesses of different kinds.`,
    );
  }
  if (commands) return { tree, label: dir, candidate: { harness: files }, metric: 'score' };
  const { harness, hint } = await screenBareHarness(await tree.evaluator(session.sandbox()), files);
  if (hint) warn(hint);
  return { tree, label: dir, candidate: { harness }, metric: 'score' };
}

/** A folder comes before a version of the same name. Where both exist, it says which it took. */
export async function readTarget(session: Session, ref: string): Promise<Target> {
  if (/[\\/]/.test(ref) || (ref.includes('.') && isFile(ref))) return folderTarget(session, ref);
  if (isWorkspace(ref) || isHarnessFolder(ref)) {
    const target = await folderTarget(session, ref);
    const version = await target.tree.resolve(ref).catch(() => undefined);
    if (version) {
      const other = [numberOf(version), shortId(version.id)].find((name) => !existsSync(name)) ?? version.id;
      warn(`Took the folder ./${ref}. For the version that ${ref} also names, type ${other}.`);
    }
    return target;
  }
  const tree = await session.audit(await session.treeName());
  const version = await tree.resolve(ref);
  if (statSync(ref, { throwIfNoEntry: false })?.isDirectory())
    warn(`Took the version ${numberOf(version)}. For the folder of that name, type ./${ref}.`);
  const candidate = await readCandidate(tree.objects, candidateIds(version));
  return {
    tree,
    label: `${numberOf(version)} ${shortId(version.id)}`,
    candidate,
    baseline: await baselineOf(tree, version.baseline),
    metric: version.metric,
    allowedLossBp: version.allowedLossBp,
    lacksReplies: version.code === 'NOT_SCORED',
  };
}

export const whoRecords = (tree: AuditedTree): string =>
  `Once it is submitted, the tree's recorders can record them: ${recorderNames(tree.state)}.`;
