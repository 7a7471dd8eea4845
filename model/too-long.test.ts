// The wordings are those that users of each server have reported, with numbers of our own.
import { describe, expect, test } from 'vitest';
import { faultOf, limitOf } from './taped.ts';
import { CALL, everyProtocol, user } from './testing/asking.ts';
import { invalid } from './testing/stand-in.ts';

const LONG = { ...CALL, messages: [user('let total = 0; '.repeat(2400))] };
const LATER = { answersTooLong: true, first: false };

const OVERFLOWS = [
  'prompt is too long: 9000 tokens > 8192 maximum',
  "You passed 9000 input tokens and requested 16000 output tokens. However, the model's context length is only 8192 tokens",
  "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
  'Input length (9000 tokens) exceeds the maximum allowed length (8192 tokens).',
  "This model's maximum prompt length is 8192 but the request contains 9000 tokens.",
  "This model's maximum context length is 8,192 tokens. However, your messages resulted in 9,000 tokens.",
  "This model's maximum context length is 8192 tokens.",
  'The input token count (9000) exceeds the maximum number of tokens allowed (8192).',
  'Input tokens exceed the configured limit of 8192 tokens.',
  'Prompt contains 9000 tokens, too large for model with 8192 maximum context length',
];

/** Each is what a server with a context of 8,192 says when the prompt and the allowance together pass it. */
const SUMS = [
  (input, output) =>
    `maximum context length is 8192 tokens. You requested ${input + output} tokens (${input} in the messages)`,
  (input, output) => `input length and \`max_tokens\` exceed context limit: ${input} + ${output} > 8192`,
  (_, output) =>
    `maximum context length is 8192 tokens. Your prompt contains at least ${Math.max(1, 8193 - output)} input tokens`,
  () => "Requested token count exceeds the model's maximum context length of 8192 tokens.",
];

describe.each(await everyProtocol())('$protocol', ({ api, ask, liveModel, usage }) => {
  const context = (words, reply) => (request) =>
    request.tokens + request.allowance > 8192 ? invalid(words(request.tokens, request.allowance)) : reply(request);
  const allUsed = ({ tokens, allowance }) => ({
    text: 'Hel',
    stopReason: 'max_tokens',
    usage: usage(tokens, allowance),
  });

  test.each(OVERFLOWS)('%j is an answer with the limit, unless the request is the first of its task', async (words) => {
    const answer = await ask([invalid(words)], { call: LONG, ...LATER });
    expect([limitOf(answer), faultOf(answer)]).toEqual([{ tokens: 8192, stated: true }, undefined]);
    expect(await ask([invalid(words)], { call: LONG, ...LATER, first: true })).toMatchObject({
      exitCode: 5,
      message: expect.stringMatching(/first request does not fit the context of 127.*larger context/),
    });
  });

  test('an overflow that names no limit is taped with the size that passed it, if that could be true', async () => {
    const refusal = invalid('Your input exceeds the context window of this model.', {
      code: 'context_length_exceeded',
    });
    expect(limitOf(await ask([refusal], { call: LONG, ...LATER }))).toEqual({ tokens: 9000, stated: false });
    expect((await ask([refusal], LATER)).exitCode).toBe(5);
  });

  test.each(SUMS)(
    'a maxTokens that does not fit is lowered, and only a prompt that does not is an overflow: %#',
    async (words) => {
      const server = context(words, () => 'Hello.');
      expect((await ask([server], LATER)).text).toBe('Hello.');
      expect(api.requests.at(-1).allowance).toBeGreaterThanOrEqual(8000);
      expect(limitOf(await ask([server], { call: LONG, ...LATER })).tokens).toBe(8192);
    },
  );

  test('a short prompt that is refused whatever its allowance is never an answer', async () => {
    for (const words of [SUMS[0](30, 16_000), SUMS[3]()])
      expect(await ask([invalid(words)], LATER)).toMatchObject({
        exitCode: 5,
        message: expect.stringContaining('maxTokens'),
      });
  });

  test.each([
    'max_tokens must be between 1 and 8192',
    'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]',
    'max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens',
    'max_tokens is too large: 16000. This model supports at most 8192 completion tokens.',
  ])('%j lowers the allowance from then on', async (words) => {
    const live = liveModel();
    const server = ({ allowance }) => (allowance > 8192 ? invalid(words) : 'Hello.');
    for (const sent of [[16_000, 8192], [8192]]) {
      expect((await ask([server], { live })).text).toBe('Hello.');
      expect(api.requests.map(({ allowance }) => allowance)).toEqual(sent);
    }
  });

  test("a reply that runs out of tokens is kept only if it had all of the harness's allowance", async () => {
    expect((await ask([allUsed], LATER)).stopReason).toBe('max_tokens');
    const silently = (request) => allUsed({ ...request, allowance: 2048 });
    const inCall = (request) => ({ ...allUsed(request), stopReason: 'tool_use', toolCalls: [{ name: 'read' }] });
    for (const server of [context(SUMS[0], allUsed), context(SUMS[0], inCall), silently])
      expect(await ask([server], LATER)).toMatchObject({
        exitCode: 5,
        message: expect.stringMatching(/too little room/),
      });
  });

  test('a reply that fills the context tells its size, and stops the command on a first request', async () => {
    const full = { text: 'Hel', stopReason: 'model_context_window_exceeded', usage: usage(8100, 92) };
    expect(limitOf(await ask([full], LATER)).tokens).toBe(8192);
    expect((await ask([full], { first: true })).exitCode).toBe(5);
  });
});
