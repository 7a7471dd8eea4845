import { expect, test } from 'vitest';
import { connect } from '../send.ts';
import { after, CALL, standInFor, TOOLS } from '../testing/asking.ts';
import { chunks } from '../testing/chat-api.ts';
import { rawStream } from '../testing/stand-in.ts';

const { model, api, env, ask, liveModel } = await standInFor('openai:a-model');
const sent = () => api.requests.at(-1).body;
const streamOf = (...parts) => rawStream(chunks(...parts, { finish_reason: 'stop' }));
const piece = (fields, name, written) => ({ tool_calls: [{ ...fields, function: { name, arguments: written } }] });

test('every field of a call is sent, with the limit under the name that local servers read', async () => {
  const fields = { system: 'Be brief.', temperatureMilli: 250, stopSequences: ['END'], effort: 'low', tools: TOOLS };
  await ask(['Hello.'], { call: { ...CALL, ...fields } });
  expect(sent()).toEqual({
    model: 'a-model',
    messages: [{ role: 'system', content: 'Be brief.' }, ...CALL.messages],
    tools: [
      {
        type: 'function',
        function: { name: 'read', description: 'Reads.', parameters: { type: 'object', max_depth: 0.5 } },
      },
    ],
    max_tokens: 16_000,
    stop: ['END'],
    temperature: 0.25,
    reasoning_effort: 'low',
    stream: true,
    stream_options: { include_usage: true },
  });
});

test('a model that refuses max_tokens gets the newer name, and is not asked twice again', async () => {
  const live = liveModel();
  for (const requests of [2, 1]) {
    expect((await ask(['Hello.'], { live, as: 'openai:o3' })).text).toBe('Hello.');
    expect([api.requests.length, sent().max_completion_tokens]).toEqual([requests, 16_000]);
  }
});

test('stream_options is left out for a server that refuses it, which is not asked twice again', async () => {
  const detail = [{ type: 'extra_forbidden', loc: ['body', 'stream_options'], msg: 'Extra inputs are not permitted' }];
  const strict = ({ body }) => (body.stream_options ? { status: 422, body: { message: { detail } } } : 'Hello.');
  const live = liveModel();
  for (const requests of [2, 1])
    expect([(await ask([strict], { live })).text, api.requests.length]).toEqual(['Hello.', requests]);
});

test.each([
  ['its id and name', { index: 0, id: 'a' }, 'read'],
  ['its name', { index: 0 }, 'read'],
  ['only its index', { index: 0 }, null],
])('arguments that come again whole, with %s, are one call', async (_, fields, name) => {
  const parts = [piece({ index: 0, id: 'a' }, 'read', '{"n"'), piece({ index: 0 }, null, ': 1}')];
  const { toolCalls } = await ask([streamOf(...parts, piece(fields, name, '{"n":1}'))]);
  expect(toolCalls).toEqual([{ id: 'a', name: 'read', arguments: '{"n": 1}' }]);
});

test('an empty reasoning_content goes back with its tool call, even where an older tape lost it', async () => {
  const as = 'openai:deepseek';
  const answer = await ask([streamOf({ reasoning_content: '' }, piece({ index: 0, id: 'a' }, 'read', '{}'))], { as });
  expect([(await ask(['Done.'], { call: after(CALL, answer), as })).text, api.refused]).toEqual(['Done.', []]);
  expect((await ask(['Done.'], { call: after(CALL, answer, { payload: undefined }), as })).text).toBe('Done.');
});

test("DeepSeek's count of cached tokens is read", async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 5, prompt_cache_hit_tokens: 64 };
  expect((await ask([{ text: 'Hi', usage }])).cacheRead).toBe(64);
});

test.each([
  ['as an object', [piece({ index: 0, id: 'a' }, 'read', { n: 1 }), piece({ index: 1, id: 'b' }, 'read', { n: 2 })]],
  ['with no index and no id', [piece({ id: '' }, 'read', '{"n":1}'), piece({ id: '' }, 'read', '{"n":2}')]],
  [
    'under one index',
    [piece({ index: 0, id: 'a' }, 'read', '{"n":1}'), piece({ index: 0, id: 'b' }, 'read', '{"n":2}')],
  ],
  ['under one index and one id', [1, 2].map((n) => piece({ index: 0, id: 'a' }, 'read', `{"n":${n}}`))],
  [
    'in fragments with no index',
    [
      piece({ id: 'a' }, 'read', '{"n"'),
      piece({}, null, ':1}'),
      piece({ id: 'b' }, 'read', ''),
      piece({}, null, '{"n":2}'),
    ],
  ],
  [
    'with the name in every fragment',
    [0, 1].flatMap((index) => ['{"n"', `:${index + 1}}`].map((part) => piece({ index }, 'read', part))),
  ],
])('two calls are read when they come %s', async (_, parts) => {
  const { toolCalls, stopReason } = await ask([streamOf(...parts)]);
  expect([stopReason, ...toolCalls.map((call) => call.name + call.arguments)]).toEqual([
    'tool_use',
    'read{"n":1}',
    'read{"n":2}',
  ]);
});

