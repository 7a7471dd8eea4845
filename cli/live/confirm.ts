// Spends a look on a candidate, and puts the replies that it lacks on a sealed tape.

import { repliesFor } from '../../bench/evaluate/recorder.ts';
import { everyRun } from '../../bench/evaluate/solve.ts';
import { postSealedReplies } from '../../client/sealing.ts';
import { isRefusal } from '../../model/failure.ts';
import type { Journal } from '../../model/journal.ts';
import type { SameServer } from '../../model/served.ts';
import type { ReplySource } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import { readObject } from '../../schema/objects.ts';
import type { Side as ReportedSide } from '../../schema/report.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import { engineTask } from '../../schema/tree-task.ts';
import { Manifest } from '../../schema/version.ts';
import { percent, plural } from '../../schema/words.ts';
import { expectedRuns } from '../../stats/estimates.ts';
import { judgePublic } from '../../tree/rules/acceptance.ts';
import { admitLook, lookOpening, requireLookRecorder, requireSealed } from '../../tree/rules/admit-sealed.ts';
import { measure, netPasses } from '../../tree/rules/measure.ts';
import { looksLeft } from '../../tree/rules/sealed.ts';
import { type TreeState, tiedTo } from '../../tree/rules/state.ts';
import { headOf } from '../../tree/rules/survey.ts';
import { inRounds, ruleOfLook, termsOf } from '../../tree/rules/terms.ts';
import { type Look, numberOf, scoreOf, type Version } from '../../tree/rules/version.ts';
import { powerOf } from '../../tree/views/power.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { reportedSide } from '../../verifier/check-entry.ts';
import { type LookPlan, runLook } from '../../verifier/look-result.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { mismatchError } from '../../verifier/verify.ts';
import { note, warn } from '../print/output.ts';
import { requireConsent } from '../trials/consent.ts';
import { verifyWith } from '../workspace/verify.ts';
import { buyReplies, type Side } from './buy.ts';
import { isRecorded, lookAtCommand } from './command-look.ts';
import { encryptOldLooks, notOnTape, sealedJournal, withJournal } from './journals.ts';
import { type RecordingContext, type RecordOptions, requireWritable } from './recording.ts';
import { publicTapes, requireSoundTapes, sealedTapes, serverOf } from './tape-faults.ts';

/** Why no version can pass a look in this tree, if none can. */
export function whyTooFewSealed(state: TreeState): string | undefined {
  const { set } = requireSealed(state);
  const { fewestTasks } = powerOf({ ...state.settings, sealed: set });
  if (set.tasks >= fewestTasks) return undefined;
  return `The tree has ${plural(set.tasks, 'sealed task')}, and even a perfect version needs ${fewestTasks} to pass a look. \`petri succeed NEW --sealed DIR\` goes on with more.`;
}

/** A candidate has beaten its baseline, and the head may have moved on since. So it is weighed against the head too. */
async function whyBelowHead({ objects, state }: AuditedTree, version: Version): Promise<string | undefined> {
  const head = headOf(state);
  if (!head || version.baseline === head) return undefined;
  const sideOf = (of: Version): Promise<ReportedSide> => reportedSide(objects, scoreOf(of)?.report);
  const [ours, heads] = await Promise.all([sideOf(version), sideOf(head)]);
  const terms = termsOf(state.settings, version);
  const numbers = { ...measure(ours, heads, terms), netPasses: netPasses(ours, heads) };
  if (judgePublic(numbers, version.metric, terms).code === 'UNCONFIRMED') return undefined;
  return `${numberOf(version)} scores ${percent(numbers.candMedianBp)} on the public tasks, and is no candidate beside the ${percent(numbers.parentMedianBp)} of the head, ${numberOf(head)}, which a look compares it with`;
}

