// Puts a version's missing replies on its tree's tape.

import { everyRun } from '../../bench/evaluate/solve.ts';
import { CapReached, tokensOf } from '../../bench/model/cap.ts';
import { requireProvider } from '../../bench/model/endpoint.ts';
import { isRefusal } from '../../bench/model/failure.ts';
import type { LiveModel } from '../../bench/model/model.ts';
import { distinctSlots, missingReplies, Recorder, repeatSlots } from '../../bench/model/recorder.ts';
import { postReplies, postTape } from '../../client/owner.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { slotKey } from '../../schema/slots.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { recordersOf } from '../../tree/rules/state.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import { plural } from '../../tree/views/words.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { note, progress, waitingFor, warn } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { Journal } from './journal.ts';
import { finishingCalls } from './signals.ts';
import { noteEstimate } from './spending.ts';

/** A user at work on one tree, with a model to call. */
export interface RecordingContext {
  session: Session;
  tree: AuditedTree;
  signer: Signer;
  live: LiveModel;
}

/** Refuses now, before anything is spent, a write that the host would refuse later. */
export async function requireWritable({ tree }: Pick<RecordingContext, 'tree'>): Promise<void> {
  const host = await tree.client.host();
  if (host.readOnly) throw new PetriError('read-only', 'This server is read-only. Nothing was spent.');
  if (host.key !== tree.state.keys.host)
    throw new PetriError(
      'forbidden',
      `This server holds a copy of ${tree.name}. Use its host, ${shortId(tree.state.keys.host)}.`,
    );
}

export async function requireRecorder({ tree, signer }: Pick<RecordingContext, 'tree' | 'signer'>): Promise<void> {
  if (!recordersOf(tree.state).includes(signer.pub)) {
    throw new PetriError(
      'forbidden',
      `Only the recorders of ${tree.name} may record, so nothing was spent. Ask its owner to run \`petri keys add --recorder ${signer.pub}\`.`,
    );
  }
  requireProvider(tree.state.settings.model);
  await requireWritable({ tree });
}

/** Whether a recording failed through the version's own requests, so that other versions can still be recorded. */
export function isVersionsFault({ tree }: RecordingContext, error: unknown): error is PetriError {
  return (
    isRefusal(error) || (error instanceof CapReached && tokensOf(error.needed) > 2 * tree.state.settings.budget.tokens)
  );
}

/** Another recorder may have filled some of the slots meanwhile, and the first recording stands. */
async function upload({ tree, signer }: RecordingContext, journal: Journal): Promise<void> {
  const saved = new Map(journal.read().map((reply) => [slotKey(reply), reply]));
  if (saved.size === 0) return;
  await tree.sync();
  const onTape = new Set((await tree.replies([...saved.values()])).map(slotKey));
  const fresh = [...saved.values()].filter((reply) => !onTape.has(slotKey(reply)));
  await postReplies(tree.client, signer, tree.state.settings, fresh, 'provider');
  journal.clear();
  if (fresh.length < saved.size)
    note(
      `${plural(saved.size - fresh.length, 'reply was', 'replies were')} already on the tape, and the first recording stands.`,
    );
}

/** Says whether anything was lacking from the tape. */
async function buy(
  { session, tree, live }: RecordingContext,
  version: Version,
  journal: Journal,
  repeats: number,
): Promise<boolean> {
  await tree.sync();
  const [evaluator, tasks, harness] = await Promise.all([
    tree.evaluator(session.sandbox()),
    tree.tasks(),
    tree.files(version),
  ]);
  const earlier = journal.read();
  if (earlier.length > 0) note(`Resuming with ${plural(earlier.length, 'reply', 'replies')} already paid for.`);
  const show = progress(`Recording ${numberOf(version)}: replies`);
  let saved = 0;
  const recorder = new Recorder(evaluator, live, earlier, (reply) => {
    journal.save(reply);
    show(++saved, Math.max(recorder.asked, wanted.length));
  });
  const plan = { harness, tasks, attempts: everyRun(evaluator) };
  const spares = repeats > 0 ? await recorder.lacking(await repeatSlots(evaluator, plan, repeats)) : [];
  const missing = await waitingFor('a replay to find what is missing', missingReplies(recorder.replay, plan));
  const wanted = distinctSlots([...missing, ...spares]);
  if (wanted.length === 0) return earlier.length > 0;

  noteEstimate(
    live,
    evaluator.settings.model,
    wanted.map(({ call }) => call),
  );
  await finishingCalls(live, async () => {
    if (missing.length > 0) await recorder.fill(plan);
    await recorder.source(spares);
  });
  return true;
}

async function recordOnce(context: RecordingContext, version: Version, repeats: number): Promise<boolean> {
  const { tree, signer } = context;
  const journal = await waitingFor('another recording of this tree', Journal.open(tree.chainAt(1) ?? ''));
  try {
    const lacked = await buy(context, version, journal, repeats).catch(async (error: unknown) => {
      await upload(context, journal).catch((cause: unknown) => warn(`The upload failed too. ${messageOf(cause)}`));
      if (isRefusal(error)) {
        const refused = { node: version.id, reason: error.failure.reason };
        const tape = { protocol: 'petri/tape/1', model: tree.state.settings.model, refused } as const;
        await postTape(tree.client, signer, tree.name, { ...tape, replies: [] }, 'provider');
      }
      throw error;
    });
    await upload(context, journal);
    return lacked;
  } finally {
    const kept = journal.read().length;
    if (kept > 0) note(`${journal.path} keeps ${plural(kept, 'reply', 'replies')} for the next recording to upload.`);
    journal.close();
  }
}

/**
 * Gives the version once the host has checked it again. With `repeats`, the tape then holds that many replies to each
 * task's first request in each run.
 */
export async function recordVersion(context: RecordingContext, ref: string, repeats = 0): Promise<VersionDetail> {
  const { tree } = context;
  await requireRecorder(context);
  const checked = (id: string): Promise<VersionDetail> =>
    waitingFor("the host's check", tree.client.checked(tree.name, id));
  let view = await checked(ref);
  await tree.sync();
  const version = await tree.resolve(view.id);
  // Only a version that the host has let through its guards is worth paying for.
  if (view.code !== 'NOT_SCORED' && view.scoreBp === undefined)
    throw new PetriError(
      'refused',
      `${view.number} is ${view.status} (${view.code}), so it gets no replies. ${view.next}`,
    );

  // Replies from another recorder, which stand in place of ours, can lead the harness to new requests.
  for (let lacked = true; lacked; lacked &&= view.code === 'NOT_SCORED') {
    lacked = await recordOnce(context, version, repeats);
    view = await checked(view.id);
  }
  if (view.code === 'NOT_SCORED')
    throw new PetriError(
      'unavailable',
      `The tape lacks nothing for ${view.number}, but the host has not scored it. ${view.next}`,
    );
  return view;
}
