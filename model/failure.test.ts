import { describe, expect, test } from 'vitest';
import { isFiltered } from '../schema/derived.ts';
import { connect } from './send.ts';
import { CALL, standInFor, TOOLS, user } from './testing/asking.ts';
import { chatFailure, chunks } from './testing/chat-api.ts';
import { failure } from './testing/messages-api.ts';
import { rawStream } from './testing/stand-in.ts';

const messages = await standInFor('a-model');
const chat = await standInFor('openai:a-model');
const responses = await standInFor('openai:a-model', { responses: true });
const invalid = (message, code) => failure(400, 'invalid_request_error', message, code);
const limited = (code) => failure(429, 'rate_limit_error', 'Not now.', code);
const failed = (code) => ({ error: { code, message: 'It failed.' } });
const late = (code, message) => rawStream(chunks({ content: 'Hel' }, { error: { code, message } }));

const ANY_SERVER = [
  ['an unknown model', { status: 404, body: { error: 'Not found' } }, 5, 1, /model named a-model,/],
  ["a proxy's error page", { status: 502, body: '<h1>Bad\ngateway\u001b[2J</h1>' }, 6, 6, /Bad gateway\\u001b/],
  ['200 with an error beside empty content', { status: 200, body: { content: [], error: 'Down' } }, 6, 3, /Down/],
  ['200 with a page', { status: 200, body: '<html>Sign in</html>' }, 6, 3, /Sign in/],
  ['an unknown 400', invalid('Provider returned error'), 6, 3, /^127.*Provider returned error.*no version is blamed/],
  ['a setting that the harness left alone', invalid('temperature is not supported'), 6, 3, /no version is blamed/],
  ['a 429 for an empty balance', chatFailure(429, '1113', 'Insufficient balance. Please recharge.'), 5, 1, /account's/],
  ['a place that is not served', invalid('User location is not supported for the API use.'), 5, 1, /this place/],
  ["a proxy's limit on size", { status: 413, body: '<h1>Request Entity Too Large</h1>' }, 5, 1, /its proxy/],
  ['a limit on output with no number', invalid('max_tokens is too large'), 5, 1, /Lower the harness's maxTokens/],
  ['200 with other JSON', { status: 200, body: { choices: [] } }, 6, 3, /choices/],
];

describe.each([
  {
    ...messages,
    errors: [
      ['an empty account', invalid('Your credit balance is too low.'), 5, 1, /credit and/],
      ['a key with no workspace', invalid('The anthropic-workspace-id header is required.'), 5, 1, /_WORKSPACE_ID/],
      ['organization_on_hold', invalid('Reworded.', 'organization_on_hold'), 5, 1, /account's/],
      ['cmek_key_disabled', invalid('Reworded.', 'cmek_key_disabled'), 5, 1, /account's/],
      ['a spend limit', limited('enforced_spend_limit_reached'), 5, 1, /account's/],
      ['a rate limit', limited('ramp_limit_exceeded'), 6, 6, /429: Not now/],
      ['a wrong key', failure(401, 'authentication_error', 'Bad key.'), 5, 1, /ANTHROPIC_API_KEY/],
      ['529', failure(529, 'overloaded_error', 'Overloaded'), 6, 6, /529: Overloaded/],
      ['200 with an overload', failure(200, 'overloaded_error', 'Overloaded'), 6, 6, /200: Overloaded/],
      ['200 with an invalid-request body', failure(200, 'invalid_request_error', 'No.'), 6, 3, /No\./],
    ],
  },
  {
    ...chat,
    errors: [
      ['a wrong key', chatFailure(401, 'invalid_api_key', 'No.'), 5, 1, /OPENAI_API_KEY/],
      [
        'a wrong key, as a 400 in an array',
        { status: 400, body: [{ error: { message: 'API key not valid.' } }] },
        5,
        1,
        /_KEY/,
      ],
      ['no quota', chatFailure(429, 'insufficient_quota', 'No.'), 5, 1, /account's/],
      ['no credit', chatFailure(402, 402, 'No.'), 5, 1, /account's/],
      ['a rate limit', chatFailure(429, 'rate_limit_exceeded', 'See billing.'), 6, 6, /--concurrency/],
      ['a request over the rate limit', chatFailure(413, 'rate_limit_exceeded', 'No.'), 5, 1, /account's/],
      ['a late failure', late(502, 'Provider disconnected'), 6, 6, /200: Provider disconnected/],
      ['a late lack of credit', late(402, 'No.'), 5, 1, /account's/],
      ['a server with tools off', chatFailure(400, 400, 'It requires --enable-auto-tool-choice'), 5, 1, /that option/],
    ],
  },
  {
    ...responses,
    errors: [
      ['no quota', chatFailure(429, 'insufficient_quota', 'No.'), 5, 1, /account's/],
      ['no quota, in the stream', failed('insufficient_quota'), 5, 1, /account's/],
      ['a rate limit, in the stream', failed('rate_limit_exceeded'), 6, 6, /--concurrency/],
      ['a failure with a new code', failed('brand_new'), 6, 3, /It failed/],
    ],
  },
])('$protocol', ({ api, ask, errors }) => {
  test.each([...errors, ...ANY_SERVER])(
    '%s is an error with its own exit code',
    async (_, answer, exitCode, tries, message) => {
      const error = await ask([answer], { answersTooLong: true });
      expect([error.exitCode, api.requests.length]).toEqual([exitCode, tries]);
      expect(error.message).toMatch(message);
    },
  );

  test.each([
    ["Unsupported parameter: 'temperature' is not supported with this model.", { temperatureMilli: 0 }],
    ["output_config.effort: Input is not 'low' or 'high'.", { effort: 'max' }],
    ['This model does not support the effort parameter.', { effort: 'max' }],
    ["Invalid schema for function 'read'.", { tools: TOOLS }],
    [
      'This model does not support assistant message prefill.',
      { messages: [user('Hi'), { role: 'assistant', content: 'A' }] },
    ],
  ])('the version is blamed for %j, having chosen that', async (words, chosen) => {
    const error = await ask([invalid(words)], { call: { ...CALL, ...chosen } });
    expect([error.code, api.requests.length]).toEqual(['provider-refused', 1]);
  });

  test('a call that the server could not parse is tried again, whatever its message quotes', async () => {
    const unparsed = chatFailure(400, 'tool_use_failed', "Invalid schema for function 'read': see billing");
    expect((await ask([unparsed, 'Hello.'], { call: { ...CALL, tools: TOOLS } })).text).toBe('Hello.');
  });

  test.each([
    chatFailure(400, 'content_filter', 'Filtered for violence.'),
    chatFailure(403, 403, 'Flagged for violence.', { metadata: { reasons: ['violence'] } }),
    invalid('Output blocked by content filtering policy: violence.'),
  ])("a content filter's refusal is an answer that shows why", async (refusal) => {
    const answer = await ask([refusal]);
    expect([answer.stopReason, isFiltered(answer), api.requests.length]).toEqual(['refusal', true, 1]);
    expect(answer.text).toMatch(/content filter.*violence/);
  });
});

test("Gemini's wait is read from the body, and its mention of billing is no empty balance", async () => {
  const details = [{ '@type': 'google.rpc.QuotaFailure' }, { '@type': 'google.rpc.RetryInfo', retryDelay: '7.5s' }];
  const message = 'You exceeded your current quota, please check your plan and billing details.';
  chat.api.reset(() => ({ status: 429, body: [{ error: { code: 429, message, details } }] }));
  await expect(connect(chat.env)(chat.model, CALL)).rejects.toMatchObject({
    tries: 6,
    failure: { retryAfterMs: 7500 },
  });
});
