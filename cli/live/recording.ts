// Puts a version's missing replies on its tree's tape.

import { repliesFor } from '../../bench/evaluate/recorder.ts';
import { everyRun } from '../../bench/evaluate/solve.ts';
import { postReplies, postTape } from '../../client/owner.ts';
import { CapReached, type Cost, costOf, tokensOf } from '../../model/cap.ts';
import { requireProvider } from '../../model/endpoint.ts';
import { isRefusal, ProviderError } from '../../model/failure.ts';
import type { Journal } from '../../model/journal.ts';
import { Ungraded } from '../../model/replies.ts';
import type { Bought } from '../../model/tape.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { recordersOf, type TreeState } from '../../tree/rules/state.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import { note, waitingFor, warn } from '../print/output.ts';
import { type Consent, requireConsent } from '../trials/consent.ts';
import { buyReplies } from './buy.ts';
import { recordCommand, requireListed } from './command-recording.ts';
import type { RecordingContext, RecordOptions } from './context.ts';
import { encryptOldLooks, notOnTape, withJournal } from './journals.ts';
import { takeKeptReplies } from './kept-replies.ts';
import { publicTapes, requireSoundTapes, serverOf } from './tape-faults.ts';

export type { RecordingContext, RecordOptions };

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

export async function requireRecorder(
  { tree, signer }: Pick<RecordingContext, 'tree' | 'signer'>,
  consent?: Consent,
): Promise<void> {
  if (!recordersOf(tree.state).includes(signer.pub)) {
    throw new PetriError(
      'forbidden',
      `Only the recorders of ${tree.name} may record, so nothing was spent. Ask its owner to run \`petri keys add --recorder ${signer.pub}\`.`,
    );
  }
  requireProvider(tree.state.settings.model);
  await requireWritable({ tree });
  await requireConsent(tree.state, consent);
}

/** Whether a recording failed over this version's own requests, so that other versions can still be recorded. */
export function failedAlone({ tree }: RecordingContext, error: unknown): error is PetriError {
  if (error instanceof ProviderError) return (error.ofRequest && error.tries === 1) || isRefusal(error);
  if (error instanceof Ungraded) return true;
  // Its harness.json is wrong, its setup fails, or it cannot start.
  if (tree.state.settings.commands && error instanceof PetriError && error.code === 'bad-input') return true;
  return error instanceof CapReached && tokensOf(error.needed) > 2 * tree.state.settings.budget.tokens;
}

/**
 * Whether what `petri compare` kept may go on the tape. An author can compare again and again, and submit after a lucky
 * draw. That does no harm to a root, or where the public tasks only nominate.
 */
const mayReuse = ({ sealed }: TreeState, { parent }: Version): boolean => !parent || sealed !== undefined;

async function parentsRun({ tree, live }: RecordingContext, { parent }: Version): Promise<Cost | undefined> {
  const { tokensPerTask, costPerTask } = parent ? await tree.client.version(tree.name, parent.id) : {};
  if (tokensPerTask === undefined) return undefined;
  // A score does not tell input from output, and most of a loop's tokens are input.
  const cost = costOf(tree.state.settings.model, { inputTokens: tokensPerTask, outputTokens: 0 }, live.cap);
  return costPerTask === undefined ? cost : { ...cost, usd: costPerTask / 1e9 };
}

/** Another recorder may have filled some of the slots meanwhile, and the first recording stands. */
async function upload(
  { tree, signer }: RecordingContext,
  bought: readonly Bought[],
  journal: Journal,
  allowServed?: string[],
): Promise<void> {
  if (bought.length === 0) return;
  await tree.sync();
  const { fresh, late, strange } = await notOnTape(bought, tree.replies, await serverOf(tree, allowServed));
  for (const [model, replies] of fresh)
    await postReplies(tree.client, signer, { ...tree.state.settings, model }, replies, 'provider');
  journal.keepOnly(strange);
  if (late > 0)
    note(`${plural(late, 'reply was', 'replies were')} already on the tape, and the first recording stands.`);
}

