// Records a command's trials on a tree's public tasks, as a version's own or as a replication, and posts them in batches.

import { traceOf } from '../../bench/evaluate/solve.ts';
import type { AnyTask } from '../../bench/runners/command.ts';
import { postReplies, postTrials, RecordingBatches } from '../../client/owner.ts';
import type { Journal } from '../../model/journal.ts';
import { SameServer } from '../../model/served.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId, harnessId, shortId } from '../../schema/ids.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { Recording } from '../../schema/recording.ts';
import { counted } from '../../schema/words.ts';
import { readRecorded, readRecordings, recordingsOf } from '../../tree/rules/commands.ts';
import { replicationId, replicationSettings } from '../../tree/rules/replication.ts';
import { type TreeState, tiedTo } from '../../tree/rules/state.ts';
import { headOf } from '../../tree/rules/survey.ts';
import { numberOf, type Version } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { note, progress } from '../print/output.ts';
import { heardIn, publicTasks, RecordedTrials, type TaskIds } from '../trials/in-tree.ts';
import { Workshop } from '../trials/workshop.ts';
import { type Entered, TreeTrials, trialsAtOnce } from './command-trials.ts';
import type { RecordingContext } from './context.ts';
import { type JournalName, notOnTape, withJournal } from './journals.ts';

/** A recorder runs the version, so the list of authors as it is now decides, and not as it was at the submission. */
export function requireListed({ owner, keys, settings }: TreeState, version: Version): void {
  if (version.author === owner || keys.authors.includes(version.author)) return;
  throw new PetriError(
    'forbidden',
    `${numberOf(version)} is by ${shortId(version.author)}, who is no longer an author of ${settings.tree}, so it was not run. The owner can list that key again with \`petri keys add --author\`.`,
  );
}

/** The runs of each task, by its id, that these recordings lack for a harness. */
async function lackingIn(
  { objects, state }: AuditedTree,
  ids: readonly string[],
  files: SourceFile[],
): Promise<Map<string, number[]>> {
  const own = (await readRecordings(objects, ids)).filter(({ harness }) => harness === harnessId(files));
  const { missing } = await readRecorded(state.settings, own, objects);
  return new Map(
    [...Map.groupBy(missing, ({ task }) => task)].map(([task, slots]) => [task, slots.map(({ run }) => run)]),
  );
}

interface Wanted extends Entered {
  lacking: Map<string, number[]>;
  batches: RecordingBatches;
}

const wanted = (entered: Omit<Wanted, 'isRecorded'>): Wanted => ({
  ...entered,
  isRecorded: (task: AnyTask, run: number) => !entered.lacking.get(task.id)?.includes(run),
});

/** The sides take turns at each task, so a provider that drifts treats them alike. */
async function make(trials: TreeTrials, sides: readonly Wanted[], tasks: TaskIds, atOnce: number, label: string) {
  const total = sides.flatMap(({ lacking }) => [...lacking.values()].flat()).length;
  const show = progress(`${label}: trial`);
  const makers = new Map(sides.map((side) => [side, trials.side(side)]));
  let done = 0;
  if (total > 0) await trials.requireReady();
  await trials.paying(() =>
    mapConcurrently([...tasks.keys()], atOnce, (task) =>
      mapConcurrently([...makers], makers.size, async ([{ lacking, batches }, side]) => {
        const made = await side(task, lacking.get(task.id) ?? []);
        if (made.length === 0) return;
        await batches.add(made, traceOf(task.id, await mapConcurrently(made, 1, ({ trace }) => trace())));
        done += made.length;
        show(done, total);
      }),
    ),
  );
  if (trials.kept > 0) note(`${counted(trials.kept, 'trial was', 'trials were')} already paid for.`);
}

async function settingFor(
  { session, tree, live }: RecordingContext,
  settings: TreeCreated,
  named: JournalName,
  journal: Journal,
) {
  const shop = new Workshop([], trialsAtOnce(live));
  return {
    settings,
    live,
    shop,
    evaluator: { sandbox: session.sandbox(), settings, replies: async () => [] },
    tasks: await publicTasks(tree),
    rounds: [settings.runs],
    named,
    journal,
  };
}

/** Runs and posts the trials that a harness lacks. Run again after an interruption, it goes on from the same trials. */
export async function recordCommand(
  context: RecordingContext,
  entered: Entered,
  allowServed?: string[],
): Promise<void> {
  const { tree, signer, live } = context;
  const { state, client } = tree;
  const harness = harnessId(entered.files);
  const named = { name: `${state.origin}-${harness}`, of: entered.label };
  await withJournal(named, async (journal) => {
    await tree.sync();
    const setting = await settingFor(context, state.settings, named, journal);
    const head = headOf(state);
    const earlier = await RecordedTrials.of(tree, head ? await tree.files(head) : entered.files);
    const server = new SameServer(state.served, allowServed, await heardIn(earlier.source, earlier.all));
    // The judge's replies go first, so that a verifier never finds a score without them.
    const batches = new RecordingBatches(entered.files, async (recording, objects) => {
      await tree.sync();
      for (const [model, replies] of (await notOnTape(trials.judged.bought(), tree.replies, server)).fresh)
        await postReplies(client, signer, { ...state.settings, model }, replies, 'provider');
      await postTrials(client, signer, state, recording, objects, context.source);
    });
    const side = wanted({
      ...entered,
      batches,
      lacking: await lackingIn(tree, recordingsOf(state, harness), entered.files),
    });
    const trials: TreeTrials = new TreeTrials(
      { ...setting, server, evaluator: await tree.evaluator(context.session.sandbox()) },
      [side],
    );
    await make(trials, [side], setting.tasks, live.concurrency, `Recording ${entered.label}`);
    await batches.flush();
    trials.forget();
    journal.keepOnly([]);
  });
}

/** Every trial is new, on both sides. */
export async function replicateCommand(
  context: RecordingContext,
  [baseline, version]: [Version, Version],
  model: string,
  allowServed?: string[],
): Promise<void> {
  const { tree, signer, live } = context;
  const { state, client } = tree;
  requireListed(state, version);
  const id = replicationId(version.id, signer.pub, model);
  const named = { name: `${state.genesis}-${id}`, of: 'this replication' };
  await withJournal(named, async (journal) => {
    await tree.sync();
    const setting = await settingFor(context, replicationSettings(state.settings, model), named, journal);
    const about = { type: 'ReplicationRecorded', ...tiedTo(state), node: version.id, model } as const;
    let last: Recording | undefined;
    const sides = await mapConcurrently([baseline, version], 1, async (one) => {
      const files = await tree.files(one);
      const batches = new RecordingBatches(files, async (recording, objects) => {
        await client.append(signer, { ...about, tape: contentId(recording), last: false }, [recording, ...objects]);
        last = recording;
      });
      const lacking = await lackingIn(tree, state.replications.get(id)?.tapes ?? [], files);
      return wanted({ files, label: numberOf(one), reuses: false, batches, lacking });
    });
    const trials = new TreeTrials({ ...setting, server: new SameServer([], allowServed) }, sides);
    await make(trials, sides, setting.tasks, live.concurrency, `Replicating ${numberOf(version)}`);
    for (const { batches } of sides) await batches.flush();
    // The host has the last recording, and to name it again adds no trial.
    const tape = last ? contentId(last) : (state.replications.get(id)?.tapes.at(-1) ?? '');
    await client.append(signer, { ...about, tape, last: true });
    trials.forget();
    journal.keepOnly([]);
  });
}
