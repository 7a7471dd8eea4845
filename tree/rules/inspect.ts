// Checks an entry against its objects: every number and name in a message must follow from them.

import { identityToRecipient } from 'age-encryption';
import { canonical } from '../../schema/canonical.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { inFormat } from '../../schema/formats.ts';
import type {
  Measurement,
  NodeChecked,
  NodeSubmitted,
  ReplicationChecked,
  ReplicationRecorded,
  ScoredCheck,
  TapeRecorded,
  TrialsRecorded,
  VerificationSigned,
} from '../../schema/messages.ts';
import { type ObjectSource, readObject, readVersionFiles } from '../../schema/objects.ts';
import { changesBetween, isPrompt, otherArea } from '../../schema/patch.ts';
import { Recording, servedInTrials } from '../../schema/recording.ts';
import type { Side } from '../../schema/report.ts';
import { Evidence, Report } from '../../schema/report.ts';
import { SealedPart } from '../../schema/sealed.ts';
import { tapedModels } from '../../schema/settings.ts';
import { slotKey } from '../../schema/slots.ts';
import { Lessons } from '../../schema/succession.ts';
import { servedIn, Tape } from '../../schema/tape.ts';
import { Bench } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { Harness, Manifest, Proposal } from '../../schema/version.ts';
import {
  buildReplayReport,
  followsRecord,
  inspectRecording,
  readRecorded,
  readRecordings,
  recordingsOf,
  replayOf,
  type Sides,
} from './commands.ts';
import { chunkIds, differences, intervalBp, measure, netPasses, passes, readSide, scoreSide } from './measure.ts';
import { need } from './refuse.ts';
import { replicationSettings } from './replication.ts';
import { packPasses } from './standouts.ts';
import type { TreeState } from './state.ts';
import { draftVersion, emptyPatch } from './submission.ts';
import { termsOf } from './terms.ts';
import type { Facts, Version } from './version.ts';
import { scoreOf } from './version.ts';

async function inspectTape({ settings }: TreeState, body: TapeRecorded, source: ObjectSource): Promise<Facts> {
  const tape = await readObject(source, body.tape, Tape);
  const { model, replies, refused } = tape;
  const models = tapedModels(settings);
  need(models.includes(model), `The tape is of model ${model}, and this tree's model is ${models.join(' or ')}.`);
  need(
    canonical(body.served ?? []) === canonical(servedIn(tape) ?? []),
    "`served` must list the names in the tape's replies.",
  );
  need(replies.length === body.count, `The tape holds ${replies.length} replies, not ${body.count}.`);
  need(replies.length > 0 || refused !== undefined, 'The tape is empty.');
  need(new Set(replies.map(slotKey)).size === replies.length, 'The tape fills one slot twice.');
  return { refused };
}

async function inspectTrials({ settings }: TreeState, body: TrialsRecorded, source: ObjectSource): Promise<void> {
  const recording = await readObject(source, body.recording, Recording);
  need(recording.harness === body.harness, 'The recording is of another harness.');
  const trials = await inspectRecording(settings, recording, source);
  const count = trials.flatMap(({ bills }) => bills).length;
  need(count === body.count, `The trials hold ${count} replies, not ${body.count}.`);
  need(
    canonical(body.served ?? []) === canonical(servedInTrials(trials) ?? []),
    "`served` must list the names in the trials' bills.",
  );
}

/** Throws unless a side of the host's report is what a harness's recordings add up to. */
async function requireRecorded(
  { settings }: TreeState,
  chunks: readonly string[],
  recordings: readonly Recording[],
  source: ObjectSource,
): Promise<void> {
  const { side, missing } = await readRecorded(settings, recordings, source);
  need(missing.length === 0 && chunkIds(side).join() === chunks.join(), 'The report is not what was recorded.');
}

