// A conversation as every server will take it. A harness or a model may have left things in it that a server refuses.
import { z } from 'zod';
import { sha256Hex } from '../schema/bytes.ts';
import type { ChatMessage, ToolCall } from '../schema/tape.ts';

export type AssistantTurn = Extract<ChatMessage, { role: 'assistant' }>;

/** Stands in for a turn with no text, which servers refuse. */
export const NO_TEXT = '(no text)';

export const isBlank = (text: string): boolean => text.trim() === '';

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const JsonObject = z.record(z.string(), z.unknown());

/** Whether a fragment is all of a call's arguments over again, as some gateways send them after the last piece. */
export function repeats(sofar: string, fragment: string): boolean {
  const whole = fragment.startsWith('{') ? jsonIn(fragment) : undefined;
  return whole !== undefined && JSON.stringify(whole) === JSON.stringify(jsonIn(sofar));
}

/**
 * Gives a new id to each call whose own is not `valid` or is `taken`, and adds them all to `taken`. A new id depends
 * only on the call's place in the conversation. It is nine letters and digits, which the strictest servers ask for.
 */
export function withUniqueIds(calls: readonly ToolCall[], taken: Set<string>, valid = /./s): ToolCall[] {
  return calls.map((call) => {
    let { id } = call;
    for (let n = 0; !valid.test(id) || taken.has(id); n++) id = sha256Hex(`${taken.size}/${n}`).slice(0, 9);
    taken.add(id);
    return { ...call, id };
  });
}

/** Malformed arguments stay on the tape, and a server that is shown them fails every later turn. */
function sendableCall(call: ToolCall): ToolCall {
  return {
    id: call.id,
    name: call.name.replace(/[^\w-]/g, '_').slice(0, 64) || '_',
    arguments: JsonObject.safeParse(jsonIn(call.arguments)).success ? call.arguments : '{}',
  };
}

export function sendable(messages: readonly ChatMessage[], validId?: RegExp): ChatMessage[] {
  const taken = new Set<string>();
  let unanswered: { was: string; id: string }[] = [];
  const answering = (id: string): string => {
    const at = unanswered.findIndex(({ was }) => was === id);
    return (at < 0 ? undefined : unanswered.splice(at, 1)[0]?.id) ?? id;
  };
  const last = messages.at(-1);
  // An empty last turn of the assistant's starts nothing, and a stand-in for its text would start the reply.
  const kept = last?.role === 'assistant' && isBlank(last.content) && messages.length > 1 ? -1 : messages.length;

  return messages.slice(0, kept).map((message) => {
    if (message.role === 'user' && message.toolResults)
      return {
        ...message,
        toolResults: message.toolResults.map((result) => ({ ...result, id: answering(result.id) })),
      };
    if (message.role === 'user' || !message.toolCalls)
      return isBlank(message.content) ? { ...message, content: NO_TEXT } : message;
    const { toolCalls: made } = message;
    const toolCalls = withUniqueIds(made, taken, validId).map(sendableCall);
    unanswered = toolCalls.map(({ id }, i) => ({ was: made[i]?.id ?? id, id }));
    return { ...message, toolCalls };
  });
}

/** A payload names its model, because a harness can show one model's turn to another, which could not read it. */
export const payloadOf = (model: string, turn: object): string => JSON.stringify({ model, turn });

export function turnIn<T>({ payload = '' }: AssistantTurn, model: string, turn: z.ZodType<T>): T | undefined {
  return z.object({ model: z.literal(model), turn }).safeParse(jsonIn(payload)).data?.turn;
}
