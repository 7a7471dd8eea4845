// A verifier's work, the same in the CLI and in a verifier's own worker.

import { evaluateSides, screen } from '../bench/evaluate/evaluate.ts';
import { requireEngine } from '../bench/evaluate/evaluator.ts';
import type { Evaluation } from '../bench/evaluate/scoring.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { PetriError } from '../schema/errors.ts';
import { contentId, shortId } from '../schema/ids.ts';
import type { Signer } from '../schema/keys.ts';
import type { Message, NodeSubmitted } from '../schema/messages.ts';
import type { Side } from '../schema/report.ts';
import { oneLine } from '../schema/text.ts';
import { barred } from '../tree/rules/acceptance.ts';
import { requireScored } from '../tree/rules/admit.ts';
import { replayOf, replayShows } from '../tree/rules/commands.ts';
import { inspect } from '../tree/rules/inspect.ts';
import { buildReport, differences, type Measured } from '../tree/rules/measure.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { termsOf } from '../tree/rules/terms.ts';
import type { Version } from '../tree/rules/version.ts';
import { numberOf, scoreOf } from '../tree/rules/version.ts';
import { STANDINGS } from '../tree/views/reports.ts';
import type { AuditedTree } from './audited-tree.ts';
import { candidateIds, readCandidate } from './candidate.ts';
import { lookAwaits } from './looks.ts';
import { type Replayed, type Replayer, replayProblem, replayVersion, requireReplayer } from './replays.ts';
import { type Progress, resultsOf, savedSide } from './saved-work.ts';

export interface Rerun extends Measured {
  version: Version;
  candidate: Side;
  parent: Side;
  /** The fields in which the host's check differs from this run. Empty when they agree. */
  differences: string[];
  /** On a command tree, where small differences from the recording are allowed. */
  replay?: Replayed;
}

/** Checks that what the log says of a version follows from the objects that it names. */
async function inspectEntries(tree: AuditedTree, version: Version): Promise<void> {
  const { tree: name, bench } = tree.state.settings;
  const submitted: NodeSubmitted = {
    type: 'NodeSubmitted',
    tree: name,
    bench,
    hyp: version.hypothesis,
    node: version.id,
    parent: version.parent?.id ?? 'root',
    ...(version.merges && { merges: version.merges.id }),
  };
  const messages: Message[] = [
    version.metric === 'tokens' ? { ...submitted, metric: 'tokens' } : submitted,
    ...(version.check ? [version.check] : []),
  ];
  try {
    await Promise.all(messages.map((body) => inspect(tree.state, { body, pub: version.author }, tree.client.objects)));
  } catch (error) {
    if (!(error instanceof PetriError) || error.status !== 422) throw error;
    throw new PetriError('integrity', `The host's record of ${numberOf(version)} does not hold: ${error.message}`);
  }
}

function sideOf(evaluation: Evaluation, version: Version): Side {
  if (evaluation.end === 'scored') return evaluation.side;
  const found =
    evaluation.end === 'blocked'
      ? `it is blocked (${evaluation.blocked}: ${oneLine(evaluation.evidence, 200)})`
      : `${evaluation.missing.count} replies are not on its tape`;
  throw new PetriError(
    'integrity',
    `The host scored ${numberOf(version)}, but on this machine ${found}. Nothing was signed.`,
  );
}

/** The host only added the recordings up, so that is checked for both sides before their trials run again. */
async function rerunCommand(
  tree: AuditedTree,
  sandbox: Sandbox,
  version: Version,
  replayer: Replayer,
  progress?: Progress,
): Promise<Rerun> {
  for (const one of version.baseline ? [version, version.baseline] : [version]) await inspectEntries(tree, one);
  const evaluator = await tree.evaluator(sandbox);
  const fault = await screen(evaluator, await readCandidate(tree.objects, candidateIds(version)));
  if (fault) sideOf({ end: 'blocked', ...fault }, version);
  const run = await replayVersion(tree, replayer, { tasks: await tree.tasks(), evaluator }, version, progress);
  return { ...run, version, differences: run.replay.shows === 'differs' ? ['results'] : [] };
}

