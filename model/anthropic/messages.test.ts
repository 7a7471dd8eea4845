import { expect, test } from 'vitest';
import { tokensOf } from '../cap.ts';
import { connect } from '../send.ts';
import { after, CALL, standInFor, TOOLS, user } from '../testing/asking.ts';
import { rawStream } from '../testing/stand-in.ts';

const { model, env, api, ask, liveModel } = await standInFor('a-model');
const sent = () => api.requests[0].body;
const typesSent = () => sent().messages[1].content.map(({ type }) => type);

test('a plain call sends no sampling settings, and is not cached', async () => {
  await ask(['Hello.']);
  expect(sent()).toEqual({ model: 'a-model', messages: CALL.messages, max_tokens: 16_000, stream: true });
});

test('every field of a call is sent, with a maxTokens that only a stream can carry', async () => {
  const fields = { system: 'Be brief.', maxTokens: 64_000, temperatureMilli: 0, stopSequences: ['END'], effort: 'low' };
  const call = { ...CALL, ...fields, tools: TOOLS };
  expect((await ask(['Hello.'], { call })).text).toBe('Hello.');
  expect(sent()).toMatchObject({
    system: 'Be brief.',
    max_tokens: 64_000,
    temperature: 0,
    stop_sequences: ['END'],
    output_config: { effort: 'low' },
    tools: [{ name: 'read', description: 'Reads.', input_schema: { type: 'object', max_depth: 0.5 } }],
  });
  expect((await ask(['Hello.'], { call, as: 'claude-sonnet-5' })).code).toBe('provider-refused');
});

test('a chat that may go on is cached, and a write to the cache costs a quarter more', async () => {
  for (const call of [{ ...CALL, tools: TOOLS }, after(CALL, { text: 'Hi' })]) {
    const live = liveModel({ cap: { prices: new Map([['a-model', { input: 4000, output: 0, cacheWrite: 5000 }]]) } });
    await ask([{ text: 'Hi', usage: { cache_creation_input_tokens: 1e6, output_tokens: 1 } }], { call, live });
    expect([sent().cache_control, live.spent.usd]).toEqual([{ type: 'ephemeral' }, 5]);
  }
});

test('thinking goes back unaltered and in order, even with no text, but not after a move or to another model', async () => {
  const call = { ...CALL, tools: TOOLS };
  const reply = { thinking: ['Hm.', ''], redacted: 'AbC=', text: 'Reading.', toolCalls: [{ name: 'read' }] };
  const answer = await ask([reply], { call });
  await ask(['Done.'], { call: after(call, answer) });
  expect([api.refused, typesSent()]).toEqual([[], ['thinking', 'thinking', 'redacted_thinking', 'text', 'tool_use']]);
  expect(sent().messages[1].content[2]).toEqual({ type: 'redacted_thinking', data: 'AbC=' });

  const compacted = { ...call, messages: [user('A summary.')] };
  expect((await ask(['Done.'], { call: after(compacted, answer) })).message).toContain('Invalid `signature`');
  for (const options of [{ call: after(compacted, answer, { moved: true }) }, { call: after(call, answer), as: 'b' }]) {
    await ask(['Done.'], options);
    expect([api.refused, typesSent()]).toEqual([[], ['text', 'tool_use']]);
  }
});

test('a turn that was all thinking, and an error with no text, can be sent back', async () => {
  const answer = await ask([{ thinking: 'Hm.', stopReason: 'max_tokens' }]);
  expect((await ask(['Done.'], { call: after(CALL, answer) })).text).toBe('Done.');
  const call = after(CALL, await ask([{ toolCalls: [{ name: 'read' }] }]));
  Object.assign(call.messages[2].toolResults[0], { content: '', isError: true });
  expect((await ask(['Done.'], { call })).text).toBe('Done.');
  expect(sent().messages[2].content[0].is_error).toBe(true);
});

test('7 input, 10,000 cache-read and 200 output tokens are 10,207, streamed or whole', async () => {
  const usage = {
    input_tokens: 7,
    cache_read_input_tokens: 10_000,
    cache_creation_input_tokens: null,
    output_tokens: 200,
  };
  const whole = { status: 200, body: { content: [{ type: 'text', text: 'Hi' }], stop_reason: 'end_turn', usage } };
  for (const answer of [{ text: 'Hi', usage }, whole])
    expect(await ask([answer])).toMatchObject({ text: 'Hi', inputTokens: 10_007, outputTokens: 200 });
  expect(tokensOf(await ask([{ text: 'Hi', usage: { ...usage, cache_creation_input_tokens: 3 } }]))).toBe(10_210);
});

test.each([
  [{ input_tokens: 0, cache_read_input_tokens: 1000 }],
  [{ input_tokens: 0, cache_read_input_tokens: 0 }],
  [{ input_tokens: 1000 }],
])('usage that opens with 1,000 input tokens and closes with %j and 20 output is 1,020', async (closingUsage) => {
  const usage = { input_tokens: 1000, output_tokens: 20 };
  expect(tokensOf(await ask([{ text: 'Hi', usage, closingUsage }]))).toBe(1020);
});

test('`event: data` and `data: [DONE]` after the end do not spoil a reply', async () => {
  expect((await ask([{ text: 'Hi', trailer: 'event: data\ndata: [DONE]\n\n' }])).text).toBe('Hi');
  expect(api.requests).toHaveLength(1);
});

test.each(['max_tokens', 'refusal', 'model_context_window_exceeded'])(
  'thinking that %s cut before its signature is not sent back',
  async (stopReason) => {
    const answer = await ask([{ thinking: 'Hm', unsigned: true, stopReason }], { first: false });
    expect([answer.stopReason, (await ask(['Done.'], { call: after(CALL, answer) })).text]).toEqual([
      stopReason,
      'Done.',
    ]);
  },
);

test("a reply that was made without another account's thinking stops the command", async () => {
  const call = after(CALL, await ask([{ thinking: 'Hm.', text: 'Hi' }]));
  expect(await ask([{ text: 'Done.', otherAccount: true }], { call })).toMatchObject({
    exitCode: 5,
    message: expect.stringMatching(/organization_binding_mismatch.*ANTHROPIC_API_KEY/),
  });
});

test.each([null, 'server_timeout'])('a whole reply whose stop reason is %s is no reply', async (stop_reason) => {
  api.reset(() => ({ status: 200, body: { content: [{ type: 'text', text: 'Hel' }], stop_reason } }));
  await expect(connect(env)(model, CALL)).rejects.toThrow(/not finished/);
});

test("a call's input that comes again whole is one call", async () => {
  const start = { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', id: 'a', name: 'read' } };
  const piece = (partial_json) => ({ type: 'content_block_delta', index: 0, delta: { partial_json } });
  const end = { type: 'message_delta', delta: { stop_reason: 'tool_use' } };
  const events = [start, piece('{"n"'), piece(':1}'), start, piece('{"n":1}'), end];
  const { toolCalls } = await ask([rawStream(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''))]);
  expect(toolCalls).toEqual([{ id: 'a', name: 'read', arguments: '{"n":1}' }]);
});
