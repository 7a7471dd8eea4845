// Records a look on a command tree: it runs the rounds on the sealed tasks, and seals the trials for the verifiers.
import type { AnyTask } from '../../bench/runners/command.ts';
import { compare, type Side } from '../../bench/trial.ts';
import { postSealedTrials, type SealedItem } from '../../client/sealing.ts';
import { isRefusal } from '../../model/failure.ts';
import type { Journal } from '../../model/journal.ts';
import { SameServer } from '../../model/served.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Result } from '../../stats/rule.ts';
import { requireSealed } from '../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import { headOf } from '../../tree/rules/survey.ts';
import { resultOf } from '../../tree/rules/terms.ts';
import { type Look, numberOf, type Version } from '../../tree/rules/version.ts';
import { ruleOf } from '../../verifier/look-result.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { note, progress, warn } from '../print/output.ts';
import { entrantIn, heardIn, publicTasks, type TaskIds, tasksFrom } from '../trials/in-tree.ts';
import { Discreet, Workshop, withSealedWorkshop } from '../trials/workshop.ts';
import { requireListed } from './command-recording.ts';
import { type Entered, TreeTrials, trialsAtOnce } from './command-trials.ts';
import type { RecordingContext, RecordOptions } from './context.ts';
import { notOnTape, sealedJournal, withJournal } from './journals.ts';

export const isRecorded = ({ tapes, end }: Look): boolean => tapes !== undefined || end !== undefined;

interface Looking {
  look: Look;
  sealed: SealedTasks;
  tasks: TaskIds;
  shop: Workshop;
  journal: Journal;
}

/** Trials are posted only once they are all there. Each upload before that would show how far the rounds had got. */
async function record(
  context: RecordingContext,
  looking: Looking,
  { allowServed, fresh }: RecordOptions,
): Promise<void> {
  const { session, tree, signer, live } = context;
  const { look, sealed, tasks, shop, journal } = looking;
  const { state } = tree;
  const { tapes } = requireSealed(state);
  const known = tapes.length;
  await sealed.readTrials();

  let refusal: PetriError | undefined;
  const enter = async (version: Version): Promise<Entered & { node: string }> => ({
    node: version.id,
    files: await tree.files(version),
    label: numberOf(version),
    // A version has one look as a candidate, so none of its trials is from before that. As the head it keeps them all.
    keptAs: version.id,
    reuses: !version.parent && !fresh,
    isRecorded: (task, run) => sealed.trial(version.id, task.id, run) !== undefined,
    onFailure(error) {
      if (version === look.version && isRefusal(error)) refusal = error;
    },
  });
  const [head, candidate] = await Promise.all([enter(look.against), enter(look.version)]);
  const rule = ruleOf({ state, look });
  const runs = Array.from({ length: requireSealed(state).set.runs }, (_, run) => run);
  const heads = sealed.bench.tasks.flatMap(({ id }) => runs.flatMap((run) => sealed.trial(head.node, id, run) ?? []));
  const server = new SameServer(state.served, allowServed, await heardIn(sealed.objects, heads));
  const evaluator = await sealed.evaluator(session.sandbox());
  const trials = new TreeTrials(
    {
      ...{ settings: state.settings, live, shop, evaluator },
      ...{ tasks, server, journal, named: sealedJournal(state.origin, signer) },
      rounds: rule.rounds.map(({ runs }) => runs),
    },
    [head, candidate],
  );

  const made: SealedItem[] = [];
  const sideOf = (entered: typeof head): Side<AnyTask, Result> => {
    const { node } = entered;
    const side = trials.side(entered);
    return async (task, runs) => {
      const taped = (run: number) => sealed.trial(node, task.id, run);
      const lacking = await side(
        task,
        runs.filter((run) => !taped(run)),
      );
      made.push(...lacking.map(({ listed, objects }) => ({ trials: [{ ...listed, node }], objects })));
      return runs
        .flatMap((run) => taped(run) ?? lacking.find(({ listed }) => listed.run === run)?.listed ?? [])
        .map(resultOf);
    };
  };
  const bars: ReturnType<typeof progress>[] = [];
  const onProgress = (done: number, total: number, round: number): void => {
    bars[round] ??= progress(`Recording the look, round ${round}: trial`);
    bars[round](done, total);
  };
  try {
    const pace = { tasksAtOnce: live.concurrency, onProgress };
    await trials.paying(() => compare(sideOf(head), sideOf(candidate), [...tasks.keys()], rule, pace));
  } catch (error) {
    if (!refusal) {
      note('The look stays open: run this again to go on with it.', 'yellow');
      throw error;
    }
    // A candidate that could keep its look open by being refused would have found a way to send a signal.
    warn(`The candidate will fail its look. ${shop.shown(refusal).message}`);
  }

  await tree.sync();
  // Another recorder's trials stand in place of ours, and can lead to other rounds.
  if (isRecorded(look) || tapes.length > known) return;
  const judged = [
    ...(await notOnTape(trials.judged.bought(), (slots) => sealed.replies(slots), server)).fresh.values(),
  ].flat();
  await postSealedTrials(tree.client, signer, state, [...judged.map((reply) => ({ replies: [reply] })), ...made]);
  await tree.client.append(signer, { type: 'LookRecorded', ...tiedTo(state), node: look.version.id });
  trials.forget();
  journal.keepOnly([]);
}

/** `open` spends the look. All that could stop it on this machine is tried before that. */
export async function lookAtCommand(
  context: RecordingContext,
  version: Version,
  open: () => Promise<Look>,
  options: RecordOptions,
): Promise<void> {
  const { tree, signer, live } = context;
  const { state } = tree;
  requireListed(state, version);
  const sealed = await SealedTasks.open(state, tree.objects, signer);
  const tasks = tasksFrom(sealed.objects, sealed.bench.tasks);
  const versions = [version.look?.against ?? headOf(state) ?? [], version].flat();
  const entrants = await Promise.all(
    versions.map(async (one) => entrantIn(state.settings, await tree.files(one), numberOf(one))),
  );
  const shown = [...(await publicTasks(tree)).keys()];
  for (const entrant of entrants) await new Workshop([]).requireStart(entrant, shown, note);

  await withSealedWorkshop(async (shop) => {
    for (const entrant of entrants) await shop.requireFit(entrant, [...tasks.keys()]);
    await shop.requireSound([...tasks.keys()], note);
    const look = await open().catch((error: unknown) => {
      throw error instanceof PetriError ? new Discreet(error.code, error.message) : error;
    });
    await withJournal(sealedJournal(state.origin, signer), async (journal) => {
      for (await tree.sync(); !isRecorded(look); await tree.sync())
        await record(context, { look, sealed, tasks, shop, journal }, options);
    });
  }, trialsAtOnce(live));
}
