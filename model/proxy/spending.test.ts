import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { CapReached, DEFAULT_CAP_TOKENS } from '../cap.ts';
import { tariffOf } from '../prices.ts';
import { chatFailure } from '../testing/chat-api.ts';
import { everyAgent, swallowing, user } from './testing/agents.ts';

const agents = await everyAgent();
const [messages, chat] = agents;
/** $3 and $15 for a million tokens. */
const TARIFF = { input: 3000, output: 15_000, cacheRead: 300, cacheWrite: 3750 };
const dollars = (usd, more) => ({ cap: { usd }, tariffOf: async () => TARIFF, ...more });
const eight = (make) => Promise.all(Array.from({ length: 8 }, make));

describe.each(agents)('on $protocol', (agent) => {
  const { api, command, usage, limitField } = agent;
  const usesAll = (seen) => ({ text: 'On and', stopReason: 'max_tokens', usage: usage(seen.tokens, seen.allowance) });

  it('the cap holds over trials at once, whatever limit they name and though each reply uses all of it', async () => {
    const limits = fc.array(fc.constantFrom(undefined, 5000, 20_000, 64_000, 10 ** 9), { minLength: 8, maxLength: 8 });
    const property = fc.asyncProperty(limits, fc.constantFrom(0.05, 0.5, 2.5), async (asked, usd) => {
      const { trial, live } = command([usesAll], dollars(usd));
      const greedy =
        (limit) =>
        async ({ ask }) => {
          for (;;) await ask(undefined, { [limitField]: limit });
        };
      const ends = await Promise.all(asked.map((limit) => trial(greedy(limit))));
      const bill = api.billed.reduce((sum, { tokens, allowance }) => sum + (3 * tokens + 15 * allowance) / 1e6, 0);
      expect(ends.filter((end) => !(end instanceof CapReached))).toEqual([]);
      expect(bill).toBeLessThanOrEqual(usd);
      expect(live.spent.usd).toBeCloseTo(bill, 9);
    });
    await fc.assert(property, { seed: 1, numRuns: 4 });
  });

  it.each([
    ['the default cap', { cap: { tokens: DEFAULT_CAP_TOKENS } }],
    ['$4', dollars(4)],
  ])("eight calls of a real agent's size are under way at once within %s", async (_, options) => {
    const all = Promise.withResolvers();
    const answer = async ({ tokens }) => {
      if (api.requests.length === 8) all.resolve();
      await all.promise;
      return { text: 'Hello.', usage: usage(tokens) };
    };
    const { trial } = command([answer], options);
    // Claude Code asks for this much, and Codex names no limit.
    const fields = agent === messages ? { max_tokens: 64_000 } : {};
    const trials = await eight(() => trial(({ ask }) => ask([user('the cat '.repeat(10_000))], fields)));
    expect(trials.map(({ replies }) => replies)).toEqual(Array(8).fill(1));
  });

  it('a reply that a lowered allowance cut off is never used, and the trial runs again with all of it', async () => {
    const answer = (seen) => (seen.allowance < 40_000 ? usesAll(seen) : { text: 'Long.', usage: usage(10, 40_000) });
    const { trial, voids } = command([answer], dollars(3));
    const { done } = await trial(({ ask }) => ask(undefined, { [limitField]: 64_000 }));
    expect([done.text, voids.length, api.billed.map(({ allowance }) => allowance)]).toEqual([
      'Long.',
      1,
      [16_000, 64_000],
    ]);
  });

  it("a reply that uses all of the harness's own limit is its own affair", async () => {
    const trial = await agent.run([usesAll], ({ ask }) => ask(undefined, { [limitField]: 300 }));
    expect([trial.done.text, trial.transcript[0].stopReason]).toEqual(['On and', 'max_tokens']);
  });

  it('a call is counted as it is billed when the agent hangs up', async () => {
    const { promise: pause, resolve } = Promise.withResolvers();
    const { trial, live } = command([{ text: 'Hello.', pause, usage: usage(11, 77) }], dollars(3));
    const heard = [];
    const { usage: used } = await trial(
      async ({ post, signal }) => {
        signal.addEventListener('abort', resolve);
        await (await post()).body.cancel();
      },
      { onCall: (call) => heard.push(call.hungUp) },
    );
    expect([used, heard]).toEqual([{ inputTokens: 11, outputTokens: 77, cost: 11 * 3000 + 77 * 15_000 }, [true]]);
    expect(live.spent.usd).toBe(used.cost / 1e9);
  });

  it('a model with no price stops a command that has a cap in dollars, and only such a one', async () => {
    const error = await command(['Hello.'], { cap: { usd: 1 }, tariffOf }).trial(swallowing);
    expect([error.message, api.requests]).toEqual([expect.stringMatching(/a-model .* needs --price IN,OUT/), []]);
    expect((await command(['Hello.'], { tariffOf }).trial()).usage).not.toHaveProperty('cost');
  });

  it('an image is set aside for by what a server makes of it, and not by its bytes', async () => {
    const image = agent.image(`data:image/png;base64,${'A'.repeat(1_000_000)}`);
    const looks =
      (count) =>
      ({ ask }) =>
        ask([user(Array(count).fill(count > 1 ? agent.image('data:image/png;base64,AA') : image))]);
    expect((await command(['A cat.'], dollars(0.5)).trial(looks(1))).replies).toBe(1);
    expect(await command(['Cats.'], dollars(0.5)).trial(looks(10))).toBeInstanceOf(CapReached);
  });

  it('a conversation that goes on is set aside for by its last count and its new bytes', async () => {
    const first = [user('the cat '.repeat(10_000))];
    const honest = ({ tokens }) => ({ text: 'Hello.', usage: usage(tokens) });
    const goesOn =
      (text) =>
      async ({ ask }) =>
        ask([...first, ...(await ask(first)).turns, user(text)]);
    const run = (text) => command([honest], { cap: { tokens: 90_000 } }).trial(goesOn(text));
    expect((await run('More.')).replies).toBe(2);
    expect(await run('9'.repeat(50_000))).toBeInstanceOf(CapReached);
  });
});

