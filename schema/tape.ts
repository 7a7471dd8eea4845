import { z } from 'zod';
import { Count, Id, line, list, ModelId, Text } from './fields.ts';

export { requestId, slotKey } from './slots.ts';

export const DEFAULT_MAX_TOKENS = 16_000;

/** What a harness asks of the model, as it is hashed: defaults filled in, no label and no fraction. */
export const ModelCall = z.strictObject({
  messages: z.array(z.strictObject({ role: z.enum(['user', 'assistant']), content: Text })).min(1),
  system: Text.optional(),
  maxTokens: z.int().min(1),
  temperatureMilli: Count.optional(),
  stopSequences: z.array(Text).optional(),
  effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
});

/** Where a reply is filed. `repeat` counts the identical requests made earlier in that task and run. */
export const Slot = z.strictObject({ request: Id, run: Count, repeat: Count });

const Tokens = Count.max(1e8);

export const Reply = Slot.extend({
  text: Text,
  stopReason: line(1, 64),
  inputTokens: Tokens,
  outputTokens: Tokens,
  /** Set when the token counts were worked out from the text's length. */
  estimated: z.literal(true).optional(),
});

export const TapeSource = z.enum(['provider', 'imported', 'sample']);

export const Tape = z.strictObject({
  protocol: z.literal('petri/tape/1'),
  model: ModelId,
  replies: list(Reply),
  /** Tells a version's author why the provider would not answer its requests. */
  refused: z.strictObject({ node: Id, reason: line(1, 600) }).optional(),
});

export type ModelCall = z.infer<typeof ModelCall>;
export type Slot = z.infer<typeof Slot>;
export type Reply = z.infer<typeof Reply>;
export type TapeSource = z.infer<typeof TapeSource>;
export type Tape = z.infer<typeof Tape>;

/** Four characters a token. */
export const estimateTokens = (text: string): number => Math.ceil(text.length / 4);

export function estimateInputTokens(call: ModelCall): number {
  return estimateTokens((call.system ?? '') + call.messages.map((message) => message.content).join(''));
}
