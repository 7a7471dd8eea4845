import { byteLength } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import type { ModelCall } from '../../schema/tape.ts';

export interface Used {
  inputTokens: number;
  outputTokens: number;
}

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

/** `usd` needs `price`. */
export interface Cap {
  tokens?: number;
  usd?: number;
  price?: Price;
}

export const DEFAULT_CAP_TOKENS = 2_000_000;

export const NOTHING: Used = { inputTokens: 0, outputTokens: 0 };

export const tokensOf = ({ inputTokens, outputTokens }: Used): number => inputTokens + outputTokens;

export function totalOf(all: Iterable<Used>): Used {
  const total = { ...NOTHING };
  for (const { inputTokens, outputTokens } of all) {
    total.inputTokens += inputTokens;
    total.outputTokens += outputTokens;
  }
  return total;
}

export function usdOf({ inputTokens, outputTokens }: Used, { input, output }: Price): number {
  return (inputTokens * input + outputTokens * output) / 1e6;
}

/** The most that a call can use: no token is shorter than a byte, and the JSON around a message covers its framing. */
export function worstCase(call: ModelCall): Used {
  return { inputTokens: byteLength(JSON.stringify(call)), outputTokens: call.maxTokens };
}

export function fits(used: Used, { tokens, usd, price }: Cap): boolean {
  return (tokens === undefined || tokensOf(used) <= tokens) && (!usd || !price || usdOf(used, price) <= usd);
}

const count = (tokens: number): string => `${tokens.toLocaleString('en-US')} tokens`;
const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export function costText(used: Used, { price }: Cap): string {
  return count(tokensOf(used)) + (price ? ` (${dollars(usdOf(used, price))})` : '');
}

export function capText({ tokens, usd }: Cap): string {
  return [tokens && count(tokens), usd && dollars(usd)].filter(Boolean).join(' or ');
}

export class CapReached extends PetriError {
  readonly needed: Used;

  constructor(cap: Cap, spent: Used, needed: Used) {
    const flag = fits(totalOf([spent, needed]), { tokens: cap.tokens }) ? '--max-usd' : '--max-tokens';
    super(
      'cap-reached',
      `Stopped at the cap of ${capText(cap)}: ${costText(spent, cap)} are spent, and the next call could take ${costText(needed, cap)}. Run this again to go on, with a higher ${flag} if need be.`,
    );
    this.needed = needed;
  }
}
