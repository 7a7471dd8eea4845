import { describe, expect, test } from 'vitest';
import { standInFor } from './testing/asking.ts';
import { chatFailure, chunks } from './testing/chat-api.ts';
import { failure } from './testing/messages-api.ts';
import { rawStream } from './testing/stand-in.ts';

const messages = await standInFor('a-model');
const chat = await standInFor('openai:a-model');
const invalid = (message, code) => failure(400, 'invalid_request_error', message, code);
const limited = (code) => failure(429, 'rate_limit_error', 'Not now.', code);
const late = (code, message) => rawStream(chunks({ content: 'Hel' }, { error: { code, message } }));
const vllm = (context) => ({
  status: 400,
  body: { message: `This model's maximum context length is ${context} tokens.` },
});

const ANY_SERVER = [
  ['an unknown model', { status: 404, body: { error: 'Not found' } }, 5, 1, /model named a-model,/],
  ["a proxy's error page", { status: 502, body: '<h1>Bad\ngateway\u001b[2J</h1>' }, 6, 6, /Bad gateway\\u001b/],
  ['200 with an error beside empty content', { status: 200, body: { content: [], error: 'Down' } }, 6, 3, /Down/],
  ['200 with a page', { status: 200, body: '<html>Sign in</html>' }, 6, 3, /Sign in/],
  ['200 with other JSON', { status: 200, body: { choices: [] } }, 6, 3, /choices/],
];

describe.each([
  {
    ...messages,
    errors: [
      ['an invalid request', invalid('No temperature.'), 4, 1, /invalid.*No temperature/],
      ['an empty account', invalid('Your credit balance is too low.'), 5, 1, /credit and/],
      ['a key with no workspace', invalid('The anthropic-workspace-id header is required.'), 5, 1, /_WORKSPACE_ID/],
      ['organization_on_hold', invalid('Reworded.', 'organization_on_hold'), 5, 1, /account's/],
      ['cmek_key_disabled', invalid('Reworded.', 'cmek_key_disabled'), 5, 1, /account's/],
      ['a spend limit', limited('enforced_spend_limit_reached'), 5, 1, /account's/],
      ['a rate limit', limited('ramp_limit_exceeded'), 6, 6, /429: Not now/],
      ['a wrong key', failure(401, 'authentication_error', 'Bad key.'), 5, 1, /ANTHROPIC_API_KEY/],
      ['529', failure(529, 'overloaded_error', 'Overloaded'), 6, 6, /529: Overloaded/],
      ['200 with an overload', failure(200, 'overloaded_error', 'Overloaded'), 6, 6, /200: Overloaded/],
      ['200 with an invalid-request body', failure(200, 'invalid_request_error', 'No.'), 4, 1, /No\./],
    ],
    tooLong: [invalid('prompt is too long: 210000 tokens > 200000 maximum'), failure(413, 'request_too_large', 'Big.')],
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
      ['moderation', chatFailure(403, 403, 'Flagged.', { metadata: { reasons: ['violence'] } }), 4, 1, /Flagged/],
      ['a late failure', late(502, 'Provider disconnected'), 6, 6, /200: Provider disconnected/],
      ['a late lack of credit', late(402, 'No.'), 5, 1, /account's/],
      ['a server with tools off', chatFailure(400, 400, 'It requires --enable-auto-tool-choice'), 5, 1, /that option/],
      ['a context that maxTokens alone fills', vllm(8192), 4, 1, /8192/],
    ],
    tooLong: [
      chatFailure(400, 'context_length_exceeded', 'Reworded.'),
      chatFailure(400, 400, 'Reworded.', { type: 'exceed_context_size_error' }),
      chatFailure(400, 400, 'Provider returned error', { metadata: { raw: 'prompt is too long' } }),
      vllm(32_768),
    ],
  },
])('$model', ({ api, ask, errors, tooLong }) => {
  test.each([...errors, ...ANY_SERVER])(
    '%s is an error with its own exit code',
    async (_, answer, exitCode, tries, message) => {
      const error = await ask([answer], { answersTooLong: true });
      expect([error.exitCode, api.requests.length]).toEqual([exitCode, tries]);
      expect(error.message).toMatch(message);
    },
  );

  test('a request that is too long gets an answer that says so, where a tape can hold one', async () => {
    for (const refusal of tooLong) {
      const answer = await ask([refusal], { answersTooLong: true });
      expect(answer).toMatchObject({ text: '', inputTokens: 0, outputTokens: 0, tooLong: expect.any(String) });
      expect((await ask([refusal])).code).toBe('provider-refused');
    }
  });
});
