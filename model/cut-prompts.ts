// Some servers drop what does not fit their context, and answer as if they had read it. Their token counts show that.
import { type ChatMessage, estimateInputTokens, type ModelCall } from '../schema/tape.ts';

/** No server's context is smaller. A lower count says more about the counting than about the prompt. */
const SMALLEST_CONTEXT = 1024;

/** Prose takes about five characters a token, and code about three. */
const MOST_CHARACTERS_A_TOKEN = 7;

/** Indents and rules take few tokens however long they are. */
const squeezed = (text: string): string => text.replace(/([^\p{L}\p{N}])\1+/gu, '$1');

function fewestTokens({ system = '', messages }: ModelCall): number {
  const texts = messages.flatMap((message) => [
    message.content,
    ...((message.role === 'user' && message.toolResults?.map(({ content }) => content)) || []),
    ...((message.role === 'assistant' && message.toolCalls?.map((call) => call.arguments)) || []),
  ]);
  return squeezed(system + texts.join('')).length / MOST_CHARACTERS_A_TOKEN;
}

export class CutPrompts {
  /** By a request's last turn, which the chat's next request shares. */
  readonly #counts = new WeakMap<ChatMessage, number>();

  /** Says how a count falls short, if it does. */
  evidence(call: ModelCall, counted: number): string | undefined {
    const { messages } = call;
    const last = messages.at(-1);
    const previous = messages.at(-3);
    if (!last || counted === 0) return undefined;
    const about = estimateInputTokens(call);
    const count = (tokens: number): string => tokens.toLocaleString('en-US');
    const shortfall = `it counted ${count(counted)} input tokens for a request of about ${count(about)}`;
    if (counted >= SMALLEST_CONTEXT && counted < fewestTokens(call)) return shortfall;

    // A chat only grows, unless a server leaves out the model's earlier thinking.
    const before = (previous && this.#counts.get(previous)) ?? 0;
    const thought = messages.some(
      (message) => message.role === 'assistant' && (message.payload || /<think/.test(message.content)),
    );
    if (!thought && counted < before && before >= SMALLEST_CONTEXT && before <= 2 * about)
      return `${shortfall}, after ${count(before)} for the chat's previous turn`;
    this.#counts.set(last, counted);
    return undefined;
  }
}