test('a reply that comes whole is read, with null for its content', async () => {
  const message = { content: null, ...piece({ id: 'a' }, 'read', '{}') };
  const body = { model: 'm', choices: [{ message, finish_reason: 'tool_calls' }] };
  expect(await ask([{ status: 200, body }])).toMatchObject({ text: '', toolCalls: [{ id: 'a' }], served: 'm' });
});

test.each(['reasoning', 'reasoning_content'])('thinking in %s goes back under that name', async (field) => {
  const answer = await ask([streamOf({ [field]: 'H' }, { [field]: 'm.' }, { content: 'Hi' })]);
  await ask(['Done.'], { call: after(CALL, answer) });
  expect(sent().messages[1]).toEqual({ role: 'assistant', content: 'Hi', [field]: 'Hm.' });
});

test("reasoning_details go back whole, but not Claude's after a move", async () => {
  const block = { type: 'reasoning.text', index: 0, format: 'anthropic-claude-v1' };
  const sealed = { type: 'reasoning.encrypted', index: 1, data: 'AbC=' };
  const pieces = [
    { ...block, text: 'H' },
    { ...block, text: 'm.', signature: null },
    { ...block, signature: 's' },
    sealed,
  ];
  const answer = await ask([streamOf(...pieces.map((detail) => ({ reasoning_details: [detail] })), { content: 'Hi' })]);
  await ask(['Done.'], { call: after(CALL, answer) });
  expect(sent().messages[1].reasoning_details).toEqual([{ ...block, text: 'Hm.', signature: 's' }, sealed]);
  await ask(['Done.'], { call: after(CALL, answer, { moved: true }) });
  expect(sent().messages[1]).toEqual({ role: 'assistant', content: 'Hi' });
});

test("a call's signature goes back with it, even after a move, and a call with none says so", async () => {
  const as = 'openai:gemini-pro';
  const answer = await ask([{ toolCalls: [{ name: 'read' }, { name: 'read' }] }], { as });
  expect((await ask(['Done.'], { call: after(CALL, answer, { moved: true }), as })).text).toBe('Done.');
  const unsigned = await ask(['Done.'], { call: after(CALL, answer, { payload: undefined }), as });
  expect(unsigned.text).toBe('Done.');
  expect(sent().messages[1].tool_calls[0].extra_content.google.thought_signature).toBe(
    'skip_thought_signature_validator',
  );
});

test('cached and reasoning tokens are parts of the totals, and are not added again', async () => {
  const details = { prompt_tokens_details: { cached_tokens: 90 }, completion_tokens_details: { reasoning_tokens: 15 } };
  for (const completion_tokens of [20, 5]) {
    const usage = { prompt_tokens: 100, completion_tokens, total_tokens: 120, ...details };
    expect(await ask([{ text: 'Hi', usage }])).toMatchObject({ inputTokens: 100, outputTokens: 20 });
  }
});

test('a refusal is a reply that says so', async () => {
  expect(await ask([streamOf({ refusal: 'No.' })])).toMatchObject({ text: 'No.', stopReason: 'refusal' });
});

const whole = (choice) => ({ status: 200, body: { choices: [{ message: { content: 'Hel' }, ...choice }] } });
const USAGE = { choices: [], usage: { prompt_tokens: 10, completion_tokens: 20 } };

test.each([
  [
    'has text, usage and [DONE] alone',
    rawStream(`${chunks({ content: 'Hel' }, USAGE)}data: [DONE]\n\n`),
    /no finish reason/,
  ],
  ['comes whole with no finish reason', whole({}), /no finish reason/],
  ['comes whole and was aborted', whole({ finish_reason: 'abort' }), /"abort"/],
  ['says stop after an abort', streamOf({ content: 'Hel', finish_reason: 'abort' }), /"abort"/],
  [
    "hides the provider's word",
    whole({ finish_reason: 'stop', native_finish_reason: 'network_error' }),
    /"network_error"/,
  ],
  ['has lost its tool call', whole({ finish_reason: 'tool_calls' }), /holds no tool call/],
  ['finishes with "error"', rawStream(chunks({ content: 'Hel' }, { finish_reason: 'error' })), /"error"/],
  ['has an error in its choice', streamOf({ choices: [{ error: { code: 502, message: 'Gone' } }] }), /Gone/],
  ['is not JSON', rawStream('data: {"choices\n\n'), /malformed/],
])('an answer that %s is never a reply, and the cause is named', async (_, answer, cause) => {
  api.reset(() => answer);
  await expect(connect(env)(model, CALL)).rejects.toMatchObject({ exitCode: 6, message: expect.stringMatching(cause) });
});
