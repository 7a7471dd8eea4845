// What holds for a call whichever protocol carries it.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { connect } from './send.ts';
import { after, CALL, KEY, standInFor, TOOLS, user } from './testing/asking.ts';

const protocols = [
  { ...(await standInFor('a-model')), usage: (input_tokens) => ({ input_tokens, output_tokens: 20 }) },
  { ...(await standInFor('openai:a-model')), usage: (prompt_tokens) => ({ prompt_tokens, completion_tokens: 20 }) },
];
const WITH_TOOLS = { ...CALL, tools: TOOLS };
const read = (more = {}) => ({ name: 'read', input: { path: 'a' }, ...more });

describe.each(protocols)('$model', ({ model, api, env, prefix, liveModel, ask, usage }) => {
  test('a reply keeps the name that the server gave', async () => {
    expect(await ask([{ text: 'Hello.', model: 'a-model-2026' }])).toEqual({
      text: 'Hello.',
      stopReason: 'end_turn',
      inputTokens: 10,
      outputTokens: 20,
      served: 'a-model-2026',
    });
    expect(Object.values(api.requests[0].headers).join()).toContain(KEY);
  });

  test('the text leaves out the thinking, and is well formed', async () => {
    expect((await ask([{ thinking: 'Let me see.', text: ['a😀b', ' and \ud800'] }])).text).toBe('a😀b and \ufffd');
  });

  test.each(['max_tokens', 'refusal', 'brand_new'])(
    'a reply with no text that stops with %s is a reply',
    async (stopReason) => {
      expect(await ask([{ thinking: 'Hm.', stopReason }])).toMatchObject({ text: '', stopReason, outputTokens: 20 });
    },
  );

  test('a server that counts no tokens gets estimates, marked as such', async () => {
    const answer = await ask([{ text: '12345678', usage: null }]);
    expect(answer).toMatchObject({ inputTokens: 3, outputTokens: 2, estimated: true });
  });

  test('several calls in a turn are found whatever the finish reason, and each gets its result', async () => {
    const toolCalls = [read({ id: 'x' }), read({ id: 'y', arguments: '' })];
    const answer = await ask([{ toolCalls, stopReason: 'end_turn' }], { call: WITH_TOOLS });
    expect(answer).toMatchObject({ stopReason: 'tool_use', text: '' });
    expect(answer.toolCalls).toEqual([
      { id: 'x', name: 'read', arguments: '{"path":"a"}' },
      { id: 'y', name: 'read', arguments: '{}' },
    ]);
    expect(answer).not.toHaveProperty('payload');
    expect((await ask(['Done.'], { call: after(WITH_TOOLS, answer) })).text).toBe('Done.');
    expect(api.requests[0].results).toEqual(['result 0', 'result 1']);
  });

  test('missing and repeated ids are mended, the same way each time', async () => {
    const reply = { toolCalls: [read({ id: '' }), read({ id: 'x' }), read({ id: 'x' })] };
    const first = await ask([reply], { call: WITH_TOOLS });
    expect(await ask([reply], { call: WITH_TOOLS })).toEqual(first);
    const second = await ask([reply], { call: after(WITH_TOOLS, first) });
    const ids = [...first.toolCalls, ...second.toolCalls].map(({ id }) => id);
    expect([ids[1], new Set(ids.filter(Boolean)).size]).toEqual(['x', 6]);
  });

  test('malformed arguments are kept as they came, and go back as valid JSON', async () => {
    const answer = await ask([{ toolCalls: [read({ arguments: '{"path": "a' })], stopReason: 'max_tokens' }]);
    expect(answer).toMatchObject({ stopReason: 'max_tokens', toolCalls: [{ arguments: '{"path": "a' }] });
    expect((await ask(['Done.'], { call: after(WITH_TOOLS, answer) })).text).toBe('Done.');
  });

  test('whatever a model says, and wherever a harness moves it, the server takes the chat back', async () => {
    const text = fc.constantFrom('', ' \n', 'Hi');
    const toolCall = fc.record({
      id: fc.constantFrom('', 'x', 'functions.read:0', 'é'),
      name: fc.constantFrom('read', '', 'no such.tool'),
      arguments: fc.constantFrom('', '{}', '{"a":', '[1]', 'null'),
    });
    const reply = fc.record({
      text: fc.array(text, { maxLength: 2 }),
      thinking: fc.array(text, { maxLength: 2 }),
      toolCalls: fc.array(toolCall, { maxLength: 3 }),
    });
    const live = liveModel();
    const chats = fc.asyncProperty(fc.array(reply, { minLength: 1, maxLength: 3 }), async (replies) => {
      let call = WITH_TOOLS;
      for (const said of replies) {
        const answer = await ask([said], { call, live });
        expect(api.refused).toEqual([]);
        call = after(call, answer);
      }
      const moved = call.messages.slice(1).map((turn) => (turn.payload ? { ...turn, moved: true } : turn));
      for (const messages of [call.messages, [user(''), ...moved, ...moved]])
        expect(await ask(['Done.'], { call: { ...call, messages }, live })).toMatchObject({ text: 'Done.' });
    });
    await fc.assert(chats, { numRuns: 25 });
  });

  test('a stream that is cut while the model thinks is no reply, and counts the worst case', async () => {
    const live = liveModel();
    api.reset(() => ({ thinking: '', cut: true }));
    const error = await connect(env)(model, CALL).catch((thrown) => thrown);
    expect(error).toMatchObject({ exitCode: 6, failure: { billed: { outputTokens: 16_000 } } });
    expect((await ask([{ text: 'Hel', streamError: 'server_error' }, 'Hello.'], { live })).text).toBe('Hello.');
    expect(live.spent.outputTokens).toBe(16_020);
  });

  test('an overload inside the stream is tried as often as a 529, and costs no output', async () => {
    const live = liveModel();
    const overloaded = { streamError: 'overloaded_error' };
    expect((await ask([...Array(4).fill(overloaded), 'Hello.'], { live })).text).toBe('Hello.');
    expect(live.spent.outputTokens).toBeLessThan(30);
    expect((await ask([overloaded])).message).toMatch(/The stream failed\. Try again later\.$/);
    expect(api.requests).toHaveLength(6);
  });

  test.each([
    ['before its headers', () => new Promise(() => {})],
    ['in the middle of a stream', () => ({ text: 'Hel', stall: true })],
  ])('a server that falls silent %s is given up on', async (_, answer) => {
    api.reset(answer);
    await expect(connect(env, 150)(model, CALL)).rejects.toMatchObject({
      exitCode: 6,
      message: expect.stringMatching(new RegExp(`^No reply from 127.*silent.*${prefix}_BASE_URL`)),
      failure: { billed: { outputTokens: 16_000 } },
    });
  });

  test('4,096 input tokens for a request of about 20,000 stop the command, and count toward the cap', async () => {
    const live = liveModel();
    const call = { ...CALL, messages: [user('let total = 0; '.repeat(5334))] };
    const error = await ask([{ text: 'Hi', usage: usage(4096) }], { call, live });
    expect(error).toMatchObject({ exitCode: 5, message: expect.stringMatching(/seems to cut prompts.*4,096.*20,003/) });
    expect([api.requests.length, live.spent.inputTokens]).toEqual([1, 4096]);
  });

  test('a chat whose count falls has been cut, and a prompt of indents has not', async () => {
    const live = liveModel();
    const call = { ...CALL, messages: [user('let total = 0; '.repeat(1000))] };
    const first = await ask([{ text: 'Hi', usage: usage(4000) }], { call, live });
    expect((await ask([{ text: 'Hi', usage: usage(40) }], { call: after(call, first), live })).message).toMatch(
      /seems to cut prompts.*after 4,000/,
    );
    const indented = { ...CALL, messages: [user(`${' '.repeat(80)}a\n`.repeat(1000))] };
    expect((await ask([{ text: 'Hi', usage: usage(3000) }], { call: indented })).text).toBe('Hi');
  });

  test('a reply too long for a tape is refused, unless only its thinking is too long', async () => {
    const long = 'x'.repeat(1 << 20);
    expect(await ask([long])).toMatchObject({ exitCode: 4, message: expect.stringContaining('too long for a tape') });
    const answer = await ask([{ thinking: long, text: 'Hi' }]);
    expect([answer.text, answer.payload]).toEqual(['Hi', undefined]);
  });

  test('a key that the server echoes is in no part of a reply, and in no error', async () => {
    const echo = `Got ${KEY} and ${encodeURIComponent(KEY)}`;
    const toolCalls = [{ id: KEY, name: KEY, input: { echo } }];
    const answer = await ask([{ text: echo, thinking: echo, toolCalls, model: KEY, stopReason: KEY }]);
    expect(answer.text).toBe('Got [key] and [key]');
    expect(JSON.stringify(answer)).not.toContain('sk-ant');
    for (const failure of [
      { status: 400, body: { error: { message: echo, type: KEY } } },
      { status: 401, body: 'x'.repeat(480) + echo },
    ]) {
      const error = await ask([failure]);
      expect(JSON.stringify([error, error.message, error.stack, error.cause])).not.toContain('sk-ant');
    }
  });

  test.each(['', '/', '/v1', '/v1/'])('a local server needs no key, and its URL may end in %j', async (end) => {
    api.reset(() => 'none of them');
    const { answer } = await connect({ [`${prefix}_BASE_URL`]: api.url + end })(model, CALL);
    expect(answer.text).toBe('none of them');
  });
});
