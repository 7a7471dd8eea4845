// Verifies one version, and says how it stands by this machine's own audit and run.
import { PetriError } from '../../schema/errors.ts';
import type { Signer } from '../../schema/keys.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { taskRows } from '../../tree/rules/measure.ts';
import type { Version } from '../../tree/rules/version.ts';
import { trustOf } from '../../tree/views/trust.ts';
import { versionView } from '../../tree/views/views.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type Replayed, replayProblem } from '../../verifier/replays.ts';
import { mismatchError, type Rerun } from '../../verifier/verify.ts';
import { anchorOutcome } from '../anchor.ts';
import { note, waitingFor } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { soloSigners, verifyWith } from '../workspace/verify.ts';

export interface VerifyOptions {
  sign: boolean;
  solo?: boolean;
}

/** A command tree's view adds this machine's own counts, and the trials that did not bear their recording out. */
type OwnView = VersionDetail & { matches: boolean } & Partial<
    Replayed['counts'] & Pick<Replayed, 'doubted' | 'drifted'>
  >;

/** A report that replayed too little neither counts nor contests. */
export function unreplayedError({ replay, version }: Rerun): PetriError | undefined {
  if (replay?.shows !== 'scored') return undefined;
  const remedy = "Its report does not count. Check that this machine has the recorder's tools, and run this again.";
  return new PetriError('environment', `${replayProblem(replay, version)} ${remedy}`);
}

export async function signersFor(
  session: Session,
  tree: AuditedTree,
  { sign, solo }: VerifyOptions,
): Promise<Signer[]> {
  if (!sign) return [];
  if (!solo) return [await session.signer()];
  const spares = await soloSigners(session, tree);
  note('With --solo, two spare keys each cast a vote. Without it, your own key casts one.');
  return spares;
}

/** The host adds detail, but the status comes from the log as it was audited here, and the tasks from this machine's run. */
export async function ownView(tree: AuditedTree, run: Rerun): Promise<OwnView> {
  const served = await tree.client.version(tree.name, run.version.id);
  await tree.sync();
  const {
    status,
    code,
    reason,
    actor,
    next,
    restsOn,
    parentScoreBp,
    scoreBp,
    deltaBp,
    gained,
    lost,
    results,
    counted,
    ignored,
    mismatched,
    verifications,
    confirmation,
  } = versionView(tree.state, run.version);
  return {
    ...served,
    ...{ status, code, reason, actor, next, scoreBp, deltaBp, gained, lost, results, counted, ignored, mismatched },
    verifications: verifications.map((vote) => ({
      ...vote,
      anchor: served.verifications.find(({ seq }) => seq === vote.seq)?.anchor,
    })),
    restsOn,
    parentScoreBp,
    confirmation,
    tasks: taskRows(run.candidate, run.parent),
    trust: trustOf(tree.state),
    matches: run.differences.length === 0,
    ...(run.replay && { ...run.replay.counts, doubted: run.replay.doubted, drifted: run.replay.drifted }),
  };
}

/** The version, once the host has checked it. */
export async function checkedVersion(tree: AuditedTree, ref: string): Promise<Version> {
  const version = await tree.resolve(ref);
  if (tree.state.unscored.has(version)) {
    await waitingFor("the host's check", tree.client.checked(tree.name, version.id));
    await tree.sync();
  }
  return version;
}

/** `failure` says why this machine does not bear the version out, if it does not. */
export async function verifyVersion(session: Session, tree: AuditedTree, ref: string, options: VerifyOptions) {
  const version = await checkedVersion(tree, ref);
  const run = await verifyWith(session, tree, version, await signersFor(session, tree, options));
  const view = await ownView(tree, run);
  const anchorCheck = options.sign ? undefined : await anchorOutcome(session, tree);
  const failure = [
    !view.matches && mismatchError(run),
    run.look?.matches === false &&
      new PetriError('integrity', `The look at ${view.number} does not reproduce on this machine.`),
    anchorCheck?.status === 'tampered' && new PetriError('integrity', anchorCheck.reason),
    unreplayedError(run),
  ].find((one) => one instanceof PetriError);
  return { run, view: { ...view, signed: options.sign, anchorCheck }, failure };
}
