import { afterAll, expect, test } from 'vitest';
import { failure, startMessagesApi } from '../testing/messages-api.ts';
import { connect } from './anthropic.ts';
import { tokensOf } from './cap.ts';
import { parseEndpoint } from './endpoint.ts';
import { LiveModel } from './model.ts';

const KEY = 'sk-ant-test/0123456789';
const CALL = { messages: [{ role: 'user', content: 'Say hello.' }], maxTokens: 16_000 };

const api = await startMessagesApi();
afterAll(() => api.stop());

const liveModel = async (settings = {}, silenceMs = undefined) =>
  new LiveModel(await connect(parseEndpoint({ apiKey: KEY, baseUrl: api.url, ...settings }), silenceMs));

/** Gives the answer or the error. The last of `answers` is repeated. */
async function ask(answers, { call = CALL, live } = {}) {
  api.reset(() => answers[Math.min(api.requests.length, answers.length) - 1]);
  return (live ?? (await liveModel())).ask('claude-sonnet-5', call).catch((error) => error);
}

test('a plain call sends no sampling settings', async () => {
  expect(await ask(['Hello.'])).toEqual({ text: 'Hello.', stopReason: 'end_turn', inputTokens: 10, outputTokens: 20 });
  const [{ body, headers }] = api.requests;
  expect(body).toEqual({ model: 'claude-sonnet-5', messages: CALL.messages, max_tokens: 16_000, stream: true });
  expect(Object.values(headers).join()).toContain(KEY);
});

test('every field of a call is sent, with a maxTokens that only a stream can carry', async () => {
  const fields = { system: 'Be brief.', maxTokens: 64_000, temperatureMilli: 0, stopSequences: ['END'], effort: 'low' };
  expect((await ask(['Hello.'], { call: { ...CALL, ...fields } })).text).toBe('Hello.');
  expect(api.requests[0].body).toMatchObject({
    system: 'Be brief.',
    max_tokens: 64_000,
    temperature: 0,
    stop_sequences: ['END'],
    output_config: { effort: 'low' },
  });
});

test('the text is that of the text blocks, without the thinking, and is well formed', async () => {
  expect((await ask([{ thinking: 'Let me see.', text: ['a😀b', ' and \ud800'] }])).text).toBe('a😀b and \ufffd');
});

test.each(['max_tokens', 'stop_sequence', 'refusal', 'pause_turn', 'model_context_window_exceeded', 'brand_new'])(
  'a reply that stops with %s and has no text is still a reply',
  async (stopReason) => {
    expect(await ask([{ thinking: 'Hm.', stopReason }])).toMatchObject({ text: '', stopReason, outputTokens: 20 });
  },
);

test('7 input, 10,000 cache-read and 200 output tokens are 10,207, streamed or whole', async () => {
  const usage = {
    input_tokens: 7,
    cache_read_input_tokens: 10_000,
    cache_creation_input_tokens: null,
    output_tokens: 200,
  };
  const whole = { status: 200, body: { content: [{ type: 'text', text: 'Hi' }], stop_reason: 'end_turn', usage } };
  for (const answer of [{ text: 'Hi', usage }, whole])
    expect(await ask([answer])).toEqual({ text: 'Hi', stopReason: 'end_turn', inputTokens: 10_007, outputTokens: 200 });
  expect(tokensOf(await ask([{ text: 'Hi', usage: { ...usage, cache_creation_input_tokens: 3 } }]))).toBe(10_210);
});

test('a server that counts no tokens gets estimates, marked as such', async () => {
  expect(await ask([{ text: '12345678', usage: null }])).toMatchObject({
    inputTokens: 3,
    outputTokens: 2,
    estimated: true,
  });
});

test('429, 529 and a stream that fails are tried again', async () => {
  const busy = [failure(429, 'rate_limit_error', 'Slow down.'), failure(529, 'overloaded_error', 'Overloaded')];
  expect((await ask([{ text: 'Hel', streamError: 'overloaded_error' }, ...busy, 'Hello.'])).text).toBe('Hello.');
});

