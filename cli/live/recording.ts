// Puts a version's missing replies on its tree's tape.

import { everyRun } from '../../bench/evaluate/solve.ts';
import { postTape } from '../../client/owner.ts';
import { CapReached, type Cost, costOf, tokensOf } from '../../model/cap.ts';
import { requireProvider } from '../../model/endpoint.ts';
import { isRefusal } from '../../model/failure.ts';
import type { LiveModel } from '../../model/model.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { recordersOf } from '../../tree/rules/state.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { note, waitingFor, warn } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { buyReplies } from './buy.ts';
import { Journal } from './journal.ts';
import { namesOnTape, upload } from './upload.ts';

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

export interface RecordOptions {
  /** The tape then holds this many replies to each task's first request in each run. */
  repeats?: number;
  /** Served names that the user takes for the tree's models. */
  allowServed?: string[];
}

async function parentsRun({ tree, live }: RecordingContext, { parent }: Version): Promise<Cost | undefined> {
  const { tokensPerTask, costPerTask } = parent ? await tree.client.version(tree.name, parent.id) : {};
  if (tokensPerTask === undefined) return undefined;
  // A score does not tell input from output, and most of a loop's tokens are input.
  const cost = costOf(tree.state.settings.model, { inputTokens: tokensPerTask, outputTokens: 0 }, live.cap);
  return costPerTask === undefined ? cost : { ...cost, usd: costPerTask / 1e9 };
}

/** Says whether anything was lacking from the tape. */
async function buy(
  context: RecordingContext,
  version: Version,
  journal: Journal,
  options: RecordOptions,
): Promise<boolean> {
  const { session, tree, live } = context;
  await tree.sync();
  const [evaluator, tasks, harness] = await Promise.all([
    tree.evaluator(session.sandbox()),
    tree.tasks(),
    tree.files(version),
  ]);
  const { lacked } = await buyReplies(live, {
    evaluator,
    plans: [{ harness, tasks, attempts: everyRun(evaluator) }],
    label: `Recording ${numberOf(version)}`,
    journal,
    names: namesOnTape(tree, options.allowServed),
    repeats: options.repeats,
    parentsRun: await parentsRun(context, version),
  });
  return lacked;
}

async function recordOnce(context: RecordingContext, version: Version, options: RecordOptions): Promise<boolean> {
  const { tree, signer } = context;
  const opening = Journal.open(tree.chainAt(1) ?? '', tree.state.settings.model);
  const journal = await waitingFor('another recording of this tree', opening);
  const uploadAll = (): Promise<void> => upload(tree, signer, journal, options.allowServed);
  try {
    const lacked = await buy(context, version, journal, options).catch(async (error: unknown) => {
      await uploadAll().catch((cause: unknown) => warn(`The upload failed too. ${messageOf(cause)}`));
      if (isRefusal(error)) {
        const { model, reason } = error.failure;
        const tape = { protocol: 'petri/tape/1', model, refused: { node: version.id, reason } } as const;
        await postTape(tree.client, signer, tree.name, { ...tape, replies: [] }, 'provider');
      }
      throw error;
    });
    await uploadAll();
    return lacked;
  } finally {
    const kept = journal.read().length;
    if (kept > 0) note(`${journal.path} keeps ${plural(kept, 'reply', 'replies')} for a later recording.`);
    journal.close();
  }
}

/** Gives the version once the host has checked it again. */
export async function recordVersion(
  context: RecordingContext,
  ref: string,
  options: RecordOptions = {},
): Promise<VersionDetail> {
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
    lacked = await recordOnce(context, version, options);
    view = await checked(view.id);
  }
  if (view.code === 'NOT_SCORED')
    throw new PetriError(
      'unavailable',
      `The tape lacks nothing for ${view.number}, but the host has not scored it. ${view.next}`,
    );
  return view;
}
