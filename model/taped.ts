// What replies that are already on a tape say about their server, whichever release taped them.
import type { Reply } from '../schema/tape.ts';
import { CONTEXT_FULL, finishNamed } from './finish.ts';
import { isRoundCount, LEAST_ROOM, type Limit, lengthsIn, limitLeading } from './too-long.ts';

export { isFiltered } from '../schema/derived.ts';

type Taped = Omit<Reply, 'request' | 'run' | 'repeat'>;

/** The server's context, if this reply ran into it and says how large it was. */
export function limitOf({ tooLong, stopReason, inputTokens, outputTokens }: Taped): Limit | undefined {
  if (stopReason === CONTEXT_FULL) return { tokens: inputTokens + outputTokens, stated: true };
  if (tooLong === undefined) return undefined;
  const { limit } = lengthsIn(tooLong);
  return limitLeading(tooLong) ?? (limit ? { tokens: limit, stated: true } : undefined);
}

/** One server's messages name limits a few tokens apart, and an estimate can be out by half. */
const SLACK = { stated: 1.02, estimated: 1.5 };

/** Whether a reply comes from a server whose context is no longer `limit`. */
export function contradicts(reply: Taped, limit: Limit): boolean {
  const most = limit.tokens * (limit.stated ? SLACK.stated : SLACK.estimated);
  const now = limitOf(reply);
  if (!now) return !reply.estimated && reply.inputTokens > most;
  return now.stated && (now.tokens > most || (limit.stated && now.tokens * SLACK.stated < limit.tokens));
}

/**
 * Why a reply would not be taped today, as words that follow "a reply that". Nothing if it would be.
 * `first` says that it answers a task's first request.
 */
export function faultOf(reply: Taped, first = false): string | undefined {
  const { tooLong, stopReason } = reply;
  if (tooLong === undefined && !finishNamed(stopReason)) return `ended with "${stopReason}", which is no known finish`;
  if (tooLong === undefined && stopReason !== CONTEXT_FULL) return undefined;
  if (first) return "found the server's context too small for a task's first request";
  if (tooLong === undefined || limitLeading(tooLong)) return undefined;
  const { limit, prompt = 0 } = lengthsIn(tooLong);
  if (!limit) return 'was refused as too long, with no limit named';
  return prompt + LEAST_ROOM > limit ? undefined : 'was refused as too long, though its prompt may have fitted';
}

/** The count at which one model's prompts were cut: its highest, where that is round and three requests share it. */
export function cutAt(replies: readonly Reply[]): number | undefined {
  const counted = replies.filter(({ estimated }) => !estimated);
  const most = counted.reduce((highest, { inputTokens }) => Math.max(highest, inputTokens), 0);
  const sharing = new Set(counted.filter(({ inputTokens }) => inputTokens === most).map(({ request }) => request));
  return isRoundCount(most) && sharing.size >= 3 ? most : undefined;
}
