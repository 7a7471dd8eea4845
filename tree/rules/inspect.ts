// Checks an entry against its objects: every number and name in a message must follow from them.

import { identityToRecipient } from 'age-encryption';
import { canonical } from '../../schema/canonical.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { inFormat } from '../../schema/formats.ts';
import type {
  Measurement,
  NodeChecked,
  NodeSubmitted,
  ReplicationChecked,
  ReplicationRecorded,
  ScoredCheck,
  TapeRecorded,
} from '../../schema/messages.ts';
import { type ObjectSource, readObject, readVersionFiles } from '../../schema/objects.ts';
import { changesBetween, otherArea } from '../../schema/patch.ts';
import type { Side } from '../../schema/report.ts';
import { Evidence, Report } from '../../schema/report.ts';
import { SealedPart } from '../../schema/sealed.ts';
import { modelsOf } from '../../schema/settings.ts';
import { slotKey } from '../../schema/slots.ts';
import { Lessons } from '../../schema/succession.ts';
import { servedIn, Tape } from '../../schema/tape.ts';
import { Bench } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { Harness, Manifest, Proposal } from '../../schema/version.ts';
import { differences, intervalBp, measure, netPasses, passes, readSide, scoreSide } from './measure.ts';
import { replicationSettings } from './replication.ts';
import { packPasses } from './standouts.ts';
import type { TreeState } from './state.ts';
import { draftVersion, emptyPatch } from './submission.ts';
import { termsOf } from './terms.ts';
import type { Facts } from './version.ts';
import { scoreOf } from './version.ts';

function need(holds: boolean, message: string): void {
  if (!holds) throw new PetriError('refused', message);
}

async function inspectTape({ settings }: TreeState, body: TapeRecorded, source: ObjectSource): Promise<Facts> {
  const tape = await readObject(source, body.tape, Tape);
  const { model, replies, refused } = tape;
  const models = modelsOf(settings);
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

async function inspectVersion(body: NodeSubmitted, author: string, source: ObjectSource): Promise<Facts> {
  const manifest = await readObject(source, body.node, Manifest);
  const { protocol: _, ...proposal } = await readObject(source, manifest.detail, Proposal);
  const { files } = await readObject(source, manifest.harness, Harness);
  const idea = { ...proposal, hypothesis: body.hyp, nonce: manifest.nonce };
  const expected = draftVersion({ ...body, author }, idea, files).body;
  need(canonical(expected) === canonical(body), 'The message and its signer do not match the version that it names.');

  const about = { harness: manifest.harness, area: proposal.area, motif: proposal.motif };
  if (body.parent === 'root') return { about };
  const changes = changesBetween(await readVersionFiles(source, body.parent), files);
  if (changes.length === 0) throw emptyPatch();
  return { about: { ...about, diffArea: otherArea(proposal.area, changes) } };
}

async function inspectReport(
  state: TreeState,
  body: Measurement & Pick<ScoredCheck, 'tree' | 'node' | 'report' | 'netPasses'>,
  source: ObjectSource,
): Promise<{ report: Report; candidate: Side; parent: Side }> {
  const report = await readObject(source, body.report, Report);
  need(report.tree === body.tree && report.node === body.node, 'The report is about another version.');
  const [bench, candidate, parent] = await Promise.all([
    readObject(source, state.settings.bench, Bench),
    readSide(source, report.candidate),
    readSide(source, report.parent),
  ]);
  const whole = (side: Side): boolean =>
    side.length === bench.tasks.length &&
    side.every(({ task, runs }, i) => task === bench.tasks[i]?.id && runs.length === body.runs);
  need(
    whole(candidate) && (state.byId.get(body.node)?.parent ? whole(parent) : parent.length === 0),
    `The report must hold each of the bench's ${bench.tasks.length} tasks once, in order, with ${body.runs} runs.`,
  );
  const measured = measure(candidate, parent, termsOf(state.settings, state.byId.get(body.node)));
  const wrong = differences(measured, body).map(
    (field) => `${field} is ${JSON.stringify(measured[field])}, not ${JSON.stringify(body[field])}`,
  );
  const net = netPasses(candidate, parent);
  if ((body.netPasses ?? net) !== net) wrong.push(`netPasses is ${net}, not ${body.netPasses}`);
  need(wrong.length === 0, `The numbers do not follow from the report: ${wrong.join('; ')}.`);
  return { report, candidate, parent };
}

async function inspectCheck(state: TreeState, body: NodeChecked, source: ObjectSource): Promise<Facts> {
  const { node, detail, missing, refusedCalls } = await readObject(source, body.evidence, Evidence);
  need(node === body.node, 'The evidence is about another version.');
  if (body.outcome === 'not-scored') return { found: { missing: missing?.count } };
  if (body.outcome !== 'ok') return { found: { summary: oneLine(detail?.split('\n')[0] ?? '', 240) } };

  const { report, candidate, parent } = await inspectReport(state, body, source);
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

async function inspectReplication(
  state: TreeState,
  body: ReplicationRecorded | ReplicationChecked,
  source: ObjectSource,
): Promise<void> {
  if (body.type === 'ReplicationChecked') {
    const node = state.replications.get(body.replication)?.version.id ?? '';
    if (body.score) await inspectReport(state, { ...body.score, tree: body.tree, node }, source);
    return;
  }
  const { model, replies, refused } = await readObject(source, body.tape, Tape);
  const models = modelsOf(replicationSettings(state.settings, body.model));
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
  if (body.type === 'ReplicationRecorded' || body.type === 'ReplicationChecked')
    await inspectReplication(state, body, source);
  if (body.type === 'SealedTapeRecorded') for (const part of body.parts) await readObject(source, part, SealedPart);
  if (body.type === 'SealedKeyRevealed') {
    const recipient = await identityToRecipient(body.identity).catch(() => undefined);
    need(recipient === state.sealed?.set.recipient, "This is not the key of the tree's sealed tasks.");
  }
  if (body.type === 'VerificationSigned') {
    // The host's own report, with the host's numbers, was inspected with the check.
    const check = scoreOf(state.byId.get(body.node));
    if (check?.report !== body.report || differences(check, body).length > 0) await inspectReport(state, body, source);
  }
  return {};
}