it("each model is charged at its own list price, with the cache's rates", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 100, cache_creation_input_tokens: 20, output_tokens: 5 };
  const { trial } = messages.command([{ text: 'Hello.', usage }], { cap: { usd: 5 }, tariffOf });
  const costOf = async (model) => (await trial(({ ask }) => ask(undefined, { model }))).usage.cost;
  expect(await costOf('claude-haiku-4-5')).toBe(10 * 1000 + 100 * 100 + 20 * 1250 + 5 * 5000);
  expect(await costOf('claude-opus-4-6')).toBe(10 * 5000 + 100 * 500 + 20 * 6250 + 5 * 25_000);
});

it('a chat that did not ask for its usage is counted, and gets no chunk without a choice', async () => {
  const lastChunk = (fields) =>
    chat.run([{ text: 'Hello.', usage: chat.usage(11, 77) }], async ({ post }) =>
      (await (await post(fields)).text()).split('\n\n').at(-3),
    );
  const [unasked, asked] = [await lastChunk(), await lastChunk({ stream_options: { include_usage: true } })];
  expect(unasked).toMatchObject({ usage: { outputTokens: 77 }, done: expect.stringContaining('"stop"') });
  expect(asked.done).toContain('"completion_tokens":77');
});

it('several choices are set aside for together', async () => {
  const fields = { n: 100, max_tokens: 1000, stream: false };
  expect(await chat.command(['Hi.'], dollars(1)).trial(({ ask }) => ask(undefined, fields))).toBeInstanceOf(CapReached);
});

it('an allowance is never lowered into a budget for thinking', async () => {
  const fields = { max_tokens: 32_000, thinking: { type: 'enabled', budget_tokens: 31_999 } };
  await messages.command(['Hello.'], dollars(1)).trial(({ ask }) => ask(undefined, fields));
  expect(messages.api.billed[0].body).toMatchObject(fields);
});

it('a write to the cache is kept for the time that its listed price pays for', async () => {
  const text = (cache_control) => [{ type: 'text', text: 'Hi.', cache_control }];
  const hour = { type: 'ephemeral', ttl: '1h' };
  await messages.run(['Hello.'], ({ ask }) => ask([user(text(hour))], { system: text(hour), cache_control: hour }));
  expect(JSON.stringify(messages.api.billed[0].body).match(/"cache_control":{"type":"ephemeral"}/g)).toHaveLength(3);
});

it("a request with no limit that stops at the model's own is a reply", async () => {
  const answer = ({ allowance }) =>
    allowance > 16_384
      ? chatFailure(
          400,
          null,
          `max_tokens is too large: ${allowance}. This model supports at most 16384 completion tokens.`,
        )
      : { text: 'On and', stopReason: 'max_tokens', usage: chat.usage(10, allowance) };
  const { trial, voids } = chat.command([answer]);
  expect([(await trial()).done.text, voids]).toEqual(['On and', []]);
});

it("the time that a call waits for another trial's is not the agent's", async () => {
  const { promise: pause, resolve } = Promise.withResolvers();
  const arrived = Promise.withResolvers();
  const tariffOf = async (model) => void (model === 'openai:other' && arrived.resolve());
  const { trial, live } = chat.command([{ text: 'Slow.', pause }, 'Quick.'], { concurrency: 1, tariffOf });
  const slow = trial();
  await vi.waitUntil(() => live.callsUnderWay === 1);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  try {
    const waiting = trial(({ ask }) => ask(undefined, { model: 'other', stream: false }), { budget: { seconds: 60 } });
    await arrived.promise;
    vi.advanceTimersByTime(100_000);
    resolve();
    expect([(await waiting).fault, (await waiting).done.text, (await slow).done.text]).toEqual([
      undefined,
      'Quick.',
      'Slow.',
    ]);
  } finally {
    vi.useRealTimers();
  }
});
