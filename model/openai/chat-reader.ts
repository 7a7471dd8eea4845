// What a chat completions server sends back, whole or as a stream.
import { z } from 'zod';
import { finishNamed } from '../finish.ts';
import { JsonObject } from '../history.ts';
import { type Counts, type Received, type ReplyReader, Tokens, Words } from '../protocol.ts';
import { ServerError } from '../server-error.ts';
import { Fragment, ToolCalls } from './tool-calls.ts';

const Usage = z.object({
  prompt_tokens: Tokens,
  completion_tokens: Tokens,
  total_tokens: Tokens,
  prompt_tokens_details: z.object({ cached_tokens: Tokens, cache_write_tokens: Tokens }).nullish(),
  // DeepSeek, Moonshot and LiteLLM have names of their own for the cache's counts.
  prompt_cache_hit_tokens: Tokens,
  cached_tokens: Tokens,
  cache_creation_input_tokens: Tokens,
});

const Parts = z.array(z.object({ text: Words })).transform((parts) => parts.map(({ text }) => text ?? '').join(''));
const Detail = z.looseObject({ type: Words, index: z.int().nullish(), text: Words, summary: Words, signature: Words });
const Delta = z.object({
  content: z.union([z.string(), Parts]).nullish(),
  refusal: Words,
  reasoning: Words,
  reasoning_content: Words,
  reasoning_details: z.array(Detail).nullish(),
  extra_content: JsonObject.nullish(),
  tool_calls: z.array(Fragment).nullish(),
});
const Choice = z.object({
  delta: Delta.nullish(),
  message: Delta.nullish(),
  finish_reason: Words,
  /** A gateway's record of the provider's own word. */
  native_finish_reason: Words,
  /** vLLM names the stop sequence here. */
  stop_reason: z.unknown().optional(),
  error: z.unknown().optional(),
});
const Chunk = z.object({ model: Words, choices: z.array(Choice).nullish(), usage: Usage.nullish() });
const Completion = Chunk.extend({ choices: z.array(Choice.extend({ message: Delta })).min(1) });

type Detail = z.infer<typeof Detail>;

function countsOf(usage: z.infer<typeof Usage>): Counts {
  const { prompt_tokens_details: details } = usage;
  const input = usage.prompt_tokens ?? 0;
  return {
    input,
    // Some servers count reasoning in the total alone.
    output: Math.max(usage.completion_tokens ?? 0, input && (usage.total_tokens ?? 0) - input),
    cacheRead: details?.cached_tokens || usage.prompt_cache_hit_tokens || usage.cached_tokens || 0,
    cacheWritten: details?.cache_write_tokens || usage.cache_creation_input_tokens || 0,
  };
}

function stopReasonOf({
  finish_reason,
  native_finish_reason,
  stop_reason,
}: z.infer<typeof Choice>): string | undefined {
  if (finish_reason !== 'stop') return finish_reason ?? undefined;
  // A gateway may say `stop` for any word that it does not know.
  return typeof stop_reason === 'string' ? 'stop_sequence' : native_finish_reason || finish_reason;
}

export class ChatReader implements ReplyReader {
  /** The usage comes after the finish reason, so only `[DONE]` ends the stream. */
  readonly ended = false;
  readonly #toolCalls = new ToolCalls();
  readonly #details: Detail[] = [];
  readonly #said: { content?: string; refusal?: string; reasoning?: string; reasoning_content?: string } = {};
  #extra: object | undefined;
  #counts = countsOf({});
  #stopReason: string | undefined;
  #served: string | undefined;

  readWhole(value: unknown): void {
    this.#read(Completion.parse(value));
  }

  readEvent(value: unknown): void {
    this.#read(Chunk.parse(value));
  }

  #read({ model, choices, usage }: z.infer<typeof Chunk>): void {
    const choice = choices?.[0] ?? {};
    const { delta, message, error } = choice;
    if (error) throw new ServerError(error, 'The reply ended with an error');
    this.#served = model || this.#served;
    if (usage?.prompt_tokens || usage?.completion_tokens) this.#counts = countsOf(usage);
    // A whole message lists its calls apart, whatever indexes it gives them.
    this.#add(delta ?? { ...message, tool_calls: message?.tool_calls?.map((call, index) => ({ ...call, index })) });
    // A later `stop` does not undo a word that broke the reply off or cut it.
    if (!this.#stopReason || finishNamed(this.#stopReason) === 'end_turn')
      this.#stopReason = stopReasonOf(choice) || this.#stopReason;
  }

  #add(delta: z.infer<typeof Delta>): void {
    for (const field of ['content', 'refusal', 'reasoning', 'reasoning_content'] as const) {
      if (typeof delta[field] === 'string') this.#said[field] = (this.#said[field] ?? '') + delta[field];
    }
    for (const detail of delta.reasoning_details ?? []) this.#addDetail(detail);
    for (const fragment of delta.tool_calls ?? []) this.#toolCalls.add(fragment);
    this.#extra = delta.extra_content ?? this.#extra;
  }

  /** A block of reasoning comes in pieces and ends with its signature. It must go back whole. */
  #addDetail(detail: Detail): void {
    const last = this.#details.at(-1);
    const field = detail.type === 'reasoning.text' ? 'text' : detail.type === 'reasoning.summary' && 'summary';
    if (!last || !field || last.type !== detail.type || last.index !== detail.index || last.signature) {
      this.#details.push(detail);
      return;
    }
    const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value !== null));
    Object.assign(last, given, { [field]: (last[field] ?? '') + (detail[field] ?? '') });
  }

  get received(): Received {
    const { content = '', refusal = '', reasoning, reasoning_content } = this.#said;
    const { calls, extras } = this.#toolCalls;
    const turn = {
      reasoning: reasoning || undefined,
      // DeepSeek refuses a turn with tool calls that has lost this field, even where it was empty.
      reasoning_content: calls.length > 0 ? reasoning_content : reasoning_content || undefined,
      reasoning_details: this.#details.length > 0 ? this.#details : undefined,
      extra_content: this.#extra,
      tool_calls: extras,
    };
    return {
      text: content + refusal,
      thinking: reasoning || reasoning_content || '',
      calls,
      turn: Object.values(turn).some((part) => part !== undefined) ? turn : undefined,
      stopReason: refusal && this.#stopReason === 'stop' ? 'refusal' : this.#stopReason,
      served: this.#served,
      counts: this.#counts,
    };
  }
}
