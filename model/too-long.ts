// What a server means when it calls a request too long: its limit, and whether the prompt or the allowance passed it.
import { estimateInputTokens, type ModelCall } from '../schema/tape.ts';

const CODES = /^(context_length_exceeded|exceed_context_size_error|request_too_large|string_above_max_length)$/;
const WORDS = new RegExp(
  [
    '(prompt|input) (is )?too long',
    'maximum (context|model|prompt) length',
    'context length is only',
    '(exceeds?|exceeded|longer than|greater than) .{0,30}context (size|window|limit|length)',
    'input (length|token count|tokens).{0,30} exceeds? ',
    'exceeds the maximum allowed (input )?length',
    'tokens \\+ .max_new_tokens. must be',
  ].join('|'),
  'i',
);

const LIMIT = [
  /> (\d+) maximum/,
  /context limit: \d+ \+ \d+ > (\d+)/,
  /(?:context (?:size|window|limit|length)|(?:model|prompt|allowed|allowed input) length|tokens allowed|configured limit)(?: is| of| only|:)* \(?(\d+)/i,
  /(\d+) maximum context length/,
  /must be <= (\d+)/,
];

/** "At least" is not a count: vLLM stops counting at the first token that does not fit. */
const PROMPT = [
  /(?<!at least )\b(\d+) (?:in the messages|in your prompt|of text input|input tokens|.inputs. tokens|tokens from the input)/,
  /(?:too long:|context limit:|resulted in|(?:request|prompt) contains) (\d+)/i,
  /(?:request|input|prompt)(?: length| token count)? \(?(?:length )?(\d+)/i,
];

const MOST_OUTPUT = [
  /max_\w*tokens: \d+ > (\d+)/,
  /max_\w*tokens.{0,80}?(?:between 1 and|\[1, ?|at most|less than or equal to|<=|maximum of) ?`?(\d+)/is,
];

function numberIn(words: string, patterns: readonly RegExp[]): number | undefined {
  const plain = words.replace(/(?<=\d),(?=\d{3}\b)/g, '');
  return patterns.map((pattern) => Number(pattern.exec(plain)?.[1])).find((found) => found > 0);
}

/** The tokens that a refusal names, where it does. */
export interface Lengths {
  limit?: number;
  prompt?: number;
}

export const lengthsIn = (words: string): Lengths => ({
  limit: numberIn(words, LIMIT),
  prompt: numberIn(words, PROMPT),
});

export const saysTooLong = (reason: string, codes: readonly string[]): boolean =>
  codes.some((code) => CODES.test(code)) || WORDS.test(reason);

/** The most output that a server allows, if that is why it refused. */
export const mostOutputIn = (reason: string): number | undefined => numberIn(reason, MOST_OUTPUT);

/** A prompt that leaves less room than this for a reply does not fit. */
export const LEAST_ROOM = 256;

/** A lower allowance with which the prompt may fit. Nothing once the prompt alone is known to be too long. */
export function lowerAllowance({ limit, prompt }: Lengths, allowance: number): number | undefined {
  const room = limit && prompt ? limit - prompt : Number.POSITIVE_INFINITY;
  if (allowance <= LEAST_ROOM || room < LEAST_ROOM) return undefined;
  return room < allowance ? room : Math.max(LEAST_ROOM, allowance >> 1);
}

/** A server that gives no numbers is not believed about a request with fewer tokens. */
const SMALLEST_OVERFLOW = 1024;

/** A context in tokens. Where the server did not state it, `tokens` is an estimate of a request that passed it. */
export interface Limit {
  tokens: number;
  stated: boolean;
}

/** The limit that a call's prompt passed. Nothing if the call is too short for the refusal to be true. */
export function limitPassed({ limit, prompt }: Lengths, call: ModelCall): Limit | undefined {
  const about = estimateInputTokens(call);
  if (!limit) return about < SMALLEST_OVERFLOW ? undefined : { tokens: about, stated: false };
  // The estimate is four characters a token, and dense text has one.
  return (prompt ?? 4 * about) + LEAST_ROOM > limit ? { tokens: limit, stated: true } : undefined;
}

/** A refusal as it is taped. Formats 1 and 2 have no field for a limit, so it leads the words. */
export const withLimit = ({ tokens, stated }: Limit, reason: string): string =>
  `The server's context is ${stated ? '' : 'less than about '}${tokens} tokens. ${reason}`;

export function limitLeading(words: string): Limit | undefined {
  const [, about, tokens] = /^The server's context is (less than about )?(\d+) tokens\./.exec(words) ?? [];
  return tokens ? { tokens: Number(tokens), stated: !about } : undefined;
}

/** Contexts are set in round numbers, and a server that cuts a prompt keeps within a few tokens of one. */
export const isRoundCount = (tokens: number): boolean =>
  tokens > 500 &&
  ((tokens + 4) % 1024 <= 8 || Math.abs(tokens - 512) <= 4 || (tokens > 1000 && (tokens + 1) % 1000 < 2));
