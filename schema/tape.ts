import { z } from 'zod';
import { Count, list, Text } from './fields.ts';
import * as messages from './format1/messages.ts';
import * as v1 from './format1/objects.ts';
import * as v2 from './format2/objects.ts';

export const { TapeSource } = messages;
export const { Slot } = v1;
export const { ToolCall } = v2;

export const DEFAULT_MAX_TOKENS = 16_000;

// Canonical JSON has no null, no fractions and no snake_case keys, so other people's JSON travels as text.
export const Tool = z.strictObject({ name: Text, description: Text, inputSchema: Text.describe('JSON') });
export const ToolResult = z.strictObject({ id: Text, content: Text, isError: z.literal(true).optional() });

export const ChatMessage = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('user'), content: Text, toolResults: list(ToolResult).min(1).optional() }),
  z.strictObject({
    role: z.literal('assistant'),
    content: Text,
    ...v2.answered,
    moved: z.literal(true).optional().describe('It was said in another chat, so other turns may have come before it'),
  }),
]);

/** What a harness asks of the model, as it is hashed: defaults filled in, no label and no fraction. */
export const ModelCall = z.strictObject({
  messages: z.array(ChatMessage).min(1),
  system: Text.optional(),
  maxTokens: z.int().min(1),
  temperatureMilli: Count.optional(),
  stopSequences: z.array(Text).optional(),
  effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
  tools: list(Tool).min(1).optional(),
});

export const Reply = v2.Reply.extend({
  cacheRead: v2.Reply.shape.inputTokens.optional().describe("The part of the input that the provider's cache held"),
  cacheWritten: v2.Reply.shape.inputTokens.optional().describe('The part of the input that was written to it'),
});

export const Tape = v1.Tape.extend({ replies: list(Reply) });

export type Tool = z.infer<typeof Tool>;
export type ToolCall = z.infer<typeof ToolCall>;
export type ToolResult = z.infer<typeof ToolResult>;
export type ChatMessage = z.infer<typeof ChatMessage>;
export type ModelCall = z.infer<typeof ModelCall>;
export type Slot = z.infer<typeof Slot>;
export type Reply = z.infer<typeof Reply>;
export type TapeSource = z.infer<typeof TapeSource>;
export type Tape = z.infer<typeof Tape>;

/** A slot that a harness has reached, with the request that it is for. */
export interface MissingReply extends Slot {
  call: ModelCall;
  /** Absent for the tree's default model. */
  role?: string;
}

/** Four characters a token. */
export const estimateTokens = (text: string): number => Math.ceil(text.length / 4);

function textOf(message: ChatMessage): string {
  const parts =
    message.role === 'user'
      ? message.toolResults?.map(({ content }) => content)
      : message.toolCalls?.map((call) => call.name + call.arguments);
  return message.content + (parts?.join('') ?? '');
}

export function estimateInputTokens({ system = '', tools = [], messages }: ModelCall): number {
  const offered = tools.map(({ name, description, inputSchema }) => name + description + inputSchema);
  return estimateTokens([system, ...offered, ...messages.map(textOf)].join(''));
}

/** What a tape's message says of the names that its server gave, in the order that they first appear. */
export function servedIn({ model, replies }: Tape): { model: string; name: string }[] | undefined {
  const names = [...new Set(replies.flatMap((reply) => reply.served ?? []))];
  return names.length > 0 ? names.map((name) => ({ model, name })) : undefined;
}
