import { z } from 'zod';
import { Count, line, list, Text } from './fields.ts';
import * as messages from './format1/messages.ts';
import * as v1 from './format1/objects.ts';

export const { TapeSource } = messages;
export const { Slot } = v1;

export const DEFAULT_MAX_TOKENS = 16_000;

// Canonical JSON has no null, no fractions and no snake_case keys, so other people's JSON travels as text.
export const Tool = z.strictObject({ name: Text, description: Text, inputSchema: Text.describe('JSON') });
export const ToolCall = z.strictObject({
  id: Text,
  name: Text,
  arguments: Text.describe('JSON, unless it is malformed'),
});
export const ToolResult = z.strictObject({ id: Text, content: Text, isError: z.literal(true).optional() });

/** What an assistant's turn holds beside its text. */
const answered = {
  toolCalls: list(ToolCall).min(1).optional(),
  payload: Text.optional().describe("The provider's own form of the turn, as JSON, to send back untouched"),
};

export const ChatMessage = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('user'), content: Text, toolResults: list(ToolResult).min(1).optional() }),
  z.strictObject({
    role: z.literal('assistant'),
    content: Text,
    ...answered,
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

export const Reply = v1.Reply.extend({
  ...answered,
  served: line(1, 128).optional().describe("The model's name, as the server gave it"),
  tooLong: line(1, 600)
    .optional()
    .describe("The provider's reason for refusing the request as too long. The call rejects."),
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
