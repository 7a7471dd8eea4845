// What a Messages API server sends back, whole or as a stream. Nothing here trusts it to be well formed.
import { z } from 'zod';
import { estimateInputTokens, estimateTokens, type ModelCall, Reply } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';

/** A reply that has no slot yet. */
export const Answer = Reply.omit({ request: true, run: true, repeat: true });
export type Answer = z.infer<typeof Answer>;

const Tokens = Answer.shape.inputTokens.nullish();
const Usage = z.object({
  input_tokens: Tokens,
  cache_creation_input_tokens: Tokens,
  cache_read_input_tokens: Tokens,
  output_tokens: Tokens,
});

const Block = z.object({ type: z.string().optional(), text: z.string().nullish(), thinking: z.string().nullish() });
const Ending = z.object({ stop_reason: z.string().nullish() });
const Message = Ending.extend({ content: z.array(Block), usage: Usage.nullish() });
const Event = z.object({
  type: z.string(),
  message: Message.partial().optional(),
  content_block: Block.optional(),
  delta: Block.extend(Ending.shape).optional(),
  usage: Usage.nullish(),
});

/** Gathers one answer. It knows what has been used so far, because a stream that breaks may still be billed. */
export class AnswerReader {
  readonly #call: ModelCall;
  #usage: z.infer<typeof Usage> = {};
  #text = '';
  #thinking = '';
  #stopReason: string | undefined;

  constructor(call: ModelCall) {
    this.#call = call;
  }

  readMessage(value: unknown): void {
    const { content, usage, stop_reason } = Message.parse(value);
    this.#add(content, usage, stop_reason || 'end_turn');
  }

  readEvent(value: unknown): void {
    const { type, message, content_block, delta, usage } = Event.parse(value);
    if (type === 'message_stop') this.#stopReason ??= 'end_turn';
    this.#add([...(message?.content ?? []), content_block, delta], usage ?? message?.usage, delta?.stop_reason);
  }

  /** A stream's counts are running totals, so a later one replaces an earlier one. */
  #add(blocks: (z.infer<typeof Block> | undefined)[], usage?: object | null, stopReason?: string | null): void {
    for (const block of blocks) {
      if (block?.type === 'text' || block?.type === 'text_delta') this.#text += block.text ?? '';
      else this.#thinking += block?.thinking ?? '';
    }
    const counts = Object.entries(usage ?? {}).filter(([, count]) => count);
    this.#usage = { ...this.#usage, ...Object.fromEntries(counts) };
    this.#stopReason = oneLine(stopReason ?? '', 64) || this.#stopReason;
  }

  /** Some local servers count nothing, and their tokens are worked out from the text. */
  used(): Omit<Answer, 'text' | 'stopReason'> {
    const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = this.#usage;
    const input = (input_tokens ?? 0) + (cache_creation_input_tokens ?? 0) + (cache_read_input_tokens ?? 0);
    const seen = estimateTokens(this.#thinking + this.#text);
    const output = this.#stopReason ? (output_tokens ?? seen) : Math.max(output_tokens ?? 0, seen);
    return {
      inputTokens: input || estimateInputTokens(this.#call),
      outputTokens: output,
      ...((input === 0 || (!output_tokens && seen > 0)) && { estimated: true }),
    };
  }

  answer(): Answer {
    if (!this.#stopReason) throw new Error('the reply broke off before its end');
    return Answer.parse({ text: this.#text.toWellFormed(), stopReason: this.#stopReason, ...this.used() });
  }
}
