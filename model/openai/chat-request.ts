// A call as a request for a chat completion.
import { z } from 'zod';
import type { ChatMessage, ModelCall } from '../../schema/tape.ts';
import { wireName } from '../endpoint.ts';
import { type AssistantTurn, isBlank, JsonObject, jsonIn, sendable, turnIn } from '../history.ts';
import type { Protocol } from '../protocol.ts';
import { ChatReader } from './chat-reader.ts';

/** The most that a server takes. Any others are applied to its reply. */
const MOST_STOPS = 4;

/** What Gemini takes in place of its signature, on a call that it did not make. */
const UNSIGNED = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };

const Turn = z.looseObject({
  reasoning_details: z.array(JsonObject).optional(),
  tool_calls: z.array(JsonObject).optional(),
});

function assistantMessage(model: string, message: AssistantTurn, quirks: ReadonlySet<string>): object {
  const { content, toolCalls, moved } = message;
  const { reasoning_details: details, tool_calls: extras, ...rest } = turnIn(message, model, Turn) ?? {};
  // Claude's signatures cover all that came before them. Gemini's do not, and its calls are refused without them.
  const bound = moved && details?.some(({ format }) => String(format).startsWith('anthropic'));
  const unsigned = quirks.has('signs-calls') && !extras?.some((extra) => extra.extra_content) && UNSIGNED;
  return {
    ...(toolCalls && quirks.has('needs-reasoning') && { reasoning_content: '' }),
    ...(!bound && { ...rest, reasoning_details: details }),
    role: 'assistant',
    content: isBlank(content) ? null : content,
    tool_calls: toolCalls?.map(({ id, ...called }, i) => ({
      ...unsigned,
      ...extras?.[i],
      id,
      type: 'function',
      function: called,
    })),
  };
}

function messagesOf(model: string, message: ChatMessage, quirks: ReadonlySet<string>): object[] {
  if (message.role === 'assistant') return [assistantMessage(model, message, quirks)];
  const { content, toolResults = [] } = message;
  return [
    ...toolResults.map((result) => ({ role: 'tool', tool_call_id: result.id, content: result.content })),
    ...(isBlank(content) ? [] : [{ role: 'user', content }]),
  ];
}

function bodyOf(model: string, call: ModelCall, quirks: ReadonlySet<string>): object {
  const { messages, system, maxTokens, temperatureMilli, stopSequences, effort, tools } = call;
  return {
    model: wireName(model),
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...sendable(messages).flatMap((message) => messagesOf(model, message, quirks)),
    ],
    tools: tools?.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: jsonIn(inputSchema) },
    })),
    // A server that knows only `max_tokens` ignores the newer name and has no limit. One that needs the newer says so.
    [quirks.has('newer-limit') ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
    stop: stopSequences?.length && !quirks.has('no-stop') ? stopSequences.slice(0, MOST_STOPS) : undefined,
    temperature: temperatureMilli === undefined ? undefined : temperatureMilli / 1000,
    reasoning_effort: effort,
    stream: true,
    stream_options: quirks.has('no-stream-options') ? undefined : { include_usage: true },
  };
}

export const CHAT: Protocol = {
  path: '/chat/completions',
  quirks: {
    'newer-limit': /(unsupported|not supported|use ).*max_completion_tokens/is,
    'no-stream-options': /stream_options|include_usage/,
    'no-stop': /\bstop(_?sequences)?\b/i,
    'signs-calls': /thought_signature/,
    'needs-reasoning': /reasoning_content/,
  },
  request: (model, call, quirks) => ({ body: bodyOf(model, call, quirks) }),
  reader: () => new ChatReader(),
};
