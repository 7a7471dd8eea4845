// Some servers drop what does not fit their context, and answer as if they had read it. Their token counts show that.
// A count that looks wrong is only a doubt. It is settled by a longer prompt, for which an honest server counts more.
import type { ChatMessage, ModelCall } from '../schema/tape.ts';
import { worstCase } from './cap.ts';
import { writtenIn } from './finish.ts';
import type { Counts, Received } from './protocol.ts';
import { isRoundCount } from './too-long.ts';

const SMALLEST_CONTEXT = 500;

/** Servers' own defaults are powers of two, from this one up. */
const SMALLEST_DEFAULT = 2048;

/** Prose takes four or five characters a token, and code about three. */
const CHARACTERS_A_TOKEN = { fewest: 2, usual: 4.5, most: 7 };

/** A chat's template alone takes this many tokens. */
const FEWEST_TOKENS = 10;

/** Every tokenizer counts the padding as well over `LEAST_GROWTH`, and the nudge as well under it. */
const PADDING = `${Array.from({ length: 48 }, (_, i) => 10 + i).join(' ')}\n`;
export const NUDGE = ' 1 2';
const LEAST_GROWTH = 20;

/** Indents and rules take few tokens however long they are, so a run of one mark counts once. */
const lengthOf = (text: string): number => text.replace(/([^\p{L}\p{N}])\1+/gu, '$1').length;

/** A chat's requests share their earlier turns, so each is measured once. */
const turnSizes = new WeakMap<ChatMessage, number>();

function turnSize(turn: ChatMessage): number {
  const parts =
    turn.role === 'user'
      ? turn.toolResults?.map(({ content }) => content)
      : turn.toolCalls?.map((call) => call.arguments);
  const size = turnSizes.get(turn) ?? lengthOf(turn.content + (parts?.join('') ?? ''));
  turnSizes.set(turn, size);
  return size;
}

const sizeOf = (messages: readonly ChatMessage[], system = ''): number =>
  messages.reduce((size, turn) => size + turnSize(turn), lengthOf(system));

function prefixed(turn: ChatMessage, text: string): ChatMessage {
  if (turn.role === 'assistant' || !turn.toolResults) return { ...turn, content: text + turn.content };
  const toolResults = turn.toolResults.map((result, i) =>
    i > 0 ? result : { ...result, content: text + result.content },
  );
  return { ...turn, toolResults };
}

/**
 * The call with a longer prompt. The padding goes in the first turn, which servers drop first. The last turn gets a
 * nudge, which tells a server that has dropped the first from one that gives every request the same count.
 */
function padded(call: ModelCall, padding: string): ModelCall {
  const { messages } = call;
  const last = messages.findLastIndex(({ role }) => role === 'user');
  // A signature covers all that came before it, and then only the last turn can change.
  const signed = messages.some((turn) => turn.role === 'assistant' && /"signature":"[^"]/.test(turn.payload ?? ''));
  const longer = messages.map((turn, i) => {
    if (i === (signed ? last : 0)) return prefixed(turn, padding);
    return i === last ? prefixed(turn, NUDGE) : turn;
  });
  return { ...call, messages: longer, maxTokens: 16 };
}

const powerOfTwoIn = (tokens: number): number => 2 ** Math.floor(Math.log2(tokens));

/** A reason to ask again. */
export interface Doubt {
  longer: ModelCall;
  /** What makes it longer. */
  padding: string;
  /** The most that `longer` can use, with its few tokens of output weighed as input. */
  mostTokens: number;
  /** Whether `longer` holds the reply too, to show that the two fit together. */
  ofReply: boolean;
  /** Whether the prompt's own count looks wrong. */
  ofPrompt: boolean;
}

/** What one server's counts have shown so far. */
export class CutPrompts {
  /** By a request's last turn, which the chat's next request shares. */
  readonly #counts = new WeakMap<ChatMessage, number>();
  #highest = { counted: 0, size: 0 };
  /** The most characters a token in any prompt that was read whole. */
  #thinnest = CHARACTERS_A_TOKEN.usual;
  /** The most tokens that a prompt and its reply have been shown to fit in. */
  #held = 0;

  doubt(call: ModelCall, received: Received): Doubt | undefined {
    const { input, output } = received.counts;
    // A count of nothing, or of more tokens than the request has bytes, is no count of this request.
    if (input === 0 || input > worstCase(call).inputTokens) return undefined;
    const ofPrompt = this.#looksCut(call, input);
    // A server may also forget the start of a prompt while it writes. The reply itself is then the padding.
    const written = writtenIn(received);
    const passed = powerOfTwoIn(input + output - 1);
    const ofReply =
      passed >= SMALLEST_DEFAULT && passed > Math.max(this.#held, this.#highest.counted) && written.length >= output;
    if (!ofPrompt && !ofReply) return undefined;
    const padding = (ofReply ? written : '') + PADDING;
    return {
      longer: padded(call, padding),
      padding,
      mostTokens: input + (ofReply ? output : 0) + 2 * PADDING.length,
      ofReply,
      ofPrompt,
    };
  }

  #looksCut({ messages, system }: ModelCall, counted: number): boolean {
    const [previous, last] = [messages.at(-3), messages.at(-1)];
    const before = (previous && this.#counts.get(previous)) ?? 0;
    if (last) this.#counts.set(last, counted);
    const size = sizeOf(messages, system);
    const highest = this.#highest;
    if (counted > highest.counted) this.#highest = { counted, size };
    if (size < SMALLEST_CONTEXT * CHARACTERS_A_TOKEN.fewest && !isRoundCount(counted)) return false;

    const fewest = (turns: number): number => sizeOf(messages.slice(-turns)) / CHARACTERS_A_TOKEN.most;
    const high = counted >= 2 * SMALLEST_CONTEXT + LEAST_GROWTH;
    const stuck = high && counted === highest.counted && Math.abs(size - highest.size) > PADDING.length;
    // A server that drops whole turns may count far less than its context, but not less than the last turn.
    const believable = high || (messages.length > 1 && counted > Math.max(FEWEST_TOKENS, fewest(1)));
    const thin = believable && counted < size / this.#thinnest;
    const shrunk = before >= SMALLEST_CONTEXT && (high || counted < before) && counted < before + fewest(2);
    return isRoundCount(counted) || stuck || thin || shrunk;
  }

  /** Says how the counts show a cut, if they do. `recounted` is the count for the longer call. */
  evidence(call: ModelCall, { ofReply }: Doubt, { input, output }: Counts, recounted: number): string | undefined {
    const count = (tokens: number): string => tokens.toLocaleString('en-US');
    const sameForAll = recounted === input && input <= 2 * SMALLEST_CONTEXT && !isRoundCount(input);
    if (recounted < input + LEAST_GROWTH && !sameForAll)
      return `it counted ${count(input)} input tokens for a request, and ${count(recounted)} when that was made longer`;
    if (ofReply) {
      if (isRoundCount(recounted) && recounted < input + output)
        return `it reads ${count(recounted)} tokens, and a prompt and its reply came to ${count(input + output)}`;
      this.#held = Math.max(this.#held, input + output);
    }
    if (!sameForAll) this.#thinnest = Math.max(this.#thinnest, (1.05 * sizeOf(call.messages, call.system)) / input);
    return undefined;
  }
}
