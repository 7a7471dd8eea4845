// A call as a request to the Responses API. Nothing is stored there, so each request carries the whole chat.
import { z } from 'zod';
import type { ChatMessage, ModelCall, ToolCall } from '../../schema/tape.ts';
import { wireName } from '../endpoint.ts';
import { type AssistantTurn, isBlank, jsonIn, NO_TEXT, sendable, turnIn } from '../history.ts';
import type { Protocol } from '../protocol.ts';
import { ResponsesReader } from './responses-reader.ts';

/** The API refuses a lower allowance. */
export const LEAST_OUTPUT = 16;

/** A payload from chat completions is no list, so such a turn goes back as its text and calls. */
const Items = z.array(z.looseObject({ type: z.string() }));

const functionCall = ({ id, ...called }: ToolCall): object => ({ type: 'function_call', call_id: id, ...called });

function assistantItems(model: string, message: AssistantTurn): object[] {
  const { content, toolCalls = [], moved } = message;
  const calls = toolCalls.map(functionCall);
  const items = turnIn(message, model, Items) ?? [];
  // Reasoning is refused without the item that it led to, and without its content, which the server has not kept.
  while (items.at(-1)?.type === 'reasoning') items.pop();
  const lost = items.some(({ type, encrypted_content }) => type === 'reasoning' && !encrypted_content);
  if (items.length === 0 || lost) {
    const said = isBlank(content) && calls.length === 0 ? NO_TEXT : content;
    return [...(isBlank(said) ? [] : [{ role: 'assistant', content: said }]), ...calls];
  }
  // A harness may show a moved turn twice, and the server refuses an id that it has seen.
  return items.map((item) => ({
    ...item,
    ...(item.type === 'function_call' && calls.shift()),
    ...(moved && { id: undefined }),
  }));
}

function itemsOf(model: string, message: ChatMessage): object[] {
  if (message.role === 'assistant') return assistantItems(model, message);
  const { content, toolResults = [] } = message;
  return [
    ...toolResults.map((result) => ({ type: 'function_call_output', call_id: result.id, output: result.content })),
    ...(isBlank(content) ? [] : [{ role: 'user', content }]),
  ];
}

function bodyOf(model: string, call: ModelCall, quirks: ReadonlySet<string>): object {
  const { messages, system, maxTokens, temperatureMilli, effort, tools } = call;
  // Writing to the cache costs more than plain input, so a lone question is not written.
  const lone = tools === undefined && messages.length === 1;
  return {
    model: wireName(model),
    instructions: system || undefined,
    input: sendable(messages, /^.{1,64}$/s).flatMap((message) => itemsOf(model, message)),
    // A strict tool must require every property, which a harness's schema need not.
    tools: tools?.map(({ name, description, inputSchema }) => ({
      type: 'function',
      name,
      description,
      parameters: jsonIn(inputSchema),
      strict: false,
    })),
    max_output_tokens: Math.max(maxTokens, LEAST_OUTPUT),
    temperature: temperatureMilli === undefined ? undefined : temperatureMilli / 1000,
    reasoning: effort && { effort },
    include: quirks.has('no-reasoning') ? undefined : ['reasoning.encrypted_content'],
    prompt_cache_options: lone && !quirks.has('no-cache-options') ? { mode: 'explicit' } : undefined,
    store: false,
    stream: true,
  };
}

export const RESPONSES: Protocol = {
  path: '/responses',
  quirks: {
    'no-cache-options': /prompt_cache_options/,
    'no-reasoning': /\binclude\b|encrypted content is not supported/i,
  },
  request: (model, call, quirks) => ({ body: bodyOf(model, call, quirks) }),
  reader: () => new ResponsesReader(),
};
