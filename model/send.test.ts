// What holds for a call whichever protocol carries it.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { connect } from './send.ts';
import { after, CALL, everyProtocol, KEY, TOOLS, user } from './testing/asking.ts';
import { startChatApi } from './testing/chat-api.ts';
import { invalid } from './testing/stand-in.ts';

const protocols = await everyProtocol();
const WITH_TOOLS = { ...CALL, tools: TOOLS };
const read = (more = {}) => ({ name: 'read', input: { path: 'a' }, ...more });

describe.each(protocols)('$protocol', ({ protocol, model, api, env, prefix, liveModel, ask, usage }) => {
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

  test.each(['max_tokens', 'refusal'])('a reply with no text that stops with %s is a reply', async (stopReason) => {
    expect(await ask([{ thinking: 'Hm.', stopReason }])).toMatchObject({ text: '', stopReason, outputTokens: 20 });
  });

  test.each(['network_error', 'abort', 'insufficient_system_resource', 'pause_turn', 'brand_new'])(
    'a reply that ends with %s is tried again, and is paid for as it was counted',
    async (stopReason) => {
      api.reset(() => ({ text: 'Hel', stopReason }));
      await expect(connect(env)(model, CALL)).rejects.toMatchObject({
        exitCode: 6,
        tries: 3,
        message: expect.stringMatching(new RegExp(`^127.*"${stopReason}".*${prefix}_BASE_URL`)),
        failure: { billed: { inputTokens: 10, outputTokens: 20 } },
      });
    },
  );

  test('no word but a known finish makes a reply', async () => {
    const send = connect(env);
    const words = fc.stringMatching(/^[a-z_]{1,20}$/).map((word) => `x${word}`);
    const property = fc.asyncProperty(words, async (stopReason) => {
      api.reset(() => ({ text: 'Hi', stopReason }));
      await expect(send(model, CALL)).rejects.toMatchObject({ failure: { unusable: 'unfinished' } });
    });
    await fc.assert(property, { numRuns: 10 });
  });

  test('a reply with nothing in it and no count is no reply', async () => {
    api.reset(() => ({ usage: null }));
    await expect(connect(env)(model, CALL)).rejects.toThrow(/it is empty/);
  });

  test('a stop sequence ends the text, though the server refuses or ignores it', async () => {
    const call = { ...CALL, stopSequences: ['1', '2', '3', '4', 'late', 'early'] };
    const noStops = ({ body }) =>
      body.stop || body.stop_sequences
        ? invalid(`Unsupported parameter: '${body.stop ? 'stop' : 'stop_sequences'}' is not supported with this model.`)
        : 'Up early and late.';
    for (const answer of ['Up early and late.', noStops])
      expect(await ask([answer], { call })).toMatchObject({ text: 'Up ', stopReason: 'stop_sequence' });
  });

  test("the cache's counts are on the answer and on the bill", async () => {
    const details = { cached_tokens: 60, cache_write_tokens: 30 };
    const counted = {
      Messages: { ...usage(10), cache_read_input_tokens: 60, cache_creation_input_tokens: 30 },
      'chat completions': { ...usage(100), prompt_tokens_details: details },
      Responses: { ...usage(100), input_tokens_details: details },
    };
    api.reset(() => ({ text: 'Hi', usage: counted[protocol] }));
    const counts = { inputTokens: 100, outputTokens: 20, cacheRead: 60, cacheWritten: 30 };
    expect(await connect(env)(model, CALL)).toMatchObject({ answer: counts, billed: counts });
  });

  test('a server that is not there is named, and bills nothing', async () => {
    const gone = await startChatApi();
    await gone.stop();
    const error = await connect({ [`${prefix}_BASE_URL`]: gone.url })(model, CALL).catch((thrown) => thrown);
    expect([error.exitCode, error.failure.billed]).toEqual([6, undefined]);
    expect(error.message).toMatch(/^No reply from 127.*ECONNREFUSED/);
  });

  test('a redirect is not followed', async () => {
    const { api: elsewhere } = protocols.find((other) => other.api !== api);
    elsewhere.reset(() => 'Hello.');
    const error = await ask([{ status: 307, headers: { location: `${elsewhere.url}/v1/messages` }, body: '' }]);
    expect([error.exitCode, elsewhere.requests]).toEqual([5, []]);
  });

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

  test('a reply too long for a tape is refused, unless only its thinking is too long', async () => {
    const long = 'x'.repeat(1 << 20);
    expect(await ask([long])).toMatchObject({ exitCode: 4, message: expect.stringContaining('too long for a tape') });
    const answer = await ask([{ thinking: long, text: 'Hi' }]);
    expect([answer.text, answer.payload]).toEqual(['Hi', undefined]);
  });

  test('a key that the server echoes is in no part of a reply, and in no error', async () => {
    const echo = `Got ${KEY} and ${encodeURIComponent(KEY)}`;
    const toolCalls = [{ id: KEY, name: KEY, input: { echo } }];
    const answer = await ask([{ text: echo, thinking: echo, toolCalls, model: KEY }]);
    expect(answer.text).toBe('Got [key] and [key]');
    expect(JSON.stringify(answer)).not.toContain('sk-ant');
    for (const failure of [
      { status: 400, body: { error: { message: echo, type: KEY } } },
      { status: 400, body: { error: { message: echo, code: 'content_filter' } } },
      { status: 401, body: { error: { message: 'No.', param: KEY } } },
      { status: 401, body: 'x'.repeat(480) + echo },
    ]) {
      const error = await ask([failure]);
      expect(JSON.stringify([error, error.message, error.stack, error.cause])).not.toContain('sk-ant');
    }
  });

  test.each(['', '/', '/v1', '/v1/'])('a local server needs no key, and its URL may end in %j', async (end) => {
    api.reset(() => 'none of them');
    const url = protocol === 'Responses' ? `${api.url}/v1/responses${end.endsWith('/') ? '/' : ''}` : api.url + end;
    const { answer } = await connect({ [`${prefix}_BASE_URL`]: url })(model, CALL);
    expect(answer.text).toBe('none of them');
  });
});
