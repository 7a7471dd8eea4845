// `petri hedera check`. The host supplies the log and its own claims, and no part of the evidence against them.
import { type ErrorCode, PetriError } from '../../schema/errors.ts';
import type { Network } from '../../schema/messages.ts';
import { plural, shortId } from '../../schema/text.ts';
import type { Anchor } from '../../schema/views.ts';
import type { AuditedTree } from '../verify/audited-tree.ts';
import { type Comparison, compare, type Matched, readTopic } from './compare.ts';
import { Mirror, type Topic } from './mirror.ts';
import { mirrorUrl } from './settings.ts';
import { isoOf, SECOND, startOf, timeOf } from './time.ts';
import { memoFor, memoNames } from './topic-format.ts';

/** Each outcome but `anchored`, with the error that gives its exit code. */
const FAILURES = {
  'no-topic': 'not-found',
  empty: 'not-found',
  erased: 'not-found',
  tampered: 'integrity',
  lagging: 'unavailable',
} as const satisfies Record<string, ErrorCode>;

export interface AnchorReport {
  ok: boolean;
  status: 'anchored' | keyof typeof FAILURES;
  reason: string;
  tree: string;
  network?: Network;
  topic?: string;
  mirror?: string;
  /** The mirror had everything up to this time. */
  mirrorTime?: string;
  /** The entries in the log, and how many of them a checkpoint covers. */
  entries: number;
  anchored: number;
  messages: number;
  checkpoints: number;
  copies: number;
  strangers: number;
  first?: Matched;
  latest?: Matched;
  problems: string[];
  warnings: string[];
}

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

type Verdict = Pick<AnchorReport, 'status' | 'reason'> & Partial<AnchorReport>;

/** How far a mirror must have got past an event before its absence is held against the host. */
const GRACE = 600n * SECOND;
const SHOWN_PROBLEMS = 20;
const REPLACE = 'Its operator can bind a new one with `petri topic create --replace`.';

function tampered(problems: string[]): Verdict {
  const more = problems.length > 1 ? ` There ${problems.length > 2 ? 'are' : 'is'} ${problems.length - 1} more.` : '';
  return { status: 'tampered', reason: problems[0] + more, problems: problems.slice(0, SHOWN_PROBLEMS) };
}

const lagging = (what: string): Verdict => ({
  status: 'lagging',
  reason: `The mirror does not have ${what} yet. Run this again in a few seconds.`,
});

function otherTopics({ state }: AuditedTree, expected: Expected[]): string[] {
  const named = state.topic ? `${state.topic.network} topic ${state.topic.topic}` : 'no topic';
  return expected
    .filter(({ topic, network }) => topic !== state.topic?.topic || (network && network !== state.topic.network))
    .map(({ topic, network, source, remedy = '' }) =>
      `The log names ${named}, not the ${network ? `${network} ` : ''}topic ${topic} ${source}. ${remedy}`.trim(),
    );
}

/** The topic is not there, or its id now belongs to somebody else's. */
function gone(network: Network, topic: string): Verdict {
  return network === 'mainnet'
    ? tampered([`Mainnet has no topic ${topic} that was made for this tree, and mainnet is never reset.`])
    : { status: 'erased', reason: `Topic ${topic} of this tree is gone, as after a reset of ${network}. ${REPLACE}` };
}

function warningsOf(info: Topic, { unknownKeys }: Comparison, clock: bigint): string[] {
  const keys = `${plural(unknownKeys.length, 'key')} (${unknownKeys.slice(0, 3).map(shortId).join(', ')})`;
  return [
    info.admin_key && 'The topic has an admin key, whose holder can change its memo or delete it.',
    info.submit_key && 'The topic has a submit key, whose holder decides what reaches it.',
    clock + GRACE < BigInt(Date.now()) * 1_000_000n &&
      'The mirror is over ten minutes behind, and may lack later checkpoints.',
    info.deleted && 'The topic has been deleted, so it takes no more checkpoints.',
    unknownKeys.length > 0 &&
      `Skipped checkpoints for this tree from ${keys} that its owner is not seen to have named.`,
  ].filter((warning) => typeof warning === 'string');
}

function judge(found: Comparison, claims: Anchor[], messages: number, clock: bigint): Verdict {
  const unmet = claims.filter(({ topicSequence, chain }) => found.chains.get(topicSequence) !== chain);
  const untrue = unmet.filter((claim) => claim.topicSequence <= messages || startOf(claim.transaction) + GRACE < clock);
  if (untrue.length > 0) {
    const text = ({ topicSequence, seq }: Anchor): string =>
      `The host says that message ${topicSequence} anchors entry ${seq}, and the topic has no such checkpoint.`;
    return tampered(untrue.map(text));
  }
  if (unmet[0]) return lagging(`message ${unmet[0].topicSequence}, which the host says it has sent,`);
  if (found.matched.length === 0) return { status: 'empty', reason: 'The topic holds no checkpoint of this tree yet.' };
  return { status: 'anchored', reason: "Every checkpoint that the tree's host put on the topic matches the log." };
}

async function verdictOf(tree: AuditedTree, { env, expected }: CheckOptions): Promise<Verdict> {
  const others = otherTopics(tree, expected);
  if (others.length > 0) return tampered(others);
  if (!tree.state.topic)
    return {
      status: 'no-topic',
      reason: `${tree.name} has no Hedera topic. Its operator runs \`petri topic create\`.`,
    };
  const { network, topic } = tree.state.topic;
  const mirror = new Mirror(mirrorUrl(env, network));

  // The order matters. Claims come before the mirror, and the log comes after it: a checkpoint that lands meanwhile
  // is then at worst a message that nobody has claimed, of an entry that the log has.
  const claims = (await tree.client.checkpoints(tree.name)).filter((claim) => claim.topic === topic);
  const clock = await mirror.clock();
  const source = { mirror: mirror.origin, mirrorTime: isoOf(timeOf(clock)) };
  const info = await mirror.topic(topic);
  if (!info) {
    const due = BigInt(tree.topicBoundNanos) + (network === 'mainnet' ? GRACE : 0n);
    return { ...(clock < due ? lagging(`topic ${topic}`) : gone(network, topic)), ...source };
  }
  const reading = await readTopic(mirror, topic, tree.name);
  await tree.sync();
  const found = await compare(tree, reading);

  const { matched, copies, strangers, problems } = found;
  const isOurs = memoNames(info.memo, tree.name);
  if (isOurs && info.memo !== memoFor(tree.name, tree.chainAt(1) ?? ''))
    problems.unshift(`Topic ${topic} was made for a ${tree.name} with another first entry: the log has been replaced.`);
  const verdict = isOurs ? judge(found, claims, reading.messages, clock) : gone(network, topic);
  const latest = matched.toSorted((a, b) => a.seq - b.seq).at(-1);
  return {
    ...(problems.length > 0 ? tampered(problems) : verdict),
    ...{ ...source, messages: reading.messages, checkpoints: matched.length, copies, strangers },
    ...{ anchored: latest?.seq ?? 0, first: matched[0], latest, warnings: warningsOf(info, found, clock) },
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

export function failureOf({ status, reason }: AnchorReport): PetriError | undefined {
  return status === 'anchored' ? undefined : new PetriError(FAILURES[status], reason);
}
