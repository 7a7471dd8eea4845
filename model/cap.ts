import { byteLength } from '../schema/bytes.ts';
import type { Billed } from '../schema/derived.ts';
import { PetriError } from '../schema/errors.ts';
import type { ModelCall } from '../schema/tape.ts';
import { sum } from '../stats/statistics.ts';

/** Tokens, and their dollars if each of their models has a price. */
export interface Cost extends Billed {
  usd?: number;
}

/** Dollars for a million tokens. */
export interface DollarPrice {
  input: number;
  output: number;
}

/** `usd` needs a price for every model that is called. */
export interface Cap {
  tokens?: number;
  usd?: number;
  prices?: ReadonlyMap<string, DollarPrice>;
}

export const DEFAULT_CAP_TOKENS = 2_000_000;

/** A write to the cache costs this much more than plain input. Discounts for a read vary, so a cap counts on none. */
const CACHE_WRITE_EXTRA = 0.25;

export const tokensOf = ({ inputTokens, outputTokens }: Billed): number => inputTokens + outputTokens;

export function costOf(model: string, billed: Billed, { prices }: Cap): Cost {
  const { inputTokens, outputTokens, cacheRead, cacheWritten = 0 } = billed;
  const price = prices?.get(model);
  const input = inputTokens + cacheWritten * CACHE_WRITE_EXTRA;
  const usd = price && (input * price.input + outputTokens * price.output) / 1e6;
  return { inputTokens, outputTokens, cacheRead, usd };
}

export function totalOf(costs: readonly Cost[], times = 1): Cost {
  const total = (field: keyof Cost): number => times * sum(costs.map((cost) => cost[field] ?? 0));
  return {
    inputTokens: Math.round(total('inputTokens')),
    outputTokens: Math.round(total('outputTokens')),
    cacheRead: Math.round(total('cacheRead')),
    usd: costs.every(({ usd }) => usd !== undefined) ? total('usd') : undefined,
  };
}

/** OpenAI's Responses API refuses a smaller `maxTokens`, and is sent this. */
const LEAST_ALLOWANCE = 16;

/** The most that a call can use: no token is shorter than a byte, and the JSON around a message covers its framing. */
export function worstCase(call: ModelCall): Billed {
  const inputTokens = byteLength(JSON.stringify(call));
  return { inputTokens, outputTokens: Math.max(call.maxTokens, LEAST_ALLOWANCE), cacheWritten: inputTokens };
}

export function fits(cost: Cost, { tokens, usd }: Cap): boolean {
  const inDollars = usd === undefined || (cost.usd !== undefined && cost.usd <= usd);
  return inDollars && (tokens === undefined || tokensOf(cost) <= tokens);
}

const count = (tokens: number): string => `${tokens.toLocaleString('en-US')} tokens`;
const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export const costText = (cost: Cost): string => count(tokensOf(cost)) + (cost.usd ? ` (${dollars(cost.usd)})` : '');

export function capText({ tokens, usd }: Cap): string {
  return [tokens && count(tokens), usd && dollars(usd)].filter(Boolean).join(' or ');
}

export class CapReached extends PetriError {
  readonly needed: Cost;

  constructor(cap: Cap, spent: Cost, needed: Cost) {
    const flag = fits(totalOf([spent, needed]), { tokens: cap.tokens }) ? '--max-usd' : '--max-tokens';
    super(
      'cap-reached',
      `Stopped at the cap of ${capText(cap)}: ${costText(spent)} are spent, and the next call could take ${costText(needed)}. Run this again to go on, with a higher ${flag} if need be.`,
    );
    this.needed = needed;
  }
}