test.each([
  ['an invalid request', failure(400, 'invalid_request_error', 'No temperature.'), 4, 1, /invalid.*No temperature/],
  ['an empty account', failure(400, 'invalid_request_error', 'Your credit balance is too low.'), 5, 1, /credit and/],
  ['a wrong key', failure(401, 'authentication_error', 'Bad key.'), 5, 1, /ANTHROPIC_API_KEY/],
  ['an unknown model', failure(404, 'not_found_error', 'model'), 5, 1, /model named claude-sonnet-5/],
  ['429 for ever', failure(429, 'rate_limit_error', 'Slow down.'), 6, 6, /429: Slow down/],
  ["a proxy's error page", { status: 502, body: '<h1>Bad\ngateway\u001b[2J</h1>' }, 6, 6, /Bad gateway\\u001b/],
  ['200 with an error body', failure(200, 'overloaded_error', 'Overloaded'), 6, 3, /200: Overloaded/],
  ['200 with an error beside empty content', { status: 200, body: { content: [], error: 'Down' } }, 6, 3, /Down/],
  ['200 with an invalid-request body', failure(200, 'invalid_request_error', 'Too long.'), 4, 1, /Too long/],
  ['200 with a page', { status: 200, body: '<html>Sign in</html>' }, 6, 3, /Sign in/],
  ['200 with other JSON', { status: 200, body: { choices: [] } }, 6, 3, /choices/],
  ['a reply too long for a tape', { text: 'x'.repeat(1 << 20) }, 4, 1, /too long for a tape/],
])('%s is an error with its own exit code', async (_, answer, exitCode, tries, message) => {
  const error = await ask([answer]);
  expect([error.exitCode, api.requests.length]).toEqual([exitCode, tries]);
  expect(error.message).toMatch(message);
});

test('half a reply is no reply, and counts toward the cap', async () => {
  const live = await liveModel();
  expect((await ask([{ text: 'x'.repeat(400), cut: true }, 'Hello.'], { live })).text).toBe('Hello.');
  expect(live.spent).toEqual({ inputTokens: 20, outputTokens: 120 });
});

test.each([
  ['before its headers', () => new Promise(() => {})],
  ['in the middle of a stream', () => ({ text: 'Hel', stall: true })],
])('a server that falls silent %s is given up on', async (_, answer) => {
  api.reset(answer);
  const send = await connect(parseEndpoint({ baseUrl: api.url }), 200);
  await expect(send('a-model', CALL)).rejects.toMatchObject({
    exitCode: 6,
    message: expect.stringMatching(/^No reply from 127/),
  });
});

test('a key that the server echoes is in no reply and no error', async () => {
  const echo = `Got ${KEY} and ${encodeURIComponent(KEY)}`;
  expect((await ask([echo])).text).toBe('Got [key] and [key]');
  for (const answer of [failure(400, 'invalid_request_error', echo), { status: 401, body: 'x'.repeat(480) + echo }]) {
    const error = await ask([answer]);
    expect(JSON.stringify([error, error.message, error.stack, error.cause])).not.toContain('sk-ant');
  }
});

test('a local server needs no key, and its URL may end in /v1', async () => {
  const live = await liveModel({ apiKey: undefined, baseUrl: `${api.url}/v1/` });
  expect((await ask(['none of them'], { live })).text).toBe('none of them');
});

test.each([
  [{}, /Set ANTHROPIC_API_KEY/],
  [{ apiKey: ' ', baseUrl: '' }, /Set ANTHROPIC_API_KEY/],
  [{ baseUrl: 'localhost:11434' }, /must be a server's base URL/],
  [{ apiKey: 'sk-“one”' }, /Copy it again/],
])('the settings %j are refused before any call', (settings, message) => {
  expect(() => parseEndpoint(settings)).toThrow(message);
});