/** Runs the guards and both sides in the verifier's own sandbox. A command tree needs `replayer`. */
export async function rerun(
  tree: AuditedTree,
  sandbox: Sandbox,
  version: Version,
  progress?: Progress,
  replayer?: Replayer,
): Promise<Rerun> {
  requireScored(version);
  if (tree.state.settings.commands)
    return rerunCommand(tree, sandbox, version, requireReplayer(tree.state, replayer), progress);
  const { baseline } = version;
  requireEngine(tree.state.settings);
  const [tasks, evaluated, baselineHarness] = await Promise.all([
    tree.taskSource(),
    readCandidate(tree.objects, candidateIds(version)),
    baseline && tree.files(baseline),
    inspectEntries(tree, version),
  ]);
  const lists = resultsOf(version.id);
  const { saved } = tree;
  const sides = [await savedSide(saved, `${lists}candidate`, evaluated, true)];
  if (baselineHarness) sides.push(await savedSide(saved, `${lists}baseline`, { harness: baselineHarness }));
  const pace = { sidesAtOnce: saved.sidesAtOnce, onProgress: progress };
  const [ours, theirs] = await evaluateSides(await tree.evaluator(sandbox), sides, tasks, pace);
  const candidate = ours ? sideOf(ours, version) : [];
  const parent = theirs && baseline ? sideOf(theirs, baseline) : [];
  const measured = buildReport(termsOf(tree.state.settings, version), version.id, candidate, parent);
  const check = scoreOf(version);
  return {
    ...measured,
    version,
    candidate,
    parent,
    differences: check ? differences(check, measured.measurement) : [],
  };
}

/** Refuses, before any work, a key whose report could never count. */
export function requireVoter(state: TreeState, version: Version, key: string): void {
  const bar = barred(state, version, key);
  if (!bar) return;
  const remedy =
    bar === 'unlisted'
      ? `Ask its owner to run \`petri keys add --verifier ${key}\`.`
      : 'Verify with another key, from another PETRI_HOME.';
  throw new PetriError(
    'forbidden',
    `Key ${shortId(key)} cannot verify ${numberOf(version)}. ${STANDINGS[bar]} ${remedy}`,
  );
}

/** Whether a report of this run would tell the ledger anything that this key has not already said. */
export function isNews({ version, measurement, replay }: Rerun, key: string): boolean {
  const last = version.votes.findLast((vote) => vote.key === key && vote.standing !== 'unlisted');
  const before = last && replayOf(last.claim);
  // No two replays give the very same outputs, so only another finding is news.
  if (replay && before) return replayShows(before, version.baseline !== undefined) !== replay.shows;
  return last?.claim.results !== measurement.results;
}

/** Signs what was measured, whether or not it agrees with the host. */
export async function signReport(
  tree: AuditedTree,
  signer: Signer,
  { version, measurement, report, objects, differences, replay }: Rerun,
): Promise<void> {
  // A key's later report must differ from its earlier ones, or the ledger would take it for the same envelope.
  const earlier = version.votes.filter((vote) => vote.key === signer.pub).length;
  const envHash = contentId({ protocol: 'petri/env/1', engine: tree.state.settings.engine, earlier });
  const about = {
    tree: tree.name,
    genesis: tree.state.genesis,
    node: version.id,
    parent: version.parent?.id ?? 'root',
    report,
  };
  const body = { type: 'VerificationSigned', ...about, mode: 'replay', clean: true, envHash, ...measurement } as const;
  await tree.client.append(signer, body, replay || differences.length > 0 ? objects : []);
  await tree.sync();
}

function needsReports({ settings }: TreeState, { code, look, counted }: Version): boolean {
  // A report on the public tasks comes before one on a look, however many others have made theirs.
  if (code === 'UNCONFIRMED') return look !== undefined || counted.size < settings.policy.verifications;
  return code === 'INSUFFICIENT_VERIFICATIONS' || code === 'CONTESTED';
}

/** The versions that are waiting for a report, and that this key may report on and has not. */
export function awaiting(state: TreeState, key: string): Version[] {
  return state.versions.filter(
    (version) =>
      lookAwaits(state, version, key) ||
      (needsReports(state, version) &&
        !barred(state, version, key) &&
        !version.votes.some((vote) => vote.key === key && vote.standing !== 'unlisted')),
  );
}

export function mismatchError({ version, differences, replay }: Rerun): PetriError {
  return new PetriError(
    'integrity',
    (replay && replayProblem(replay, version)) ??
      `This machine's run of ${numberOf(version)} differs from the host's check in ${differences.join(', ')}.`,
  );
}
