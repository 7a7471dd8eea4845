// Spends a look on a candidate, and puts the replies that it lacks on a sealed tape.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { gapsIn, repliesFor } from '../../bench/evaluate/recorder.ts';
import { everyRun } from '../../bench/evaluate/solve.ts';
import { postSealedReplies } from '../../client/sealing.ts';
import { isRefusal } from '../../model/failure.ts';
import type { Journal } from '../../model/journal.ts';
import { PetriError } from '../../schema/errors.ts';
import { readObject } from '../../schema/objects.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import { Manifest } from '../../schema/version.ts';
import { plural } from '../../schema/words.ts';
import { admitLook, lookOpening, requireLookRecorder, requireSealed } from '../../tree/rules/admit-sealed.ts';
import { looksLeft } from '../../tree/rules/sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import { headOf } from '../../tree/rules/survey.ts';
import { type Look, numberOf, type Version } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { mismatchError } from '../../verifier/verify.ts';
import { note, warn } from '../print/output.ts';
import { verifyWith } from '../workspace/verify.ts';
import { buyReplies, type Side } from './buy.ts';
import { encryptOldLooks, notOnTape, sealedJournal, serverOf, withJournal } from './journals.ts';
import { type RecordingContext, requireWritable } from './recording.ts';

/** Replies stand once they are recorded, so the same two harnesses would only give the same result again. */
export async function whyLookIsKnown(tree: AuditedTree, version: Version): Promise<string | undefined> {
  const head = headOf(tree.state);
  const harnessOf = async ({ id }: Version): Promise<string> => (await readObject(tree.objects, id, Manifest)).harness;
  const tried = requireSealed(tree.state).looks.filter(({ against, end }) => against === head && end !== 'abandoned');
  const own = await harnessOf(version);
  for (const other of [...(head ? [head] : []), ...tried.map((look) => look.version)]) {
    if ((await harnessOf(other)) !== own) continue;
    return `${numberOf(version)} has the same harness as ${numberOf(other)}, ${other === head ? 'the head' : 'which failed its look'}`;
  }
  return undefined;
}

async function open({ session, tree, signer }: RecordingContext, version: Version): Promise<Look> {
  const { state } = tree;
  const sealed = requireSealed(state);
  const known = await whyLookIsKnown(tree, version);
  if (known) throw new PetriError('refused', `${known}, so no look was spent on it.`);
  // So far only the host says that it is a candidate.
  if (version.counted.size < state.settings.policy.verifications) {
    const run = await verifyWith(session, tree, version, []);
    if (run.differences.length > 0) throw mismatchError(run);
  }
  if (!version.look) await tree.client.append(signer, lookOpening(state, version));
  // Nothing runs on the strength of a receipt. A host that dropped the entry could otherwise give the look back.
  await tree.sync();
  if (!version.look) throw new PetriError('integrity', "The host took the look's entry, and does not serve it.");
  note(
    `Opened look ${version.look.number} at ${numberOf(version)}. ${plural(looksLeft(sealed), 'look is', 'looks are')} left.`,
  );
  return version.look;
}

/** Buys what the two sides lack. When this throws, the look stays open. */
async function buy({ live }: RecordingContext, evaluator: Evaluator, [head, candidate]: [Side, Side]): Promise<void> {
  const lacks = async (side: Side): Promise<boolean> =>
    (await gapsIn({ ...evaluator, replies: side.replies.held }, side)).runs > 0;
  const stays = 'The look stays open: run this again to go on with it.';
  if (evaluator.settings.model === SAMPLE_MODEL) {
    if (!(await lacks(head)) && !(await lacks(candidate))) return;
    throw new PetriError(
      'refused',
      `The sample model has no provider, so the look needs \`petri tape import\`. ${stays}`,
    );
  }
  try {
    await buyReplies(live, { evaluator, sides: [head, candidate], label: 'Recording the look' });
  } catch (error) {
    // A candidate that could keep its look open by being refused would have found a way to send a signal.
    if (isRefusal(error) && !(await lacks(head))) warn(`The candidate will fail its look. ${error.message}`);
    else {
      note(stays, 'yellow');
      throw error;
    }
  }
}

const isRecorded = ({ tapes, end }: Look): boolean => tapes !== undefined || end !== undefined;

/** Replies are posted only once they are all there. Each upload before that would show how far the harness had got. */
async function record(
  context: RecordingContext,
  tasks: SealedTasks,
  look: Look,
  journal: Journal,
  allowServed?: string[],
): Promise<void> {
  const { session, tree, signer } = context;
  const { state } = tree;
  const { tapes } = requireSealed(state);
  const known = tapes.length;
  const evaluator = await tasks.evaluator(session.sandbox());
  const server = serverOf(tree, allowServed);
  const replies = repliesFor(evaluator, context.live, { journal, server });
  const sideOf = async (version: Version): Promise<Side> => ({
    harness: await tree.files(version),
    tasks: tasks.bench.tasks,
    attempts: everyRun(evaluator),
    replies,
  });
  await buy(context, evaluator, await Promise.all([sideOf(look.against), sideOf(look.version)]));
  await tree.sync();
  // Another recorder's replies stand in place of ours, and can lead the harness to new requests.
  if (isRecorded(look) || tapes.length > known) return;
  const { fresh, strange } = await notOnTape(replies.bought(), (slots) => tasks.replies(slots), server);
  await postSealedReplies(tree.client, signer, state, [...fresh.values()].flat(), 'provider');
  journal.keepOnly(strange);
  await tree.client.append(signer, { type: 'LookRecorded', ...tiedTo(state), node: look.version.id });
}

/** Opens the version's look unless it has one, and records it unless that is done. Any number of runs spend one look. */
export async function confirmVersion(
  context: RecordingContext,
  version: Version,
  allowServed?: string[],
): Promise<void> {
  const { tree, signer } = context;
  const { state } = tree;
  encryptOldLooks(signer);
  if (version.look && isRecorded(version.look)) return;
  if (version.look) requireLookRecorder(state, signer.pub);
  else admitLook(state, signer.pub, version);
  await requireWritable(context);
  const tasks = await SealedTasks.open(state, tree.objects, signer);
  const look = version.look ?? (await open(context, version));
  await withJournal(sealedJournal(state.origin, signer), async (journal) => {
    for (await tree.sync(); !isRecorded(look); await tree.sync())
      await record(context, tasks, look, journal, allowServed);
  });
}
