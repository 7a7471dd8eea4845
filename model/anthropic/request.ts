// A call as a request to the Messages API.
import { z } from 'zod';
import type { ChatMessage, ModelCall, ToolCall, ToolResult } from '../../schema/tape.ts';
import { type AssistantTurn, isBlank, jsonIn, NO_TEXT, sendable, turnIn } from '../history.ts';
import type { Protocol } from '../protocol.ts';
import { MessagesReader } from './reader.ts';

/** With this, the server says when it drops thinking that another account paid for. Without it, it drops it silently. */
const REPORT_DROPS = { 'anthropic-beta': 'thinking-binding-controls-2026-08-01' };

const Blocks = z.array(z.looseObject({ type: z.string(), text: z.string().optional() }));

const textBlocks = (text: string): object[] => (isBlank(text) ? [] : [{ type: 'text', text }]);

const toolUse = ({ id, name, arguments: input }: ToolCall): object => ({
  type: 'tool_use',
  id,
  name,
  input: jsonIn(input),
});

function toolResult({ id, content, isError }: ToolResult): object {
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: isError && isBlank(content) ? NO_TEXT : content,
    is_error: isError,
  };
}

function assistantContent(model: string, message: AssistantTurn): string | object[] {
  const { content, toolCalls = [], moved } = message;
  // A signature covers all that came before its thinking, so thinking is left out of a turn that has moved.
  const blocks = moved ? undefined : turnIn(message, model, Blocks);
  const uses = toolCalls.map(toolUse);
  if (!blocks) return uses.length > 0 ? [...textBlocks(content), ...uses] : content;
  // Thinking that was cut before its signature would be refused.
  while (blocks.at(-1)?.type === 'thinking' && !blocks.at(-1)?.signature) blocks.pop();
  const kept = blocks
    .filter(({ type, text = '' }) => type !== 'text' || !isBlank(text))
    .map((block) => (block.type === 'tool_use' ? { ...block, ...uses.shift() } : block));
  const onlyThought = !kept.some(({ type }) => type === 'text' || type === 'tool_use');
  return onlyThought ? [...kept, ...textBlocks(NO_TEXT)] : kept;
}

function contentOf(model: string, message: ChatMessage): string | object[] {
  if (message.role === 'assistant') return assistantContent(model, message);
  const { content, toolResults } = message;
  return toolResults ? [...toolResults.map(toolResult), ...textBlocks(content)] : content;
}

function bodyOf(model: string, call: ModelCall, quirks: ReadonlySet<string>): object {
  const { messages, system, maxTokens, temperatureMilli, stopSequences, effort, tools } = call;
  // Writing to the cache costs more than plain input, so a lone question is not written.
  const goesOn = tools !== undefined || messages.length > 1;
  return {
    model,
    messages: sendable(messages, /^[\w-]+$/).map((turn) => ({ role: turn.role, content: contentOf(model, turn) })),
    system: system && !isBlank(system) ? system : undefined,
    tools: tools?.map(({ name, description, inputSchema }) => ({
      name,
      description,
      input_schema: jsonIn(inputSchema),
    })),
    max_tokens: maxTokens,
    stop_sequences: quirks.has('no-stop') ? undefined : stopSequences,
    temperature: temperatureMilli === undefined ? undefined : temperatureMilli / 1000,
    output_config: effort && { effort },
    cache_control: goesOn && !quirks.has('no-cache') ? { type: 'ephemeral' } : undefined,
    stream: true,
  };
}

export const MESSAGES: Protocol = {
  path: '/v1/messages',
  quirks: { 'no-stop': /stop.sequence/i, 'no-cache': /cache_control/, 'no-beta': /anthropic.beta|beta flag/i },
  request(model, call, quirks) {
    const thought = call.messages.some((turn) => turn.role === 'assistant' && turn.payload && !turn.moved);
    return { body: bodyOf(model, call, quirks), headers: thought && !quirks.has('no-beta') ? REPORT_DROPS : undefined };
  },
  reader: () => new MessagesReader(),
};