/** Puts a provider's refusal on the ledger, where the version's author can read it, and throws the error again. */
const tellingAuthor =
  ({ tree, signer }: RecordingContext, version: Version) =>
  async (error: unknown): Promise<never> => {
    if (!isRefusal(error)) throw error;
    const { settings } = tree.state;
    const { model: asked, reason } = error.failure;
    // A command may call models that are not the tree's.
    const model = settings.commands ? settings.model : asked;
    const refused = { node: version.id, reason };
    await postTape(
      tree.client,
      signer,
      tree.name,
      { protocol: 'petri/tape/1', model, refused, replies: [] },
      'provider',
    );
    throw error;
  };

/** Buys what the version lacks and posts it, however the buying ends. Says whether the tape lacked anything. */
async function recordOnce(
  context: RecordingContext,
  version: Version,
  journal: Journal,
  { repeats, allowServed, fresh }: RecordOptions,
): Promise<boolean> {
  const { session, tree, live } = context;
  await tree.sync();
  const [evaluator, tasks, harness] = await Promise.all([
    tree.evaluator(session.sandbox()),
    tree.engineTasks(),
    tree.files(version),
  ]);
  const server = await serverOf(tree, allowServed);
  const replies = repliesFor(evaluator, live, { journal, server });
  const plan = { harness, tasks, attempts: everyRun(evaluator) };
  if (!fresh && mayReuse(tree.state, version)) {
    const taken = await takeKeptReplies({ ...evaluator, replies: replies.held }, plan, journal, server);
    if (taken > 0) note(`Took ${plural(taken, 'reply', 'replies')} that \`petri compare\` had paid for.`);
  }
  const sides = [{ ...plan, replies }];
  const label = `Recording ${numberOf(version)}`;
  try {
    await buyReplies(live, { evaluator, sides, label, repeats, parentsRun: await parentsRun(context, version) });
  } catch (error) {
    await upload(context, replies.bought(), journal, allowServed).catch((cause: unknown) =>
      warn(`The upload failed too. ${messageOf(cause)}`),
    );
    return tellingAuthor(context, version)(error);
  }
  const bought = replies.bought();
  await upload(context, bought, journal, allowServed);
  return bought.length > 0;
}

/** Gives the version once the host has checked it again. */
export async function recordVersion(
  context: RecordingContext,
  ref: string,
  options: RecordOptions = {},
): Promise<VersionDetail> {
  const { tree } = context;
  await requireRecorder(context, options);
  const { commands } = tree.state.settings;
  if (commands && options.repeats)
    throw new PetriError(
      'bad-input',
      'A command has one trial for each run of a task, and no tape of replies. Leave out --repeats.',
    );
  encryptOldLooks(context.signer);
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

  if (commands && view.code === 'NOT_SCORED') {
    requireListed(tree.state, version);
    const reuses = !options.fresh && mayReuse(tree.state, version);
    await recordCommand(
      context,
      { files: await tree.files(version), label: view.number, reuses },
      options.allowServed,
    ).catch(tellingAuthor(context, version));
    view = await checked(view.id);
  } else if (view.code === 'NOT_SCORED' || options.repeats)
    await requireSoundTapes(context.live, await publicTapes(tree, context.session.sandbox()), version);

  // Replies from another recorder, which stand in place of ours, can lead the harness to new requests.
  for (let lacked = !commands; lacked; lacked &&= view.code === 'NOT_SCORED') {
    const named = { name: tree.state.origin, model: tree.state.settings.model, of: 'this tree' };
    lacked = await withJournal(named, (journal) => recordOnce(context, version, journal, options));
    view = await checked(view.id);
  }
  if (view.code === 'NOT_SCORED')
    throw new PetriError(
      'unavailable',
      `The tape lacks nothing for ${view.number}, but the host has not scored it. ${view.next}`,
    );
  return view;
}

/** Records a command before it is submitted. The first recording of a harness stands. */
export async function recordUnsubmitted(
  context: RecordingContext,
  files: SourceFile[],
  label: string,
  options: RecordOptions,
): Promise<void> {
  const { settings, sealed } = context.tree.state;
  if (!settings.commands)
    throw new PetriError(
      'bad-input',
      `${label} is a folder, and this records a version. \`petri submit ${shellWord(label)} --mode live\` submits and records it.`,
    );
  if (!sealed)
    throw new PetriError(
      'refused',
      `With no sealed tasks, these trials decide the verdict, so an author must not see them before submitting. \`petri submit ${shellWord(label)} --mode live\` submits and records it.`,
    );
  await requireRecorder(context, options);
  await recordCommand(context, { files, label, reuses: !options.fresh }, options.allowServed);
}
