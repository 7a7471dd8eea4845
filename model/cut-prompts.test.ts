import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { worstCase } from './cap.ts';
import { connect } from './send.ts';
import { after, CALL, everyProtocol, user } from './testing/asking.ts';

/** About `tokens` tokens, at four characters each. */
const code = (tokens) => 'total += price; '.repeat(tokens / 4);
const asking = (tokens) => ({ ...CALL, messages: [user(code(tokens))] });
const CUTS = { exitCode: 5, message: expect.stringMatching(/^127.* cuts prompts.*OLLAMA_CONTEXT_LENGTH/) };

describe.each(await everyProtocol())('$protocol', ({ model, api, env, ask, liveModel, usage }) => {
  const counting = (count) => (request) => ({ text: 'Hi', usage: usage(count(request)) });
  const cutTo = (context) => counting(({ tokens }) => Math.min(tokens, context));

  test.each([
    [4096, 6000],
    [4096, 4100],
    [4095, 4200],
    [2050, 4200],
    [5000, 5100],
    [3333, 20_000],
  ])(
    'the first reply that counts %i for a prompt of %i stops the command, and is paid for',
    async (context, tokens) => {
      const live = liveModel();
      expect(await ask([cutTo(context)], { call: asking(tokens), live })).toMatchObject(CUTS);
      expect(live.spent.inputTokens).toBe(2 * context);
    },
  );

  test('a context that is no round number shows when two prompts count the same', async () => {
    const live = liveModel();
    await ask([cutTo(3333)], { call: asking(3400), live });
    expect(await ask([cutTo(3333)], { call: asking(3600), live })).toMatchObject(CUTS);
  });

  test('a server that drops the first turn of a chat is found out, though its count still grows', async () => {
    const dropsFirst = counting(({ body }) => JSON.stringify((body.messages ?? body.input).slice(1)).length >> 2);
    const live = liveModel();
    const first = await ask([cutTo(4096)], { call: asking(2200), live });
    const said = { role: 'assistant', content: first.text };
    for (const last of [code(2400), `${'Go on. '.repeat(20)}`]) {
      const call = { ...CALL, messages: [...asking(2200).messages, said, user(last)] };
      expect(await ask([dropsFirst], { call, live })).toMatchObject(CUTS);
    }
  });

  test('a chat whose count falls a little has been cut', async () => {
    const live = liveModel();
    const call = asking(3900);
    const first = await ask([cutTo(4096)], { call, live });
    expect(await ask([cutTo(3800)], { call: after(call, first), live })).toMatchObject(CUTS);
  });

  test('a server that forgets the prompt while it writes is found out, and an honest one is asked only once more', async () => {
    const writing =
      (context) =>
      ({ tokens }) => ({ text: code(1200), usage: usage(Math.min(tokens, context), 1200) });
    expect(await ask([writing(4096)], { call: asking(3200) })).toMatchObject(CUTS);
    const live = liveModel();
    for (const requests of [2, 1]) {
      const answer = await ask([writing(8192)], { call: asking(3200), live });
      expect([answer.stopReason, api.requests.length]).toEqual(['end_turn', requests]);
    }
  });

  test('a server that gives every request one low count is not accused', async () => {
    const call = after(asking(2200), { text: 'Hi' });
    expect((await ask([counting(() => 100)], { call })).text).toBe('Hi');
  });

  test('a second request that is not counted settles nothing, so the call is worth another try', async () => {
    api.reset(() => ({ text: 'Hi', usage: api.requests.length === 1 ? usage(4096) : null }));
    await expect(connect(env)(model, asking(6000))).rejects.toMatchObject({ exitCode: 6, tries: 3 });
  });

  test('an honest count of exactly 4,096 is kept, and the second request is billed within the worst case', async () => {
    const call = asking(4000);
    api.reset(counting(({ tokens }) => 4096 + tokens - api.requests[0].tokens));
    const { answer, billed } = await connect(env)(model, call);
    expect([answer.inputTokens, api.requests.length]).toEqual([4096, 2]);
    expect(billed.inputTokens).toBeGreaterThan(2 * 4096);
    expect(billed.inputTokens).toBeLessThan(worstCase(call).inputTokens);
  });

  test('an honest server is never accused, whatever its tokenizer, and is seldom asked twice', async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 9000 }), { minLength: 8, maxLength: 8 });
    let extra = 0;
    const property = fc.asyncProperty(fc.constantFrom(0.5, 0.8, 1, 2), sizes, async (density, tokens) => {
      const send = connect(env);
      api.reset(counting((request) => Math.ceil(request.tokens * density)));
      for (const size of tokens) expect((await send(model, asking(size))).answer.text).toBe('Hi');
      extra += api.requests.length - tokens.length;
    });
    await fc.assert(property, { numRuns: 6, seed: 1 });
    expect(extra).toBeLessThanOrEqual(6);
  });
});
