import { byteLength } from '../schema/bytes.ts';
import { type Billed, charge, type Tariff } from '../schema/derived.ts';
import { PetriError } from '../schema/errors.ts';
import type { ModelCall } from '../schema/tape.ts';
import { sum } from '../stats/statistics.ts';

/** Tokens, and their dollars if each of their models has a price. */
export interface Cost extends Billed {
  usd?: number;
}

/** `usd` needs a price for every model that is called. */
export interface Cap {
  tokens?: number;
  usd?: number;
  /** In thousandths of a dollar for a million tokens. */
  prices?: ReadonlyMap<string, Tariff>;
}

/**
 * What was paid for. `usd` is absent when a model has no price.
 * @example const { replies, usd }: Spent = owner.spent;
 */
export interface Spent {
  replies: number;
  inputTokens: number;
  outputTokens: number;
  /** These two are parts of the input. */
  cacheRead: number;
  cacheWritten: number;
  usd?: number;
}

export const DEFAULT_CAP_TOKENS = 2_000_000;

export const tokensOf = ({ inputTokens, outputTokens }: Billed): number => inputTokens + outputTokens;

export function costOf(model: string, billed: Billed, { prices }: Cap): Cost {
  const { inputTokens, outputTokens, cacheRead, cacheWritten } = billed;
  const tariff = prices?.get(model);
  return { inputTokens, outputTokens, cacheRead, cacheWritten, usd: tariff && charge(billed, tariff) / 1e9 };
}

export function totalOf(costs: readonly Cost[], times = 1): Cost {
  const total = (field: keyof Cost): number => times * sum(costs.map((cost) => cost[field] ?? 0));
  return {
    inputTokens: Math.round(total('inputTokens')),
    outputTokens: Math.round(total('outputTokens')),
    cacheRead: Math.round(total('cacheRead')),
    cacheWritten: Math.round(total('cacheWritten')),
    usd: costs.every(({ usd }) => usd !== undefined) ? total('usd') : undefined,
  };
}

/** OpenAI's Responses API refuses a smaller `maxTokens`, and is sent this. */
const LEAST_ALLOWANCE = 16;

/** A provider explains tools to its model in a prompt of its own, and bills that. Anthropic's is several hundred tokens. */
const TOOL_PROMPT_TOKENS = 1000;

/** The most that a call can use: no token is shorter than a byte, and the JSON around a message covers its framing. */
export function worstCase(call: ModelCall): Billed {
  const inputTokens = byteLength(JSON.stringify(call)) + (call.tools ? TOOL_PROMPT_TOKENS : 0);
  return { inputTokens, outputTokens: Math.max(call.maxTokens, LEAST_ALLOWANCE), cacheWritten: inputTokens };
}

/** The most that a call of at most these tokens can cost, in any tier and whatever the cache does with its input. */
export function mostCost(model: string, { inputTokens: most, outputTokens }: Billed, cap: Cap): Cost {
  const tariff = cap.prices?.get(model);
  const sizes = [most, ...(tariff?.tiers ?? []).map(({ above }) => Math.min(above, most))];
  const bills = sizes.flatMap((inputTokens) =>
    [{}, { cacheRead: inputTokens }, { cacheWritten: inputTokens }].map((cached) => ({
      inputTokens,
      outputTokens,
      ...cached,
    })),
  );
  return {
    inputTokens: most,
    outputTokens,
    usd: tariff && Math.max(...bills.map((bill) => charge(bill, tariff))) / 1e9,
  };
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

/** The part of a cap that one piece of work may spend, over however many tries. */
export class Share {
  readonly cap: Cap;
  spent = totalOf([]);

  constructor({ tokens, usd }: Cap, fraction: number) {
    this.cap = { tokens: tokens && Math.ceil(tokens * fraction), usd: usd && usd * fraction };
  }
}

export class ShareSpent extends PetriError {
  constructor({ cap, spent }: Share, needed: Cost) {
    super(
      'cap-reached',
      `Its share of the cap is ${capText(cap)}: ${costText(spent)} are spent, and the next call could take ${costText(needed)}.`,
    );
  }
}
