// What a provider bills for a model. The table is the one inside @pydantic/genai-prices, and is never fetched.
import type { ModelPrice, PriceOptions } from '@pydantic/genai-prices';
import type { Rates, Tariff } from '../schema/derived.ts';
import type { Price } from '../schema/settings.ts';
import { type Environment, endpointFor, wireName } from './endpoint.ts';

/** Every rate here is in thousandths of a dollar for a million tokens, so `charge` gives billionths of a dollar. */
export const rateOf = (dollars: number): number => Math.round(dollars * 1e9) / 1e6;

/** What a write to the cache usually costs beside other input. Discounts for a read vary, so none is counted on. */
const USUAL_CACHE_WRITE = 1.25;

/** Only their makers sell these, so any other server that has one passes the maker's bill on. */
const CLOSED_MODEL = /^(claude|gpt-(?!oss)|o\d|gemini|grok)/i;

/** A tariff cannot express these, so the table's price of a model that has one would be too low. */
const OTHER_FEES = ['requests_kcount', 'output_reasoning_mtok', 'output_citation_mtok'];

const HALF_HOUR_MS = 30 * 60_000;

function tariffIn(prices: ModelPrice): Tariff {
  const rate = (key: string, above: number): number | undefined => {
    const price = prices[key];
    if (typeof price !== 'object') return price && rateOf(price);
    return rateOf(price.tiers.findLast(({ start }) => start <= above)?.price ?? price.base);
  };
  const ratesAbove = (above: number): Rates => ({
    input: rate('input_mtok', above) ?? 0,
    output: rate('output_mtok', above) ?? 0,
    cacheRead: rate('cache_read_mtok', above),
    cacheWrite: rate('cache_write_mtok', above),
  });
  const starts = Object.values(prices).flatMap((price) => (typeof price === 'object' ? price.tiers : []));
  const tiers = [...new Set(starts.map(({ start }) => start))].map((above) => ({ ...ratesAbove(above), above }));
  return { ...ratesAbove(-1), tiers: tiers.length > 0 ? tiers : undefined };
}

/** A price that changes with the date or the hour counts at its highest in the day from `now`. */
async function listed(name: string, where: PriceOptions, now: number): Promise<Tariff | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const at = (step: number) => calcPrice({}, name, { ...where, timestamp: new Date(now + step * HALF_HOUR_MS) });
  const found = at(0);
  if (!found || OTHER_FEES.some((fee) => found.model_price[fee])) return undefined;
  const later = Array.isArray(found.model.prices) ? Array.from({ length: 48 }, (_, step) => at(step + 1)) : [];
  return [found, ...later]
    .flatMap((one) => (one ? tariffIn(one.model_price) : []))
    .reduce((a, b) => (b.input + b.output > a.input + a.output ? b : a));
}

function urlOf(model: string, role: string | undefined, env: Environment): string | undefined {
  try {
    return endpointFor(model, role, env).url;
  } catch {
    // The call itself says what is wrong with the endpoint, and a command may never make one.
    return undefined;
  }
}

/** `stated`, with the cache rates and tiers that it leaves out in the same proportions as in `shape`. */
function shaped(stated: Tariff, shape: Tariff | undefined): Tariff {
  if (!shape?.input || !shape.output) return { cacheWrite: stated.input * USUAL_CACHE_WRITE, ...stated };
  const inProportion = (rates: Rates): Rates => {
    const scaled = (kind: 'cacheRead' | 'cacheWrite'): number => {
      const usual = shape[kind] ?? shape.input;
      const own = stated[kind] ?? (usual * stated.input) / shape.input;
      return usual ? (own * (rates[kind] ?? rates.input)) / usual : own;
    };
    return {
      input: (stated.input * rates.input) / shape.input,
      output: (stated.output * rates.output) / shape.output,
      cacheRead: scaled('cacheRead'),
      cacheWrite: scaled('cacheWrite'),
    };
  };
  const tiers = stated.tiers ?? shape.tiers?.map((tier) => ({ ...inProportion(tier), above: tier.above }));
  return { ...inProportion(shape), tiers };
}

export interface Pricing {
  /** With `role`, says which server has the model. */
  env?: Environment;
  role?: string;
  /** The user's `--price`. It comes first. */
  given?: Tariff;
  /** What a tree fixed in its first entry, which may be out of date. */
  fixed?: Tariff;
  now?: number;
}

/** Nothing when neither the table, the user nor the tree has a price for the model. */
export async function tariffOf(model: string, pricing: Pricing = {}): Promise<Tariff | undefined> {
  const { env = {}, role, given, fixed, now = Date.now() } = pricing;
  const name = wireName(model);
  const url = urlOf(model, role, env);
  const atServer = url === undefined ? undefined : await listed(name, { providerApiUrl: url }, now);
  const bare = name.slice(name.lastIndexOf('/') + 1);
  const table = atServer ?? (CLOSED_MODEL.test(bare) ? await listed(bare, {}, now) : undefined);
  if (given) return shaped(given, table);
  if (!fixed || atServer) return table;
  if (!table || url === undefined) return table ?? shaped(fixed, undefined);
  // A gateway may bill the maker's price or the one that the tree's owner stated, and the cap must hold at either.
  return shaped({ input: Math.max(fixed.input, table.input), output: Math.max(fixed.output, table.output) }, table);
}

/** The same in whole numbers, as a new tree fixes it. */
export async function priceOf(model: string, pricing?: Pricing): Promise<Price | undefined> {
  const tariff = await tariffOf(model, pricing);
  const whole = ({ input, output, cacheRead, cacheWrite }: Rates): Rates => ({
    input: Math.round(input),
    output: Math.round(output),
    ...(cacheRead !== undefined && { cacheRead: Math.round(cacheRead) }),
    ...(cacheWrite !== undefined && { cacheWrite: Math.round(cacheWrite) }),
  });
  const tiers = tariff?.tiers?.map((tier) => ({ ...whole(tier), above: tier.above }));
  return tariff && { model, ...whole(tariff), ...(tiers && { tiers }) };
}