/** Replies stand once they are recorded, so the same two harnesses would only give the same result again. */
async function whyLookIsKnown(tree: AuditedTree, version: Version): Promise<string | undefined> {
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

/** Why a look at this candidate would be thrown away, if it would. */
export const whyLookIsWasted = async (tree: AuditedTree, version: Version): Promise<string | undefined> =>
  (await whyLookIsKnown(tree, version)) ?? whyBelowHead(tree, version);

async function open({ session, tree, signer }: RecordingContext, version: Version): Promise<Look> {
  const { state } = tree;
  const sealed = requireSealed(state);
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

/** Lets a request that the provider refuses go unanswered, which fails the look. */
function failingAtRefusal(source: ReplySource): ReplySource {
  let warned = false;
  return (slots) =>
    source(slots).catch((error: unknown) => {
      // A candidate that could keep its look open by being refused would have found a way to send a signal.
      if (!isRefusal(error)) throw error;
      if (!warned) warn(`The candidate will fail its look. ${error.message}`);
      warned = true;
      return [];
    });
}

/** Buys what the two sides lack. In rounds that means running the look, since each round follows from the last. */
async function buy({ live }: RecordingContext, plan: LookPlan, head: Side, candidate: Side): Promise<void> {
  const { evaluator, state } = plan;
  const isSample = evaluator.settings.model === SAMPLE_MODEL;
  const noProvider = new PetriError(
    'refused',
    'The sample model has no provider, so the look needs `petri tape import`.',
  );
  const sourceOf = ({ replies }: Side): ReplySource =>
    isSample
      ? async (slots) => ((await replies.lacking(slots)).length > 0 ? Promise.reject(noProvider) : replies.held(slots))
      : replies.source;
  const sides = [
    { ...head, source: sourceOf(head) },
    { ...candidate, source: failingAtRefusal(sourceOf(candidate)) },
  ] as const;
  const purchase = { evaluator, sides, label: 'Recording the look' };
  if (!inRounds(state.settings)) return buyReplies(live, purchase);
  const { typical } = expectedRuns(ruleOfLook(termsOf(state.settings), requireSealed(state).set));
  const replies = { head: sides[0].source, candidate: sides[1].source };
  await buyReplies(live, {
    ...purchase,
    sides: sides.map((side) => ({ ...side, attempts: side.attempts.slice(0, 1) })),
    rounds: { typicalRuns: typical, run: () => runLook({ ...plan, replies }, { tasksAtOnce: live.concurrency }) },
  });
}

/** Replies are posted only once they are all there. Each upload before that would show how far the harness had got. */
async function record(
  context: RecordingContext,
  tasks: SealedTasks,
  look: Look,
  journal: Journal,
  server: SameServer | undefined,
): Promise<void> {
  const { session, tree, signer } = context;
  const { state } = tree;
  const { tapes } = requireSealed(state);
  const known = tapes.length;
  const evaluator = await tasks.evaluator(session.sandbox());
  // The sides share the journal, and each stops at a failure of its own.
  const sideOf = async (version: Version): Promise<Side> => ({
    harness: await tree.files(version),
    tasks: tasks.bench.tasks.map(engineTask),
    attempts: everyRun(evaluator),
    replies: repliesFor(evaluator, context.live, { journal, server }),
  });
  const sides = await Promise.all([sideOf(look.against), sideOf(look.version)]);
  await buy(context, { state, objects: tree.objects, evaluator, bench: tasks.bench, look }, ...sides).catch(
    (error: unknown) => {
      note('The look stays open: run this again to go on with it.', 'yellow');
      throw error;
    },
  );
  await tree.sync();
  // Another recorder's replies stand in place of ours, and can lead the harness to new requests.
  if (isRecorded(look) || tapes.length > known) return;
  const { fresh, strange } = await notOnTape(
    sides.flatMap(({ replies }) => replies.bought()),
    (slots) => tasks.replies(slots),
    server,
  );
  await postSealedReplies(tree.client, signer, state, [...fresh.values()].flat(), 'provider');
  journal.keepOnly(strange);
  await tree.client.append(signer, { type: 'LookRecorded', ...tiedTo(state), node: look.version.id });
}

/** Opens the version's look unless it has one, and records it unless that is done. Any number of runs spend one look. */
export async function confirmVersion(
  context: RecordingContext,
  version: Version,
  options: Omit<RecordOptions, 'repeats'> = {},
): Promise<void> {
  const { session, tree, signer, live } = context;
  const { state } = tree;
  encryptOldLooks(signer);
  if (version.look && isRecorded(version.look)) return;
  if (version.look) requireLookRecorder(state, signer.pub);
  else admitLook(state, signer.pub, version);
  const tooFew = whyTooFewSealed(state);
  if (tooFew) throw new PetriError('refused', `${tooFew} Nothing was spent.`);
  const wasted = !version.look && (await whyLookIsWasted(tree, version));
  if (wasted) throw new PetriError('refused', `${wasted}, so no look was spent on it. Build on the head instead.`);
  await requireWritable(context);
  await requireConsent(state, options);
  if (state.settings.commands)
    return lookAtCommand(context, version, async () => version.look ?? open(context, version), options);
  const taped = await sealedTapes(tree, session.sandbox(), signer);
  for (const tapes of [await publicTapes(tree, session.sandbox()), taped])
    await requireSoundTapes(live, tapes, version);
  const server = await serverOf(tree, options.allowServed, taped.replies);
  const tasks = await SealedTasks.open(state, tree.objects, signer);
  const look = version.look ?? (await open(context, version));
  await withJournal(sealedJournal(state.origin, signer), async (journal) => {
    for (await tree.sync(); !isRecorded(look); await tree.sync()) await record(context, tasks, look, journal, server);
  });
}
