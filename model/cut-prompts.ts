// Some servers drop what does not fit their context, and answer as if they had read it. Their token counts show that.
// A count that looks wrong is only a doubt. It is settled by a longer prompt, for which an honest server counts more.
import type { ChatMessage, ModelCall } from '../schema/tape.ts';
import { worstCase } from './cap.ts';
import { isRoundCount } from './too-long.ts';

/** A lower count says more about the counting than about the prompt. */
const SMALLEST_CONTEXT = 1024;

/** Prose takes four or five characters a token, and code about three. */
const USUAL_CHARACTERS_A_TOKEN = 4.5;
const MOST_CHARACTERS_A_TOKEN = 7;

/** A chat's template alone takes this many tokens. */
const FEWEST_TOKENS = 20;

/** Every tokenizer counts it as more than twice `LEAST_GROWTH`, and as no more than its length. */
export const PADDING = `${Array.from({ length: 48 }, (_, i) => 10 + i).join(' ')}\n`;
const LEAST_GROWTH = 16;

/** Indents and rules take few tokens however long they are, so a run of one mark counts once. */
function sizeOf(messages: readonly ChatMessage[], system = ''): number {
  const texts = messages.flatMap((message) => [
    message.content,
    ...((message.role === 'user' && message.toolResults?.map(({ content }) => content)) || []),
    ...((message.role === 'assistant' && message.toolCalls?.map((call) => call.arguments)) || []),
  ]);
  return (system + texts.join('')).replace(/([^\p{L}\p{N}])\1+/gu, '$1').length;
}

/** The call with a longer prompt. The padding goes in the first turn, which servers drop first. */
export function padded(call: ModelCall): ModelCall {
  const { messages } = call;
  // A signature covers all that came before it, and then only the last turn can change.
  const signed = messages.some((turn) => turn.role === 'assistant' && /"signature":"[^"]/.test(turn.payload ?? ''));
  const at = signed ? messages.findLastIndex(({ role }) => role === 'user') : 0;
  const longer = messages.map((turn, i) => (i === at ? { ...turn, content: PADDING + turn.content } : turn));
  return { ...call, messages: longer, maxTokens: 16 };
}

/** What one server's counts have shown so far. */
export class CutPrompts {
  /** By a request's last turn, which the chat's next request shares. */
  readonly #counts = new WeakMap<ChatMessage, number>();
  #highest = { counted: 0, size: 0 };
  /** The most characters a token in any prompt that was read whole. */
  #thinnest = USUAL_CHARACTERS_A_TOKEN;

  /** Whether a count could be that of a prompt that was cut. */
  doubts(call: ModelCall, counted: number): boolean {
    const { messages, system } = call;
    const [previous, last] = [messages.at(-3), messages.at(-1)];
    const before = (previous && this.#counts.get(previous)) ?? 0;
    if (last) this.#counts.set(last, counted);
    // A count of nothing, or of more tokens than the request has bytes, is no count of this request.
    if (counted === 0 || counted > worstCase(call).inputTokens) return false;

    const size = sizeOf(messages, system);
    const highest = this.#highest;
    if (counted > highest.counted) this.#highest = { counted, size };
    const stuck = counted === highest.counted && Math.abs(size - highest.size) > PADDING.length;
    const fewest = (turns: number): number => sizeOf(messages.slice(-turns)) / MOST_CHARACTERS_A_TOKEN;
    // A server that drops whole turns may count far less than its context.
    const believable =
      counted >= SMALLEST_CONTEXT || (messages.length > 1 && counted > Math.max(FEWEST_TOKENS, fewest(1)));
    const thin = believable && size / this.#thinnest > Math.max(counted, SMALLEST_CONTEXT);
    const shrunk = before >= SMALLEST_CONTEXT && counted < before + fewest(2);
    return isRoundCount(counted) || (stuck && counted >= SMALLEST_CONTEXT) || thin || shrunk;
  }

  /** Says how the counts show a cut, if they do. `recounted` is the count for the padded call. */
  evidence({ messages, system }: ModelCall, counted: number, recounted: number): string | undefined {
    const count = (tokens: number): string => tokens.toLocaleString('en-US');
    if (recounted < counted + LEAST_GROWTH)
      return `it counted ${count(counted)} input tokens for a request, and ${count(recounted)} when that was made longer`;
    this.#thinnest = Math.max(this.#thinnest, (1.05 * sizeOf(messages, system)) / counted);
    return undefined;
  }
}