async function inspectVersion(body: NodeSubmitted, author: string, source: ObjectSource): Promise<Facts> {
  const manifest = await readObject(source, body.node, Manifest);
  const { protocol: _, ...proposal } = await readObject(source, manifest.detail, Proposal);
  const { files } = await readObject(source, manifest.harness, Harness);
  const idea = { ...proposal, hypothesis: body.hyp, nonce: manifest.nonce };
  const expected = draftVersion({ ...body, author }, idea, files).body;
  need(canonical(expected) === canonical(body), 'The message and its signer do not match the version that it names.');

  const about = {
    harness: manifest.harness,
    area: proposal.area,
    motif: proposal.motif,
    ...(isPrompt(files) && { isPrompt: true as const }),
  };
  if (body.parent === 'root') return { about };
  const changes = changesBetween(await readVersionFiles(source, body.parent), files);
  if (changes.length === 0) throw emptyPatch();
  return { about: { ...about, diffArea: otherArea(proposal.area, changes) } };
}

export async function readReport(source: ObjectSource, id: string): Promise<Sides & { report: Report }> {
  const report = await readObject(source, id, Report);
  const [candidate, parent] = await Promise.all([readSide(source, report.candidate), readSide(source, report.parent)]);
  return { report, candidate, parent };
}

/** `recorded` is given for a verifier's report on a command tree, whose numbers are its own. */
async function inspectReport(
  state: TreeState,
  body: Measurement & Pick<ScoredCheck, 'tree' | 'node' | 'report' | 'netPasses'>,
  source: ObjectSource,
  recorded?: Sides,
): Promise<Sides & { report: Report }> {
  const { report, candidate, parent } = await readReport(source, body.report);
  need(report.tree === body.tree && report.node === body.node, 'The report is about another version.');
  const bench = await readObject(source, state.settings.bench, Bench);
  const whole = (side: Side): boolean =>
    side.length === bench.tasks.length &&
    side.every(({ task, runs }, i) => task === bench.tasks[i]?.id && runs.length === body.runs);
  need(
    whole(candidate) && (state.byId.get(body.node)?.parent ? whole(parent) : parent.length === 0),
    `The report must hold each of the bench's ${bench.tasks.length} tasks once, in order, with ${body.runs} runs.`,
  );
  const terms = termsOf(state.settings, state.byId.get(body.node));
  const measured = recorded
    ? buildReplayReport(terms, body.node, { candidate, parent }, recorded).measurement
    : measure(candidate, parent, terms);
  const wrong = differences(measured, body).map(
    (field) => `${field} is ${JSON.stringify(measured[field])}, not ${JSON.stringify(body[field])}`,
  );
  const net = netPasses(candidate, parent);
  if ((body.netPasses ?? net) !== net) wrong.push(`netPasses is ${net}, not ${body.netPasses}`);
  const [counts, claimed] = [measured, body].map((numbers) => canonical(replayOf(numbers) ?? {}));
  if (counts !== claimed) wrong.push(`its replay's counts are ${counts}`);
  need(wrong.length === 0, `The numbers do not follow from the report: ${wrong.join('; ')}.`);
  return { report, candidate, parent };
}

async function inspectCheck(state: TreeState, body: NodeChecked, source: ObjectSource): Promise<Facts> {
  const { node, detail, missing, refusedCalls } = await readObject(source, body.evidence, Evidence);
  need(node === body.node, 'The evidence is about another version.');
  if (body.outcome === 'not-scored') return { found: { missing: missing?.count } };
  if (body.outcome !== 'ok') return { found: { summary: oneLine(detail?.split('\n')[0] ?? '', 240) } };

  const { report, candidate, parent } = await inspectReport(state, body, source);
  if (state.settings.commands) {
    const { harness } = await readObject(source, body.node, Manifest);
    const recordings = await readRecordings(source, recordingsOf(state, harness, body.tapes));
    await requireRecorded(state, report.candidate, recordings, source);
  }
  const baseline = scoreOf(state.byId.get(body.node)?.baseline);
  if (baseline) {
    const own = await readObject(source, baseline.report, Report);
    need(
      own.candidate.join() === report.parent.join(),
      `The report's parent side is not the ${state.format.comparesWith}'s own result.`,
    );
  }
  const { scoreBp: _, ...score } = scoreSide(candidate, state.settings);
  const passesByTask = packPasses(candidate.map(passes));
  return { found: { ...score, passesByTask, refusedCalls, intervalBp: intervalBp(candidate, parent, body) } };
}

