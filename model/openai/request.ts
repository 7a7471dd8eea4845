// A call as a request for a chat completion.
import { z } from 'zod';
import type { ChatMessage, ModelCall } from '../../schema/tape.ts';
import { wireName } from '../endpoint.ts';
import { type AssistantTurn, isBlank, JsonObject, jsonIn, sendable, turnIn } from '../history.ts';

/** The most that a server takes. The reader applies any others. */
export const MOST_STOPS = 4;

export type LimitField = 'max_tokens' | 'max_completion_tokens';

const Turn = z.looseObject({
  reasoning_details: z.array(JsonObject).optional(),
  tool_calls: z.array(JsonObject).optional(),
});

function assistantMessage(model: string, message: AssistantTurn): object {
  const { content, toolCalls, moved } = message;
  const { reasoning_details: details, tool_calls: extras, ...rest } = turnIn(message, model, Turn) ?? {};
  // Claude's signatures cover all that came before them. Gemini's do not, and its calls are refused without them.
  const bound = moved && details?.some(({ format }) => String(format).startsWith('anthropic'));
  return {
    ...(!bound && { ...rest, reasoning_details: details }),
    role: 'assistant',
    content: isBlank(content) ? null : content,
    tool_calls: toolCalls?.map(({ id, ...called }, i) => ({ ...extras?.[i], id, type: 'function', function: called })),
  };
}

function messagesOf(model: string, message: ChatMessage): object[] {
  if (message.role === 'assistant') return [assistantMessage(model, message)];
  const { content, toolResults = [] } = message;
  return [
    ...toolResults.map((result) => ({ role: 'tool', tool_call_id: result.id, content: result.content })),
    ...(isBlank(content) ? [] : [{ role: 'user', content }]),
  ];
}

export function bodyOf(model: string, call: ModelCall, limitField: LimitField): object {
  const { messages, system, maxTokens, temperatureMilli, stopSequences, effort, tools } = call;
  return {
    model: wireName(model),
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...sendable(messages).flatMap((message) => messagesOf(model, message)),
    ],
    tools: tools?.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: jsonIn(inputSchema) },
    })),
    [limitField]: maxTokens,
    stop: stopSequences?.length ? stopSequences.slice(0, MOST_STOPS) : undefined,
    temperature: temperatureMilli === undefined ? undefined : temperatureMilli / 1000,
    reasoning_effort: effort,
    stream: true,
    stream_options: { include_usage: true },
  };
}
