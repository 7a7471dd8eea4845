import { describe, expect, test } from 'vitest';
import { callTo, runBody, scripted, TOOLS } from './testing/scripted.ts';

const twoCalls = (call) =>
  call.messages.length === 1
    ? { text: 'Looking.', toolCalls: [callTo('a'), callTo('b', '{"pa')], payload: '["signed"]' }
    : { text: 'Done.' };
const OPEN = `const chat = ctx.model.chat({ system: 's', tools: ${TOOLS} }); const first = await chat.send('Go.');`;
const RESULTS = "[{ id: 'b', content: 'Not JSON.', isError: true }, { id: 'a', content: 'text' }]";

describe('a chat', () => {
  test('gives every tool call of a turn, and the recorder gets the whole conversation', async () => {
    const model = scripted(twoCalls);
    const { value, events } = await runBody(
      `${OPEN} await chat.send(${RESULTS}); return [first.toolCalls, chat.turns.length];`,
      model,
    );
    expect(value).toEqual([
      [
        { id: 'a', name: 'read', input: { path: 'a' } },
        { id: 'b', name: 'read', malformed: '{"pa' },
      ],
      4,
    ]);
    const toolResults = [
      { id: 'b', content: 'Not JSON.', isError: true },
      { id: 'a', content: 'text' },
    ];
    expect(model.asked[1].call).toEqual({
      system: 's',
      maxTokens: 16_000,
      tools: [{ name: 'read', description: 'Reads.', inputSchema: '{"type":"object","max_depth":0.5,"x":null}' }],
      messages: [
        { role: 'user', content: 'Go.' },
        {
          role: 'assistant',
          content: 'Looking.',
          toolCalls: [callTo('a'), callTo('b', '{"pa')],
          payload: '["signed"]',
        },
        { role: 'user', content: '', toolResults },
      ],
    });
    expect(events[1]).toMatchObject({ chat: 1, request: '', results: toolResults, reply: 'Done.' });
  });

  test('has a request id that changes with anything said before', async () => {
    const lastId = async (system, reply, turn) => {
      const model = scripted((call) => (call.messages.length === 1 ? reply : {}));
      await runBody(
        `const chat = ctx.model.chat({ system: '${system}' }); for (const turn of ['a', '${turn}', 'c']) await chat.send(turn);`,
        model,
      );
      return model.asked[2].request;
    };
    const variants = [
      ['s', {}, 'b'],
      ['t', {}, 'b'],
      ['s', { text: 'x' }, 'b'],
      ['s', { payload: '1' }, 'b'],
      ['s', {}, 'x'],
    ];
    const ids = await Promise.all(variants.map((variant) => lastId(...variant)));
    expect(new Set(ids).size).toBe(variants.length);
    expect(await lastId('s', { inputTokens: 99 }, 'b')).toBe(ids[0]);
  });

  test('shares its first reply with the same request made whole', async () => {
    const model = scripted();
    await runBody(
      "await ctx.model.chat().send('a'); await ctx.model.complete({ messages: [{ role: 'user', content: 'a' }] });",
      model,
    );
    expect(model.asked.map(({ request, repeat }) => [request, repeat])).toEqual(
      [0, 1].map((repeat) => [model.asked[0].request, repeat]),
    );
  });

  test("can be compacted through history, where a real turn keeps its provider's payload", async () => {
    const model = scripted(twoCalls);
    const history =
      "[{ role: 'user', content: 'Summary.' }, { role: 'assistant', content: 'Noted.' }, { role: 'user', content: 'On.' }, chat.turns[1]]";
    await runBody(`${OPEN} await ctx.model.chat({ history: ${history} }).send(${RESULTS});`, model);
    const { messages } = model.asked[1].call;
    expect(messages.map(({ content }) => content)).toEqual(['Summary.', 'Noted.', 'On.', 'Looking.', '']);
    expect(messages[1]).toEqual({ role: 'assistant', content: 'Noted.' });
    expect(messages[3]).toMatchObject({
      payload: '["signed"]',
      moved: true,
      toolCalls: [callTo('a'), callTo('b', '{"pa')],
    });
  });

  test.each([
    ["chat.send('Never mind.')", 'one result for each of the tool calls before it: a, b'],
    ["chat.send([{ id: 'a', content: '' }, { id: 'a', content: '' }])", 'one result for each'],
    ['chat.send([])', 'at least one tool result'],
    ["ctx.model.chat().send([{ id: 'a', content: '' }])", 'called no tool'],
    ['ctx.model.chat({ history: chat.turns.slice(1) })', 'history[0].role must be user'],
    ['ctx.model.chat({ history: [...chat.turns, chat.turns[0]] })', 'options.history[2] must be one result for each'],
    ["ctx.model.chat({ tools: [{ name: 'a b', description: '', inputSchema: {} }] })", 'tools[0].name'],
    ["ctx.model.chat({ tools: [{ name: 'a', description: '', inputSchema: {} }] })", "of the type 'object'"],
    [`ctx.model.chat({ tools: [...${TOOLS}, ...${TOOLS}] })`, 'different names'],
    ['ctx.model.chat({ messages: [] })', "no field 'messages'"],
    ["ctx.model.chat({ model: 'fast' }).send('a')", 'no model with the role "fast". Its roles: none.'],
  ])('refuses %s with a TypeError, at no cost', async (step, why) => {
    const body = `${OPEN} try { await ${step}; } catch (e) { return [e instanceof TypeError, e.message, ctx.budget.state().callsUsed]; }`;
    expect((await runBody(body, scripted(twoCalls))).value).toEqual([true, expect.stringContaining(why), 1]);
  });

  test('that goes on from all the turns of another shows none of them again in the trace', async () => {
    const body = `const chat = ctx.model.chat(); for (const turn of 'ab') await chat.send(turn.repeat(300));
      await ctx.model.chat({ history: chat.turns }).send('c');`;
    expect((await runBody(body)).events[2].request).toBe('[as in the call before]\n[user]\nc');
  });

  test('takes one turn at a time', async () => {
    const body =
      "const chat = ctx.model.chat(); return (await Promise.allSettled([chat.send('a'), chat.send('b')])).map((r) => r.status);";
    expect((await runBody(body)).value).toEqual(['fulfilled', 'rejected']);
  });

  test.each([0, 1])('goes on as it was after turn %i is refused as too long', async (before) => {
    const model = scripted((call) =>
      call.messages.at(-1).content === 'long' ? { tooLong: 'Too long.', inputTokens: 0, outputTokens: 0 } : {},
    );
    const body = `const chat = ctx.model.chat(); ${"await chat.send('a');".repeat(before)}
      const name = await chat.send('long').catch((e) => e.name); await chat.send('short'); return [name, chat.turns.length];`;
    expect((await runBody(body, model)).value).toEqual(['RequestTooLongError', 2 + 2 * before]);
    expect(model.asked.at(-1).call.messages.map(({ content }) => content)).toEqual([
      ...(before ? ['a', ''] : []),
      'short',
    ]);
  });
});

test("a role's calls go to its model in every turn, and cost is weighed by the tree's prices", async () => {
  const prices = [
    { model: 'sample', input: 3000, output: 15_000 },
    { model: 'small', input: 100, output: 400 },
  ];
  const model = scripted(undefined, { models: [{ role: 'fast', model: 'small' }], prices });
  const body =
    "await ctx.model.chat().send('a'); const chat = ctx.model.chat({ model: 'fast' }); await chat.send('a'); await chat.send('b');";
  expect(await runBody(body, model)).toMatchObject({ tokens: 45, cost: 105_000 + 2 * 3000 });
  expect(model.asked.map(({ role, repeat }) => [role, repeat])).toEqual([
    [undefined, 0],
    ['fast', 0],
    ['fast', 0],
  ]);
});