async function inspectVerification(state: TreeState, body: VerificationSigned, source: ObjectSource): Promise<void> {
  const check = scoreOf(state.byId.get(body.node));
  if (check && state.settings.commands) {
    const recorded = await readReport(source, check.report);
    const own = await inspectReport(state, body, source, recorded);
    need(
      followsRecord(own.candidate, recorded.candidate) && followsRecord(own.parent, recorded.parent),
      "The report's runs must name the recorded trials, with their tokens and cost.",
    );
    // The host's own report, with the host's numbers, was inspected with the check.
  } else if (check?.report !== body.report || differences(check, body).length > 0)
    await inspectReport(state, body, source);
}

/** The ids of the harnesses that a replication runs: the version's, and its baseline's. */
const harnessesOf = (version: Version | undefined, source: ObjectSource): Promise<string[]> =>
  Promise.all(
    [version, version?.baseline].map(async (one) => (await readObject(source, one?.id ?? '', Manifest)).harness),
  );

async function inspectReplicationCheck(
  state: TreeState,
  body: ReplicationChecked,
  source: ObjectSource,
): Promise<void> {
  const replication = state.replications.get(body.replication);
  if (!body.score || !replication) return;
  const { version, tapes } = replication;
  const { report } = await inspectReport(state, { ...body.score, tree: body.tree, node: version.id }, source);
  if (!state.settings.commands) return;
  const recordings = await readRecordings(source, tapes);
  for (const [side, harness] of (await harnessesOf(version, source)).entries()) {
    const own = recordings.filter((recording) => recording.harness === harness);
    await requireRecorded(state, side === 0 ? report.candidate : report.parent, own, source);
  }
}

async function inspectReplication(state: TreeState, body: ReplicationRecorded, source: ObjectSource): Promise<void> {
  const settings = replicationSettings(state.settings, body.model);
  if (settings.commands) {
    const recording = await readObject(source, body.tape, Recording);
    const harnesses = await harnessesOf(state.byId.get(body.node), source);
    need(harnesses.includes(recording.harness), 'The recording is of neither the version nor its baseline.');
    await inspectRecording(settings, recording, source);
    return;
  }
  const { model, replies, refused } = await readObject(source, body.tape, Tape);
  const models = tapedModels(settings);
  need(models.includes(model), `The tape is of model ${model}, and the replication's model is ${models.join(' or ')}.`);
  need(refused === undefined, "A replication's tape holds only replies.");
  need(new Set(replies.map(slotKey)).size === replies.length, 'The tape fills one slot twice.');
}

/** Call it after `admit`. It reads only what later entries cannot change, so it needs no lock on the state. */
export async function inspect(
  state: TreeState | undefined,
  { body, pub }: Pick<Envelope, 'body' | 'pub'>,
  objects: ObjectSource,
): Promise<Facts> {
  if (body.type === 'TreeCreated') {
    const lessons = body.predecessor && (await readObject(objects, body.predecessor.lessons, Lessons));
    return { tasks: (await readObject(objects, body.bench, Bench)).tasks.length, earlier: lessons?.trees };
  }
  if (!state) return {};
  const source = inFormat(state.format, objects);
  if (body.type === 'TapeRecorded') return inspectTape(state, body, source);
  if (body.type === 'NodeSubmitted') return inspectVersion(body, pub, source);
  if (body.type === 'NodeChecked') return inspectCheck(state, body, source);
  if (body.type === 'TrialsRecorded') await inspectTrials(state, body, source);
  if (body.type === 'VerificationSigned') await inspectVerification(state, body, source);
  if (body.type === 'ReplicationRecorded') await inspectReplication(state, body, source);
  if (body.type === 'ReplicationChecked') await inspectReplicationCheck(state, body, source);
  if (body.type === 'SealedTapeRecorded') for (const part of body.parts) await readObject(source, part, SealedPart);
  if (body.type === 'SealedKeyRevealed') {
    const recipient = await identityToRecipient(body.identity).catch(() => undefined);
    need(recipient === state.sealed?.set.recipient, "This is not the key of the tree's sealed tasks.");
  }
  return {};
}
