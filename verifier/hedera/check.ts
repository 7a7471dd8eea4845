// `petri hedera check`. The host supplies the log and its own claims, and no part of the evidence against them.

import { mapConcurrently } from '../../schema/concurrent.ts';
import type { Network } from '../../schema/messages.ts';
import type { AuditedTree } from '../audited-tree.ts';
import { compare, readTopic } from './compare.ts';
import { Mirror } from './mirror.ts';
import { mirrorUrl } from './settings.ts';
import { isoOf, timeOf } from './time.ts';
import { memoFor, memoNames } from './topic-format.ts';
import {
  type AnchorReport,
  type AnchorVerdict,
  gone,
  judgeClaims,
  lagging,
  tampered,
  unknownToMirror,
  warningsOf,
} from './verdict.ts';

/** A topic that the checker knows the tree to have, from somewhere other than this log. */
export interface Expected {
  topic: string;
  network?: Network;
  /** Such as "seen before". */
  source: string;
  remedy?: string;
}

export interface CheckOptions {
  /** The checker's own settings. */
  env: object;
  expected: Expected[];
}

function otherTopics({ state }: AuditedTree, expected: Expected[]): string[] {
  const named = state.topic ? `${state.topic.network} topic ${state.topic.topic}` : 'no topic';
  return expected
    .filter(({ topic, network }) => topic !== state.topic?.topic || (network && network !== state.topic.network))
    .map(({ topic, network, source, remedy = '' }) =>
      `The log names ${named}, not the ${network ? `${network} ` : ''}topic ${topic} ${source}. ${remedy}`.trim(),
    );
}

async function verdictOf(tree: AuditedTree, { env, expected }: CheckOptions): Promise<AnchorVerdict> {
  const others = otherTopics(tree, expected);
  if (others.length > 0) return tampered(others);
  const bound = tree.topics.at(-1);
  if (!bound)
    return {
      status: 'no-topic',
      reason: `${tree.name} has no Hedera topic. Its operator runs \`petri topic create\`.`,
    };
  const { network, topic } = bound;
  const earlier = tree.topics.slice(0, -1);
  const mirror = new Mirror(mirrorUrl(env, network));

  // The order matters. Claims come before the mirror, and the log comes after it: a checkpoint that lands meanwhile
  // is then at worst a message that nobody has claimed, of an entry that the log has.
  const claims = (await tree.client.checkpoints(tree.name)).filter((claim) => claim.topic === topic);
  const clock = await mirror.clock();
  const source = { mirror: mirror.origin, mirrorTime: isoOf(timeOf(clock)) };
  const info = await mirror.topic(topic);
  if (!info) {
    if (network === 'mainnet') return { ...unknownToMirror(topic), ...source };
    return { ...(clock < BigInt(bound.nanos) ? lagging(`topic ${topic}`) : gone(network, topic)), ...source };
  }
  const reading = await readTopic(mirror, topic, tree.name);
  // Binding a new topic does not undo what the earlier ones hold.
  const older = await mapConcurrently(
    earlier.filter((old) => old.network === network),
    1,
    (old) => readTopic(mirror, old.topic, tree.name),
  );
  await tree.sync();
  const found = await compare(tree, reading);

  const { matched, copies, strangers, problems } = found;
  for (const old of older) problems.push(...(await compare(tree, old)).problems);
  const isOurs = memoNames(info.memo, tree.name);
  if (isOurs && info.memo !== memoFor(tree.name, tree.chainAt(1) ?? ''))
    problems.unshift(`Topic ${topic} was made for a ${tree.name} with another first entry: the log has been replaced.`);
  const verdict = isOurs ? judgeClaims(found, claims, reading.messages, clock) : gone(network, topic);
  const unread = earlier
    .filter((old) => old.network !== network)
    .map((old) => `The tree's earlier ${old.network} topic ${old.topic} was not read.`);
  const latest = matched.toSorted((a, b) => a.seq - b.seq).at(-1);
  return {
    ...(problems.length > 0 ? tampered(problems) : verdict),
    ...{ ...source, messages: reading.messages, checkpoints: matched.length, copies, strangers },
    ...{
      anchored: latest?.seq ?? 0,
      first: matched[0],
      latest,
      warnings: [...warningsOf(info, found, clock), ...unread],
    },
  };
}

/** Throws only when it could not look: a mirror that is unknown, unreachable or at odds with its own hashes. */
export async function checkAnchor(tree: AuditedTree, options: CheckOptions): Promise<AnchorReport> {
  const bound = tree.state.topic;
  const { status, reason, ...details } = await verdictOf(tree, options);
  const subject = { tree: tree.name, ...bound, entries: tree.state.tip.seq };
  const none = { anchored: 0, messages: 0, checkpoints: 0, copies: 0, strangers: 0, problems: [], warnings: [] };
  return { ok: status === 'anchored', status, reason, ...subject, ...none, ...details };
}
