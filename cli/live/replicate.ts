// Buys fresh replies for a version and its baseline on the public tasks, and posts them as this key's replication.
import { everyRun } from '../../bench/evaluate/solve.ts';
import { requireProvider } from '../../model/endpoint.ts';
import { splitTape } from '../../model/tape.ts';
import { contentId } from '../../schema/ids.ts';
import type { Tape } from '../../schema/tape.ts';
import { plural } from '../../schema/words.ts';
import { admitReplication, replicationId, replicationSettings } from '../../tree/rules/replication.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import { numberOf, type Version } from '../../tree/rules/version.ts';
import { replicatedReplies } from '../../verifier/rerun-replications.ts';
import { note, waitingFor } from '../print/output.ts';
import { buyReplies } from './buy.ts';
import { Journal } from './journal.ts';
import { type RecordingContext, requireWritable } from './recording.ts';
import { notOnTape } from './upload.ts';

/** Gives the replication's id. Run again after an interruption, it pays for no reply twice. */
export async function replicateVersion(context: RecordingContext, version: Version, model: string): Promise<string> {
  const { session, tree, signer, live } = context;
  const { state } = tree;
  const baseline = admitReplication(state, signer.pub, version, model);
  requireProvider(model);
  await requireWritable(context);
  const id = replicationId(version.id, signer.pub, model);
  const journal = await waitingFor('another run of this replication', Journal.open(`${state.genesis}-${id}`, model));
  try {
    await tree.sync();
    admitReplication(state, signer.pub, version, model);
    const posted = await replicatedReplies(tree.objects, state.replications.get(id));
    const settings = replicationSettings(state.settings, model);
    const evaluator = { sandbox: session.sandbox(), settings, replies: posted };
    const tasks = await tree.tasks();
    const harnesses = await Promise.all([tree.files(baseline), tree.files(version)]);
    const plans = harnesses.map((harness) => ({ harness, tasks, attempts: everyRun(evaluator) }));
    await buyReplies(live, { evaluator, plans, label: `Replicating ${numberOf(version)}`, journal });

    const tapes: Tape[] = [];
    for (const [ofModel, bought] of Map.groupBy(journal.read(), (one) => one.model)) {
      const replies = bought.map(({ reply }) => reply);
      tapes.push(...splitTape(ofModel, await notOnTape(replies, posted)));
    }
    if (tapes.length === 0) tapes.push({ protocol: 'petri/tape/1', model, replies: [] });
    const about = { type: 'ReplicationRecorded', ...tiedTo(state), node: version.id, model } as const;
    for (const tape of tapes)
      await tree.client.append(signer, { ...about, tape: contentId(tape), last: tape === tapes.at(-1) }, [tape]);
    journal.keepOnly([]);
    return id;
  } finally {
    const kept = journal.read().length;
    if (kept > 0) note(`${journal.path} keeps ${plural(kept, 'reply', 'replies')}. Run this again to go on with them.`);
    journal.close();
  }
}
