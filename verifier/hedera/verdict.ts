// The outcomes of a check, and their words.
import { type ErrorCode, PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Network } from '../../schema/messages.ts';
import type { Anchor } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import type { Comparison, Matched } from './compare.ts';
import type { Topic } from './mirror.ts';
import { SECOND, startOf } from './time.ts';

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

export type AnchorVerdict = Pick<AnchorReport, 'status' | 'reason'> & Partial<AnchorReport>;

/** How far a mirror must have got past an event before its absence is held against the host. */
const GRACE = 600n * SECOND;
const SHOWN_PROBLEMS = 20;
const REPLACE = 'Its operator can bind a new one with `petri topic create --replace`.';

export function tampered(problems: string[]): AnchorVerdict {
  const more = problems.length > 1 ? ` There ${problems.length > 2 ? 'are' : 'is'} ${problems.length - 1} more.` : '';
  return { status: 'tampered', reason: problems[0] + more, problems: problems.slice(0, SHOWN_PROBLEMS) };
}

export const lagging = (what: string): AnchorVerdict => ({
  status: 'lagging',
  reason: `The mirror does not have ${what} yet. Run this again in a few seconds.`,
});

/** Mainnet loses no topic, but a mirror may keep only part of its history. So one mirror's 404 accuses nobody. */
export const unknownToMirror = (topic: string): AnchorVerdict => ({
  status: 'lagging',
  reason: `The mirror does not have mainnet topic ${topic}, so nothing is shown to be anchored. Run this again, or set HEDERA_MIRROR_URL to a mirror with all of mainnet's history.`,
});

/** The topic is not there, or its id now belongs to somebody else's. */
export function gone(network: Network, topic: string): AnchorVerdict {
  return network === 'mainnet'
    ? tampered([`Mainnet has no topic ${topic} that was made for this tree, and mainnet is never reset.`])
    : { status: 'erased', reason: `Topic ${topic} of this tree is gone, as after a reset of ${network}. ${REPLACE}` };
}

export function warningsOf(info: Topic, { unknownKeys }: Comparison, clock: bigint): string[] {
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

/** The verdict once no checkpoint contradicts the log. `claims` are those that the host says the topic holds. */
export function judgeClaims(found: Comparison, claims: Anchor[], messages: number, clock: bigint): AnchorVerdict {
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

export function failureOf({ status, reason }: AnchorReport): PetriError | undefined {
  return status === 'anchored' ? undefined : new PetriError(FAILURES[status], reason);
}
