// Which replies are finished. These are the only ones that are kept, so a word that no list here has is no finish.
import type { ModelCall } from '../schema/tape.ts';
import type { Received } from './protocol.ts';

/** The reply stopped because the server's context was full. */
export const CONTEXT_FULL = 'model_context_window_exceeded';

/** A harness sees the first word of a row, whichever of them the server used. */
const FINISHES = [
  ['end_turn', 'stop', 'eos', 'eos_token', 'complete', 'completed'],
  ['tool_use', 'tool_calls', 'tool_call'],
  ['stop_sequence'],
  ['max_tokens', 'length', 'max_output_tokens'],
  ['refusal', 'content_filter'],
  [CONTEXT_FULL, 'model_length'],
];

export const finishNamed = (word: string): string | undefined =>
  FINISHES.find((words) => words.includes(word.toLowerCase()))?.[0];

export const writtenIn = ({ thinking, text, calls }: Received): string =>
  thinking + text + calls.map((call) => call.name + call.arguments).join('');

/** A reply whose `stopReason` is one that a harness may see. */
export type Finished = Received & { stopReason: string };

/** Why a reply is not kept. `unfinished` may pass with another try, and the others come from the server's settings. */
export interface Flaw {
  unusable: 'unfinished' | 'cut-short' | 'thinking-dropped' | 'first-too-long';
  reason: string;
}

/** What was asked for. `allowance` is the `maxTokens` that was sent, which is lower where the server refused the call's. */
export interface Asked extends Pick<ModelCall, 'maxTokens' | 'stopSequences'> {
  allowance: number;
  /** Whether it is a task's first request. */
  first: boolean;
}

/** No server's limit is lower. A smaller count says more about the counting than about the reply. */
const SMALLEST_LIMIT = 256;

/** Servers may leave a few tokens of markup out of their count. */
const NEARLY = 0.9;

/** A reply that ran out of tokens is the harness's doing only if it had all that the harness allowed. */
function cutShort({ counts: { input, output } }: Received, { maxTokens, allowance }: Asked): string | undefined {
  if (allowance < maxTokens)
    return `it allows ${allowance} tokens of the ${maxTokens} asked for, and a reply used them all`;
  if (output === 0 || input + output < SMALLEST_LIMIT || output + 16 >= maxTokens * NEARLY) return undefined;
  return `it cut a reply off at ${output} tokens of the ${maxTokens} asked for, after ${input} of input`;
}

/** The reply as a harness is to see it, or else its flaw. Stop sequences that a server did not apply are applied here. */
export function finishOf(received: Received, asked: Asked): Finished | Flaw {
  const { text, calls, stopReason: word, counts, dropped } = received;
  const unfinished = (reason: string): Flaw => ({ unusable: 'unfinished', reason });
  if (!word) return unfinished('it has no finish reason');
  // Ollama's Responses API calls a reply completed when it has run out of tokens.
  const finish = word === 'completed' && counts.output === asked.allowance ? 'max_tokens' : finishNamed(word);
  if (!finish) return unfinished(`it ended with "${word}", which is no known finish reason`);
  if (dropped) return { unusable: 'thinking-dropped', reason: dropped };

  const stops = (asked.stopSequences ?? []).filter(Boolean);
  const at = Math.min(...stops.map((stop) => text.indexOf(stop)).filter((place) => place >= 0));
  if (at < text.length)
    return { ...received, text: text.slice(0, at), calls: [], turn: undefined, stopReason: 'stop_sequence' };

  if (finish === 'tool_use' && calls.length === 0) return unfinished(`it ended with "${word}", and holds no tool call`);
  if (finish === 'end_turn' && counts.output === 0 && writtenIn(received) === '' && stops.length === 0)
    return unfinished('it is empty, and no output was counted');
  if (finish === CONTEXT_FULL && asked.first)
    return { unusable: 'first-too-long', reason: `its context was full at ${counts.input + counts.output} tokens` };
  // Some servers say `tool_calls` of a call that they cut off.
  const short = (finish === 'max_tokens' || counts.output === asked.allowance) && cutShort(received, asked);
  if (short) return { unusable: 'cut-short', reason: short };
  return { ...received, stopReason: finish === 'end_turn' && calls.length > 0 ? 'tool_use' : finish };
}
