// A successor keeps its root's trials, where the harness, the task, the model and the judge are those of its predecessor.
import { traceOf } from '../../bench/evaluate/solve.ts';
import { postTrials, type RecordedTrial, RecordingBatches } from '../../client/owner.ts';
import { postSealedTrials, type SealedItem, sealedKeyOf } from '../../client/sealing.ts';
import { metLimit } from '../../model/served.ts';
import { Blob } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { type RecordedRun, StoredTrial, spendingOf } from '../../schema/recording.ts';
import { Manifest } from '../../schema/version.ts';
import { headOf } from '../../tree/rules/survey.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { trialFrom } from '../files/command-objects.ts';
import { publicTasks, RecordedTrials, runTraceOf } from '../trials/in-tree.ts';
import { openTape } from './tape-faults.ts';

const isAlike = (a: TreeCreated, b: TreeCreated): boolean =>
  a.commands === true && b.commands === true && a.model === b.model && a.judge === b.judge;

/**
 * The trial at the successor's prices. Nothing if it is of another task, calls a model that has no price there, or ran
 * into a context that its server may no longer have.
 */
async function repriced(
  source: ObjectSource,
  listed: RecordedRun | undefined,
  about: Pick<StoredTrial, 'harness' | 'task'>,
  { prices }: TreeCreated,
): Promise<RecordedTrial | undefined> {
  const trial = listed && (await readObject(source, listed.trial, StoredTrial));
  if (!trial || trial.task !== about.task || trial.harness !== about.harness) return undefined;
  const spent = spendingOf(trial, prices);
  if (prices && spent.cost === undefined) return undefined;
  if (metLimit((await trialFrom(source, trial)).heard)) return undefined;
  const blobs = await mapConcurrently(trial.more ?? [], 1, (id) => readObject(source, id, Blob));
  return { listed: { ...listed, cost: undefined, ...spent }, objects: [trial, ...blobs] };
}

const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** Gives how many trials it kept. */
export async function carryTrials(
  old: AuditedTree,
  owner: Signer,
  made: AuditedTree,
  files: SourceFile[],
): Promise<number> {
  const { settings } = made.state;
  if (!isAlike(old.state.settings, settings)) return 0;
  const recorded = await RecordedTrials.of(old, files);
  const batches = new RecordingBatches(files, (recording, objects) =>
    postTrials(made.client, owner, made.state, recording, objects),
  );
  let count = 0;
  for (const [task, id] of await publicTasks(made)) {
    const about = { harness: recorded.harness, task: id };
    const kept = (
      await mapConcurrently(
        upTo(settings.runs),
        1,
        async (run) => (await repriced(recorded.source, recorded.listed(task.id, run), about, settings)) ?? [],
      )
    ).flat();
    const traces = await mapConcurrently(kept, 1, async ({ listed }) => {
      const { trial, score } = await recorded.open(listed);
      return { ...(await runTraceOf(task, trial, score)), run: listed.run };
    });
    // A task's first trace stands, so one that lacks runs is left to whoever records the rest.
    await batches.add(kept, kept.length === settings.runs ? traceOf(task.id, traces) : undefined);
    count += kept.length;
  }
  await batches.flush();
  return count;
}

/** The old head's sealed trials become those of the successor's root, which is its first head. */
export async function carrySealedTrials(old: AuditedTree, owner: Signer, made: AuditedTree): Promise<void> {
  const { settings, root, sealed } = made.state;
  const head = headOf(old.state);
  if (!isAlike(old.state.settings, settings) || !root || !head || !sealed || sealed.tapes.length > 0) return;
  const [from, to] = await Promise.all(
    [old, made].map(({ state, objects }) => SealedTasks.open(state, objects, owner)),
  );
  if (!from || !to) return;
  await from.readTrials();
  const { harness } = await readObject(made.objects, root.id, Manifest);
  const items: SealedItem[] = [];
  for (const task of to.bench.tasks) {
    for (const run of upTo(sealed.set.runs)) {
      const kept = await repriced(
        from.objects,
        from.trial(head.id, task.id, run),
        { harness, task: contentId(task) },
        settings,
      );
      if (kept) items.push({ trials: [{ ...kept.listed, node: root.id }], objects: kept.objects });
    }
  }
  const identity = await sealedKeyOf(old.state, owner);
  const tapes = items.length > 0 && settings.judge ? (old.state.sealed?.tapes ?? []) : [];
  const judged = await mapConcurrently(tapes, 1, ({ parts }) => openTape(old, identity, parts));
  await postSealedTrials(made.client, owner, made.state, [
    ...judged.flat().map((reply) => ({ replies: [reply] })),
    ...items,
  ]);
}
