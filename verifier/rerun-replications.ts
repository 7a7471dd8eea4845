// Scores each replication again, from its own tapes.
import { evaluateSides } from '../bench/evaluate/evaluate.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { canonical } from '../schema/canonical.ts';
import { shortId } from '../schema/ids.ts';
import { type ObjectSource, readVersionFiles } from '../schema/objects.ts';
import type { Reply, Slot } from '../schema/tape.ts';
import type { TreeTask } from '../schema/tree-task.ts';
import { replicationSettings } from '../tree/rules/replication.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { termsOf } from '../tree/rules/terms.ts';
import { numberOf, type Replication } from '../tree/rules/version.ts';
import { replicationEntry } from './check-entry.ts';
import { evaluateRecorded } from './recorded-check.ts';
import { TapeReader } from './tape-reader.ts';

export async function replicatedReplies(
  source: ObjectSource,
  replication: Replication | undefined,
): Promise<(slots: readonly Slot[]) => Promise<Reply[]>> {
  const tapes = new TapeReader(source);
  await tapes.catchUp(replication?.tapes ?? []);
  return (slots) => tapes.find(slots);
}

export async function rerunReplications(
  state: TreeState,
  source: ObjectSource,
  sandbox: Sandbox,
  tasks: readonly TreeTask[],
): Promise<{ replications: number; problems: string[] }> {
  const problems: string[] = [];
  let replications = 0;
  for (const replication of state.replications.values()) {
    const { version, key, model, check } = replication;
    if (!check || !version.baseline) continue;
    const settings = replicationSettings(state.settings, model);
    const plans = await Promise.all(
      [version, version.baseline].map(async ({ id }) => ({
        candidate: { harness: await readVersionFiles(source, id) },
      })),
    );
    const recorded = { sandbox, settings, source, recordings: replication.tapes };
    const sides = settings.commands
      ? await Promise.all(plans.map((plan) => evaluateRecorded(recorded, plan)))
      : await evaluateSides({ sandbox, settings, replies: await replicatedReplies(source, replication) }, plans, tasks);
    const { body } = replicationEntry(check, version.id, sides, termsOf(state.settings, version));
    if (canonical(body) !== canonical(check))
      problems.push(`The host's score of ${shortId(key)}'s replication of ${numberOf(version)} does not reproduce.`);
    replications++;
  }
  return { replications, problems };
}
