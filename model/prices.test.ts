import { calcPrice, findProvider } from '@pydantic/genai-prices';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { charge } from '../schema/derived.ts';
import { DEFAULT_MODEL, Price } from '../schema/settings.ts';
import { costOf, mostCost, worstCase } from './cap.ts';
import { LiveModel } from './model.ts';
import { priceOf, tariffOf } from './prices.ts';

const now = Date.parse('2026-12-01T12:00:00Z');
const OFFICIAL = { ANTHROPIC_API_KEY: 'k', OPENAI_API_KEY: 'k' };
const at = (url) => ({ ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: url });
const GATEWAY = at('http://127.0.0.1:4000');

/** It costs five times as much past 100,000 input tokens. */
const TIERED = 'claude-haiku-5-5';

test('the default model has a price that a tree can fix, with no key set', async () => {
  expect(Price.parse(await priceOf(DEFAULT_MODEL))).toMatchObject({
    model: DEFAULT_MODEL,
    cacheRead: expect.any(Number),
  });
  expect(await priceOf(TIERED)).toEqual({
    ...{ model: TIERED, input: 100, output: 500, cacheRead: 10, cacheWrite: 125 },
    tiers: [{ above: 100_000, input: 500, output: 2500, cacheRead: 50, cacheWrite: 625 }],
  });
});

test("a call's charge is the table's own, for every model of both makers", async () => {
  const ids = ['anthropic', 'openai'].flatMap((providerId) =>
    findProvider({ providerId }).models.map(({ id }) => [providerId, id]),
  );
  const tokens = fc.oneof(fc.nat(150_000), fc.constantFrom(0, 100_000, 100_001, 200_000, 272_000));
  let compared = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...ids),
      tokens,
      tokens,
      tokens,
      async ([providerId, id], plain, read, written) => {
        const tariff = await tariffOf(providerId === 'openai' ? `openai:${id}` : id, { env: OFFICIAL, now });
        if (!tariff) return;
        const billed = {
          inputTokens: plain + read + written,
          outputTokens: 777,
          cacheRead: read,
          cacheWritten: written,
        };
        const usage = {
          input_tokens: billed.inputTokens,
          output_tokens: 777,
          cache_read_tokens: read,
          cache_write_tokens: written,
        };
        expect(charge(billed, tariff) / 1e9).toBeCloseTo(
          calcPrice(usage, id, { providerId, timestamp: new Date(now) }).total_price,
          9,
        );
        compared++;
      },
    ),
    { numRuns: 300, seed: 1 },
  );
  expect(compared).toBeGreaterThan(250);
});

test('a model is priced at its server, and on an unknown server only if nobody but its maker sells it', async () => {
  const input = async (model, env) => (await tariffOf(model, { env, now }))?.input;
  expect(await input('openai:openai/gpt-oss-120b', at('https://api.groq.com/openai/v1'))).toBeGreaterThan(0);
  for (const model of ['openai:gpt-oss-120b', 'openai:deepseek-v4-pro', 'openai:mistral-small', 'claude-unheard-of'])
    expect(await input(model, GATEWAY), model).toBeUndefined();
  for (const model of [TIERED, `openai:anthropic/${TIERED}`]) expect(await input(model, GATEWAY)).toBe(100);
});

test("the table comes before a tree's price at a provider, and at a gateway the dearer of the two does", async () => {
  const fixed = { input: 300, output: 100 };
  expect(await tariffOf(TIERED, { env: OFFICIAL, fixed })).toEqual(await tariffOf(TIERED));
  expect(await tariffOf(TIERED, { env: GATEWAY, fixed })).toMatchObject({
    ...{ input: 300, output: 500, cacheRead: 30 },
    tiers: [{ above: 100_000, input: 1500, output: 2500 }],
  });
});

test("--price keeps a known model's tiers and cache rates, in proportion", async () => {
  expect(await tariffOf(TIERED, { given: { input: 50, output: 250, cacheRead: 1 } })).toEqual({
    ...{ input: 50, output: 250, cacheRead: 1, cacheWrite: 62.5 },
    tiers: [{ above: 100_000, input: 250, output: 1250, cacheRead: 5, cacheWrite: 312.5 }],
  });
});

test("a dated price is today's, and one that changes by the hour counts at its highest", async () => {
  const on = async (day) => (await tariffOf('openai:gpt-5.6-sol', { env: OFFICIAL, now: Date.parse(day) })).input;
  expect([await on('2026-08-01'), await on('2026-09-01')]).toEqual([5000, 4000]);
  expect((await tariffOf('openai:deepseek-v4-pro', { env: at('https://api.deepseek.com'), now })).input).toBe(1320);
});

const callOf = (bytes) => ({ messages: [{ role: 'user', content: 'x'.repeat(bytes) }], maxTokens: 50 });

test('no way of billing a call costs more than was reserved for it, under any tariff', async () => {
  const rate = fc.nat(1000);
  const rates = { input: rate, output: rate, cacheRead: rate, cacheWrite: rate };
  const tariffs = fc.record({
    ...rates,
    tiers: fc.array(fc.record({ ...rates, above: fc.nat(400) }), { maxLength: 3 }),
  });
  await fc.assert(
    fc.property(tariffs, fc.nat(300), fc.array(fc.nat(400), { minLength: 4 }), (tariff, bytes, [a, b, c, d]) => {
      const cap = { prices: new Map([['m', tariff]]) };
      const inputTokens = Math.min(a, worstCase(callOf(bytes)).inputTokens);
      const billed = { inputTokens, outputTokens: d % 51, cacheRead: b, cacheWritten: c };
      expect(costOf('m', billed, cap).usd).toBeLessThanOrEqual(mostCost('m', worstCase(callOf(bytes)), cap).usd);
    }),
    { numRuns: 500, seed: 1 },
  );
});

test('a cap in dollars holds past a tier, with every call under way at once and writing to the cache', async () => {
  const billed = { inputTokens: 150_000, outputTokens: 50, cacheWritten: 150_000 };
  const send = async () => ({ answer: billed, billed });
  const live = new LiveModel(send, { cap: { usd: 0.3, prices: new Map([[TIERED, await tariffOf(TIERED)]]) } });
  await Promise.allSettled(Array.from({ length: 8 }, () => live.ask(TIERED, callOf(150_000))));
  expect(live.replies).toBe(3);
  expect(live.spent.usd).toBeCloseTo(3 * (0.15 * 0.625 + 0.000_05 * 2.5), 9);
});
