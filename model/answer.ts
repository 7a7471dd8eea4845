// What a server said, as it goes on tape.

import type { z } from 'zod';
import { byteLength } from '../schema/bytes.ts';
import { type Billed, FILTERED } from '../schema/derived.ts';
import { LIMITS } from '../schema/limits.ts';
import { estimateInputTokens, estimateTokens, type ModelCall, Reply } from '../schema/tape.ts';
import { oneLine } from '../schema/text.ts';
import { withoutKey } from './endpoint.ts';
import { type Finished, writtenIn } from './finish.ts';
import { isBlank, payloadOf, withUniqueIds } from './history.ts';
import type { Received } from './protocol.ts';

/** A reply that has no slot yet. */
export const Answer = Reply.omit({ request: true, run: true, repeat: true });
export type Answer = z.infer<typeof Answer>;

/** A tape must hold the reply and its slot. */
const LONGEST_REPLY_BYTES = LIMITS.objectBytes - 4096;

/** Some local servers count nothing, and their tokens are worked out from the text. */
export function billedFor(call: ModelCall, received: Received): Billed {
  const { input, output, cacheRead, cacheWritten } = received.counts;
  return {
    inputTokens: input || estimateInputTokens(call),
    outputTokens: output || estimateTokens(writtenIn(received)),
    cacheRead,
    cacheWritten,
  };
}

/** Nothing if no tape could hold it. */
export function answerOf(model: string, call: ModelCall, received: Finished, key: string): Answer | undefined {
  const { text, calls, turn, stopReason, served = '', counts } = received;
  const clean = (said: string): string => withoutKey(said, key).toWellFormed();
  const { inputTokens, outputTokens, cacheRead, cacheWritten } = billedFor(call, received);
  const earlier = call.messages.flatMap((message) => (message.role === 'assistant' && message.toolCalls) || []);
  const toolCalls = withUniqueIds(
    calls.map((made) => ({
      id: clean(made.id),
      name: clean(made.name),
      arguments: isBlank(made.arguments) ? '{}' : clean(made.arguments),
    })),
    new Set(earlier.map(({ id }) => id)),
  );
  const answer = Answer.parse({
    text: clean(text),
    stopReason,
    inputTokens,
    outputTokens,
    ...((inputTokens !== counts.input || outputTokens !== counts.output) && { estimated: true }),
    ...(cacheRead && { cacheRead }),
    ...(cacheWritten && { cacheWritten }),
    ...(calls.length > 0 && { toolCalls }),
    ...(!isBlank(served) && { served: oneLine(clean(served), 128) }),
  });
  // Thinking that is too long to keep is not worth the loss of the reply.
  const forms = turn ? [{ ...answer, payload: clean(payloadOf(model, turn)) }, answer] : [answer];
  return forms.find((form) => byteLength(JSON.stringify(form)) <= LONGEST_REPLY_BYTES);
}

/** The task fails as it would if the model itself had refused, and its trace shows why. */
export function filteredAnswer(reason: string): Answer {
  return { text: `${FILTERED} ${reason}`, stopReason: 'refusal', inputTokens: 0, outputTokens: 0 };
}

/** The harness sees this as a call that rejects. */
export const tooLongAnswer = (reason: string): Answer => ({
  text: '',
  stopReason: 'request_too_long',
  inputTokens: 0,
  outputTokens: 0,
  tooLong: reason,
});
