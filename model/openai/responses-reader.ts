// What the Responses API sends back, whole or as a stream.
import { z } from 'zod';
import { type Received, type ReplyReader, Tokens, Words } from '../protocol.ts';
import { ServerError } from '../server-error.ts';

const Parts = z.array(z.looseObject({ text: Words, refusal: Words })).nullish();
const Item = z.looseObject({ type: z.string(), content: Parts, call_id: Words, name: Words, arguments: Words });
const Usage = z.object({
  input_tokens: Tokens,
  output_tokens: Tokens,
  input_tokens_details: z.object({ cached_tokens: Tokens, cache_write_tokens: Tokens }).nullish(),
});
const Response = z.object({
  model: Words,
  status: Words,
  incomplete_details: z.object({ reason: Words }).nullish(),
  error: z.unknown().optional(),
  output: z.array(Item).nullish(),
  usage: Usage.nullish(),
});
const Event = z.object({
  type: z.string(),
  output_index: z.int().optional(),
  item: Item.optional(),
  response: Response.optional(),
});

type Item = z.infer<typeof Item>;

const LAST_EVENT = /^response\.(completed|incomplete|failed)$/;

/** The items in their order, unless the turn's text and calls say all. A call's own fields are kept apart. */
function turnOf(items: readonly Item[]): object | undefined {
  if (!items.some(({ type, phase }) => type === 'reasoning' || phase)) return undefined;
  return items.map((item) => {
    if (item.type === 'function_call') return { type: item.type, id: item.id };
    // The server gives a reasoning item fields that it refuses as input.
    return item.type === 'reasoning' ? { ...item, status: undefined, content: item.content ?? undefined } : item;
  });
}

/** It reads finished items and no deltas, since an item that has only been added may lack part of its encrypted content. */
export class ResponsesReader implements ReplyReader {
  ended = false;
  readonly #done = new Map<number, Item>();
  #response: z.infer<typeof Response> = {};
  #working = false;

  readWhole(value: unknown): void {
    this.#end(Response.extend({ output: z.array(Item) }).parse(value));
  }

  readEvent(value: unknown): void {
    const { type, output_index = this.#done.size, item, response } = Event.parse(value);
    if (type === 'error') throw new ServerError(value, 'The reply ended with an error');
    this.#working ||= item !== undefined;
    if (item && type === 'response.output_item.done') this.#done.set(output_index, item);
    if (response && LAST_EVENT.test(type)) this.#end(response);
  }

  #end(response: z.infer<typeof Response>): void {
    this.#response = response;
    if (response.error) throw new ServerError(response.error, 'The reply ended with an error');
    this.ended = true;
  }

  get received(): Received {
    const { model, status, incomplete_details: incomplete, output, usage } = this.#response;
    const done = [...this.#done].sort(([a], [b]) => a - b).map(([, item]) => item);
    // An item that was cut off may be listed only at the end.
    const items = output && output.length > done.length ? output : done;
    const parts = items.flatMap(({ type, content }) => (type === 'message' && content) || []);
    const refused = status === 'completed' && parts.some(({ refusal }) => refusal);
    return {
      text: parts.map(({ text, refusal }) => text ?? refusal ?? '').join(''),
      thinking: '',
      calls: items
        .filter(({ type }) => type === 'function_call')
        .map((call) => ({ id: call.call_id ?? '', name: call.name ?? '', arguments: call.arguments ?? '' })),
      // An item that was begun and never done still shows that the model was at work.
      turn: items.length === 0 && this.#working ? [] : turnOf(items),
      stopReason: refused ? 'refusal' : (incomplete?.reason ?? status ?? undefined),
      served: model ?? undefined,
      counts: {
        input: usage?.input_tokens ?? 0,
        output: usage?.output_tokens ?? 0,
        cacheRead: usage?.input_tokens_details?.cached_tokens ?? 0,
        cacheWritten: usage?.input_tokens_details?.cache_write_tokens ?? 0,
      },
    };
  }
}
