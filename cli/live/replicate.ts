// Buys fresh replies for a version and its baseline on the public tasks, and posts them as this key's replication.
import { repliesFor } from '../../bench/evaluate/recorder.ts';
import { everyRun } from '../../bench/evaluate/solve.ts';
import { requireProvider } from '../../model/endpoint.ts';
import { SameServer } from '../../model/served.ts';
import { splitTape } from '../../model/tape.ts';
import { contentId } from '../../schema/ids.ts';
import { admitReplication, replicationId, replicationSettings } from '../../tree/rules/replication.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import { numberOf, type Version } from '../../tree/rules/version.ts';
import { replicatedReplies } from '../../verifier/rerun-replications.ts';
import { requireConsent } from '../trials/consent.ts';
import { buyReplies } from './buy.ts';
import { replicateCommand } from './command-recording.ts';
import { notOnTape, withJournal } from './journals.ts';
import { type RecordingContext, type RecordOptions, requireWritable } from './recording.ts';

/** Gives the replication's id. Run again after an interruption, it pays for no reply twice. */
export async function replicateVersion(
  context: RecordingContext,
  version: Version,
  model: string,
  { allowServed, runCommands }: Pick<RecordOptions, 'allowServed' | 'runCommands'> = {},
): Promise<string> {
  const { session, tree, signer, live } = context;
  const { state } = tree;
  const baseline = admitReplication(state, signer.pub, version, model);
  requireProvider(model);
  await requireWritable(context);
  const id = replicationId(version.id, signer.pub, model);
  if (state.settings.commands) {
    await requireConsent(state, { runCommands });
    await replicateCommand(context, [baseline, version], model, allowServed);
    return id;
  }
  return withJournal({ name: `${state.genesis}-${id}`, model, of: 'this replication' }, async (journal) => {
    await tree.sync();
    admitReplication(state, signer.pub, version, model);
    const posted = await replicatedReplies(tree.objects, state.replications.get(id));
    const settings = replicationSettings(state.settings, model);
    const evaluator = { sandbox: session.sandbox(), settings, replies: posted };
    const tasks = await tree.engineTasks();
    const harnesses = await Promise.all([tree.files(baseline), tree.files(version)]);
    const server = new SameServer([], allowServed);
    const replies = repliesFor(evaluator, live, { journal, server });
    const sides = harnesses.map((harness) => ({ harness, tasks, attempts: everyRun(evaluator), replies }));
    await buyReplies(live, { evaluator, sides, label: `Replicating ${numberOf(version)}` });

    const { fresh } = await notOnTape(replies.bought(), posted, server);
    const tapes = [...fresh].flatMap(([ofModel, bought]) =>
      splitTape(
        ofModel,
        bought.map((reply) => state.format.Reply.parse(reply)),
      ),
    );
    if (tapes.length === 0) tapes.push({ protocol: 'petri/tape/1', model, replies: [] });
    const about = { type: 'ReplicationRecorded', ...tiedTo(state), node: version.id, model } as const;
    for (const tape of tapes)
      await tree.client.append(signer, { ...about, tape: contentId(tape), last: tape === tapes.at(-1) }, [tape]);
    journal.keepOnly([]);
    return id;
  });
}
