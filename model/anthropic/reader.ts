// What a Messages API server sends back, whole or as a stream.
import { z } from 'zod';
import type { ToolCall } from '../../schema/tape.ts';
import { repeats } from '../history.ts';
import { type Counts, type Received, type ReplyReader, Tokens, Words } from '../protocol.ts';

const Usage = z.object({
  input_tokens: Tokens,
  cache_creation_input_tokens: Tokens,
  cache_read_input_tokens: Tokens,
  output_tokens: Tokens,
});

const Block = z.looseObject({ type: Words, text: Words, thinking: Words, signature: Words, id: Words, name: Words });
const Delta = z.object({ text: Words, thinking: Words, signature: Words, partial_json: Words, stop_reason: Words });
const Changes = z.array(z.object({ type: Words, reason: Words })).nullish();
const Message = z.object({
  content: z.array(Block),
  model: Words,
  stop_reason: Words,
  usage: Usage.nullish(),
  input_transformations: Changes,
});
const Event = z.object({
  type: z.string(),
  index: z.int().nullish(),
  message: Message.partial().optional(),
  content_block: Block.optional(),
  delta: Delta.optional(),
  usage: Usage.nullish(),
  input_transformations: Changes,
});

type Usage = z.infer<typeof Usage>;

/** A block, and the fragments of its input if it calls a tool. */
interface Part {
  block: z.infer<typeof Block>;
  json: string;
}

function callOf({ block: { id, name, input }, json }: Part): ToolCall {
  const given = typeof input === 'string' ? input : JSON.stringify(input ?? {});
  return { id: id ?? '', name: name ?? '', arguments: json || given };
}

export class MessagesReader implements ReplyReader {
  ended = false;
  readonly #parts: Part[] = [];
  readonly #byIndex = new Map<number, Part>();
  #usage = { plain: 0, cacheRead: 0, cacheWritten: 0, output: 0 };
  #stopReason: string | undefined;
  #served: string | undefined;
  #changes: z.infer<typeof Changes>;

  readWhole(value: unknown): void {
    const message = Message.parse(value);
    this.#begin(message);
    this.#stopReason = message.stop_reason ?? undefined;
  }

  readEvent(value: unknown): void {
    const { type, index, message, content_block, delta, usage, input_transformations } = Event.parse(value);
    if (message) this.#begin(message);
    if (content_block) this.#open(content_block, index ?? 0);
    if (delta && type === 'content_block_delta') this.#extend(delta, index ?? 0);
    if (usage) this.#count(usage);
    this.#stopReason = delta?.stop_reason || this.#stopReason;
    this.#changes = input_transformations ?? this.#changes;
    this.ended = type === 'message_stop';
  }

  #begin({ content = [], model, usage, input_transformations }: Partial<z.infer<typeof Message>>): void {
    for (const [index, block] of content.entries()) this.#open(block, index);
    if (usage) this.#count(usage);
    this.#served = model ?? undefined;
    this.#changes = input_transformations;
  }

  #open(block: Part['block'], index: number): Part {
    const open = this.#byIndex.get(index);
    if (block.id && open?.block.id === block.id) return open;
    const part = { block, json: '' };
    this.#parts.push(part);
    this.#byIndex.set(index, part);
    return part;
  }

  #extend(delta: z.infer<typeof Delta>, index: number): void {
    const open = this.#byIndex.get(index);
    // Some servers send text or thinking with no start of its block.
    const type = delta.text ? 'text' : delta.thinking ? 'thinking' : open?.block.type;
    if (!type) return;
    const part = open?.block.type === type ? open : this.#open({ type }, index);
    for (const field of ['text', 'thinking', 'signature'] as const) {
      if (delta[field]) part.block[field] = (part.block[field] ?? '') + delta[field];
    }
    if (delta.partial_json && !repeats(part.json, delta.partial_json)) part.json += delta.partial_json;
  }

  /** A stream's counts are running totals. A later one may move input to the cache, but all zeros say nothing. */
  #count(usage: Usage): void {
    const { input_tokens: plain, cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
    const before = this.#usage;
    this.#usage = {
      ...before,
      ...((plain || read || written) && {
        plain: plain ?? before.plain,
        cacheRead: read ?? before.cacheRead,
        cacheWritten: written ?? before.cacheWritten,
      }),
      output: usage.output_tokens || before.output,
    };
  }

  get #counts(): Counts {
    const { plain, ...rest } = this.#usage;
    return { ...rest, input: plain + rest.cacheRead + rest.cacheWritten };
  }

  /** The blocks in their order, unless they are the usual text and then calls. A call's own fields are kept apart. */
  get #turn(): object | undefined {
    const blocks = this.#parts.map(({ block }) => block);
    if (blocks.every(({ type }, i) => type === 'tool_use' || (type === 'text' && i === 0))) return undefined;
    return blocks.map((block) =>
      block.type === 'tool_use' ? { ...block, id: undefined, name: undefined, input: undefined } : block,
    );
  }

  get received(): Received {
    const partsOf = (type: string): Part[] => this.#parts.filter(({ block }) => block.type === type);
    const joined = (type: 'text' | 'thinking'): string =>
      partsOf(type)
        .map(({ block }) => block[type] ?? '')
        .join('');
    const dropped = this.#changes?.find(({ type }) => type === 'thinking_dropped');
    return {
      text: joined('text'),
      thinking: joined('thinking'),
      calls: partsOf('tool_use').map(callOf),
      turn: this.#turn,
      stopReason: this.#stopReason,
      served: this.#served,
      counts: this.#counts,
      dropped: dropped && (dropped.reason ?? 'no reason'),
    };
  }
}
