import { expect, test } from 'vitest';
import { connect } from '../send.ts';
import { after, CALL, standInFor, TOOLS } from '../testing/asking.ts';

const { model, api, env, ask, liveModel } = await standInFor('openai:a-model', { responses: true });
const chat = await standInFor('openai:a-model');
const WITH_TOOLS = { ...CALL, tools: TOOLS };
const THOUGHT = { thinking: 'Hm.', text: 'Reading.', phase: 'commentary', toolCalls: [{ name: 'read' }] };
const sent = () => api.requests.at(-1).body;
const paths = ({ requests }) => requests.map(({ path }) => path);

test('every field of a call is sent but its stops, and nothing is stored', async () => {
  const fields = { system: 'Be brief.', temperatureMilli: 250, stopSequences: ['END'], effort: 'low' };
  await ask(['Hello.'], { call: { ...WITH_TOOLS, ...fields } });
  const parameters = { type: 'object', max_depth: 0.5 };
  expect(sent()).toEqual({
    model: 'a-model',
    instructions: 'Be brief.',
    input: CALL.messages,
    tools: [{ type: 'function', name: 'read', description: 'Reads.', parameters, strict: false }],
    max_output_tokens: 16_000,
    temperature: 0.25,
    reasoning: { effort: 'low' },
    include: ['reasoning.encrypted_content'],
    store: false,
    stream: true,
  });
});

test('a lone question is not written to the cache, and an older model is asked without what it lacks', async () => {
  await ask(['Hello.']);
  expect(sent().prompt_cache_options).toEqual({ mode: 'explicit' });
  const live = liveModel();
  for (const requests of [3, 1])
    expect([(await ask(['Hello.'], { live, as: 'openai:gpt-4o' })).text, api.requests.length]).toEqual([
      'Hello.',
      requests,
    ]);
});

test('a maxTokens under the least that the API takes is raised', async () => {
  expect((await ask(['Yes'], { call: { ...CALL, maxTokens: 1 } })).text).toBe('Yes');
});

test('a reply that is called completed at its last allowed token ran out of tokens', async () => {
  expect((await ask(['It is the'], { call: { ...CALL, maxTokens: 20 } })).stopReason).toBe('max_tokens');
});

test('finished reasoning goes back in its place, with the phase of the text', async () => {
  const call = after(WITH_TOOLS, await ask([THOUGHT], { call: WITH_TOOLS }));
  expect([(await ask(['Done.'], { call })).text, api.refused]).toEqual(['Done.', []]);
  expect(sent().input.slice(1)).toMatchObject([
    { type: 'reasoning', encrypted_content: expect.stringMatching(/:Hm\.$/) },
    { type: 'message', phase: 'commentary', content: [{ text: 'Reading.' }] },
    { type: 'function_call', name: 'read', arguments: '{}' },
    { type: 'function_call_output', output: 'result 0' },
  ]);
});

test("another account's reasoning stops the command, and names the key", async () => {
  const call = after(WITH_TOOLS, await ask([THOUGHT], { call: WITH_TOOLS }));
  await expect(connect({ ...env, OPENAI_API_KEY: 'sk-another-0123456789' })(model, call)).rejects.toMatchObject({
    exitCode: 5,
    message: expect.stringMatching(/bound to the account.*OPENAI_API_KEY/),
  });
});

test('a chat that was taped through one of the two protocols goes on through the other', async () => {
  for (const [from, to] of [
    [chat, { api, ask }],
    [{ ask }, chat],
  ]) {
    const answer = await from.ask([THOUGHT], { call: WITH_TOOLS });
    expect(answer).toHaveProperty('payload');
    const { text } = await to.ask(['Done.'], { call: after(WITH_TOOLS, answer) });
    expect([text, to.api.refused, to.api.requests[0].results]).toEqual(['Done.', [], ['result 0']]);
    expect(JSON.stringify(to.api.requests[0].body)).not.toContain('Hm.');
  }
});

test('a reply that comes whole is read, and only when it is complete', async () => {
  const output = [{ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }];
  const whole = (status) => ({ status: 200, body: { status, output, error: null } });
  expect(await ask([whole('completed')])).toMatchObject({ text: 'No.', stopReason: 'refusal' });
  for (const status of ['in_progress', 'cancelled', 'incomplete', undefined]) {
    api.reset(() => whole(status));
    await expect(connect(env)(model, CALL)).rejects.toThrow(/not finished/);
  }
});

test('a gateway whose chat completions refuse tools is reached through Responses from then on', async () => {
  api.reset(() => 'Hello.');
  const send = connect({ OPENAI_BASE_URL: api.url });
  for (const call of [WITH_TOOLS, CALL]) expect((await send(model, call)).answer.text).toBe('Hello.');
  expect(paths(api)).toEqual(['/v1/chat/completions', '/v1/responses', '/v1/responses']);
});

test('/openai/v1 on loopback is taken for Azure, unless the server has only chat completions', async () => {
  for (const server of [api, chat.api]) {
    server.reset(() => 'Hello.');
    const send = connect({ OPENAI_BASE_URL: `${server.url}/openai/v1` });
    for (const call of [CALL, WITH_TOOLS]) expect((await send(model, call)).answer.text).toBe('Hello.');
  }
  expect(paths(api)).toEqual(['/openai/v1/responses', '/openai/v1/responses']);
  expect(paths(chat.api).slice(1)).toEqual(['/openai/v1/chat/completions', '/openai/v1/chat/completions']);
});
