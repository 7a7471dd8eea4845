import { seal } from '../../../schema/envelope.ts';
import { PetriError } from '../../../schema/errors.ts';
import type { TopicAnswer } from '../../../schema/hedera.ts';
import type { TopicBound } from '../../../schema/messages.ts';
import { memoFor } from '../../../verifier/hedera/topic-format.ts';
import { noteRecord } from '../../db/anchoring.ts';
import { hashscanUrl } from '../../db/anchors.ts';
import { readEntry } from '../../db/entries.ts';
import { ask } from '../../ledger/remote.ts';
import { log } from '../../platform/log.ts';
import type { Platform } from '../../platform/platform.ts';
import { anchorerOf } from './anchorer.ts';
import { markAdopted } from './takeover.ts';
import { payOnce } from './transaction.ts';

function answer({ tree, network, topic }: Omit<TopicBound, 'type'>, created: boolean): TopicAnswer {
  return { tree, network, topic, created, url: hashscanUrl(network, `topic/${topic}`) };
}

/** Makes and binds a topic, unless the tree has one other than `replace`. So the same request twice makes one topic. */
export async function createTopic(platform: Platform, tree: string, replace?: string): Promise<TopicAnswer> {
  const view = await ask(platform, tree, 'tree');
  if (view.topic && view.topic.topic !== replace) return answer({ tree, ...view.topic }, false);
  const { db, operator, host } = await anchorerOf(platform, view);
  const { network } = operator;

  const first = await readEntry(db, tree, 1);
  if (!first) throw new PetriError('integrity', `Tree ${tree} has lost its first entry. Run \`petri fsck\`.`);
  const record = noteRecord(db, `hedera/topic/${network}/${tree}/${view.topic?.topic ?? 'first'}`);
  const { topic } = await payOnce(operator, record, { memo: memoFor(tree, first.chain) });
  if (!topic) throw new PetriError('network', 'Hedera made a topic but did not name it. Try again.');

  // After a crash here, the stored transaction gives the same topic, and so the same envelope.
  const body: TopicBound = { type: 'TopicBound', tree, genesis: view.genesis, network, topic };
  await markAdopted(db, body);
  await ask(platform, tree, 'append', { envelope: await seal(host, body), objects: [] });
  log('topic-bound', { tree, network, topic });
  return answer(body, true);
}
