// What a chat completions server sends back, whole or as a stream.
import { z } from 'zod';
import { type ModelCall, Reply } from '../../schema/tape.ts';
import { JsonObject } from '../history.ts';
import { type Counts, type Received, type ReplyReader, ServerError } from '../protocol.ts';
import { MOST_STOPS } from './request.ts';
import { Fragment, ToolCalls } from './tool-calls.ts';

const Words = z.string().nullish();
const Tokens = Reply.shape.inputTokens.nullish();
const Usage = z.object({
  prompt_tokens: Tokens,
  completion_tokens: Tokens,
  total_tokens: Tokens,
  prompt_tokens_details: z.object({ cached_tokens: Tokens, cache_write_tokens: Tokens }).nullish(),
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
  /** vLLM names the stop sequence here. */
  stop_reason: z.unknown().optional(),
  error: z.unknown().optional(),
});
const Chunk = z.object({ model: Words, choices: z.array(Choice).nullish(), usage: Usage.nullish() });
const Completion = Chunk.extend({ choices: z.array(Choice.extend({ message: Delta })).min(1) });

type Detail = z.infer<typeof Detail>;

/** A harness sees one set of words, whichever protocol answers. */
const STOP_REASONS = new Map([
  ['stop', 'end_turn'],
  ['tool_calls', 'end_turn'],
  ['length', 'max_tokens'],
  ['content_filter', 'refusal'],
]);

function countsOf(usage: z.infer<typeof Usage>): Counts {
  const input = usage.prompt_tokens ?? 0;
  return {
    input,
    // Some servers count reasoning in the total alone.
    output: Math.max(usage.completion_tokens ?? 0, input && (usage.total_tokens ?? 0) - input),
    cacheRead: usage.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWritten: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
  };
}

export class ChatReader implements ReplyReader {
  /** The usage comes after the finish reason, and the SDK stops at `[DONE]`. */
  readonly ended = false;
  readonly #unsentStops: string[];
  readonly #toolCalls = new ToolCalls();
  readonly #details: Detail[] = [];
  readonly #said = { content: '', refusal: '', reasoning: '', reasoning_content: '' };
  #extra: object | undefined;
  #counts = countsOf({});
  #stopReason: string | undefined;
  #served: string | undefined;

  constructor({ stopSequences = [] }: ModelCall) {
    this.#unsentStops = stopSequences.slice(MOST_STOPS).filter(Boolean);
  }

  readWhole(value: unknown): void {
    this.#read(Completion.parse(value));
    this.#stopReason ??= 'end_turn';
  }

  readEvent(value: unknown): void {
    this.#read(Chunk.parse(value));
  }

  #read({ model, choices, usage }: z.infer<typeof Chunk>): void {
    const { delta, message, finish_reason: finish, stop_reason: matched, error } = choices?.[0] ?? {};
    if (error || finish === 'error') throw new ServerError({ error, message: 'The reply ended with an error' });
    this.#served = model || this.#served;
    if (usage?.prompt_tokens || usage?.completion_tokens) this.#counts = countsOf(usage);
    // A whole message lists its calls apart, whatever indexes it gives them.
    this.#add(delta ?? { ...message, tool_calls: message?.tool_calls?.map((call, index) => ({ ...call, index })) });
    if (finish === 'stop' && typeof matched === 'string') this.#stopReason = 'stop_sequence';
    else if (finish) this.#stopReason = STOP_REASONS.get(finish) ?? finish;
  }

  #add(delta: z.infer<typeof Delta>): void {
    for (const field of ['content', 'refusal', 'reasoning', 'reasoning_content'] as const)
      this.#said[field] += delta[field] ?? '';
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
    const { content, refusal, reasoning, reasoning_content } = this.#said;
    const turn = {
      reasoning: reasoning || undefined,
      reasoning_content: reasoning_content || undefined,
      reasoning_details: this.#details.length > 0 ? this.#details : undefined,
      extra_content: this.#extra,
      tool_calls: this.#toolCalls.extras,
    };
    const stops = this.#unsentStops.map((stop) => content.indexOf(stop)).filter((at) => at >= 0);
    const whole = {
      text: content + refusal,
      thinking: reasoning || reasoning_content,
      calls: this.#toolCalls.calls,
      turn: Object.values(turn).some(Boolean) ? turn : undefined,
      stopReason: this.#stopReason && (refusal ? 'refusal' : this.#stopReason),
      served: this.#served,
      counts: this.#counts,
    };
    if (stops.length === 0 || !whole.stopReason) return whole;
    return { ...whole, text: content.slice(0, Math.min(...stops)), calls: [], stopReason: 'stop_sequence' };
  }
}
