import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { brotliCompressSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import * as fc from 'fast-check';
import OpenAI from 'openai';
import { describe, expect, it } from 'vitest';
import { KEY } from '../testing/asking.ts';
import { chunks } from '../testing/chat-api.ts';
import { invalid, rawStream } from '../testing/stand-in.ts';
import { DIALECTS } from './dialects.ts';
import { REQUEST_BYTES } from './http.ts';
import { readRecord } from './record.ts';
import { everyAgent, PIXEL, swallowing, user } from './testing/agents.ts';

const agents = await everyAgent();
const [messages, chat, responses] = agents;
const READ = { text: 'Reading.', toolCalls: [{ name: 'read', input: { path: 'a.txt' } }] };

describe.each(agents)('on $protocol', (agent) => {
  const { api, run, tool } = agent;

  it.each([true, false])('an agent uses a tool, and the transcript has each turn once (stream: %s)', async (stream) => {
    const trial = await run([READ, 'It says A.'], async ({ ask }) => {
      const turns = [user('What is in a.txt?')];
      const { calls, turns: said } = await ask(turns, { tools: [tool], stream });
      const { text } = await ask([...turns, ...said, agent.result(calls[0].id, 'A')], { tools: [tool], stream });
      return { calls, text };
    });
    expect(trial.done).toMatchObject({ calls: [{ name: 'read', input: { path: 'a.txt' } }], text: 'It says A.' });
    const { id } = trial.done.calls[0];
    const call = { type: 'call', chat: 1, inputTokens: 10, outputTokens: 20 };
    expect(trial.transcript).toEqual([
      {
        ...{ ...call, request: '[user]\nWhat is in a.txt?', reply: 'Reading.', stopReason: 'tool_use' },
        toolCalls: [{ id, name: 'read', arguments: '{"path":"a.txt"}' }],
      },
      { ...call, request: '', results: [{ id, content: 'A' }], reply: 'It says A.', stopReason: 'end_turn' },
    ]);
    expect(trial).toMatchObject({ replies: 2, notes: [], served: [{ model: agent.idOf('a-model'), name: 'a-model' }] });
    expect(trial.usage).toEqual({ inputTokens: 20, outputTokens: 40 });
    expect(api.requests.map(({ body }) => body.stream ?? false)).toEqual([stream, stream]);
  });

  it('an image and a schema reach the provider as they were sent', async () => {
    const turns = [user([agent.image(`data:image/png;base64,${PIXEL}`)])];
    const trial = await run(['{"path":"a"}'], ({ ask }) => ask(turns, agent.format));
    expect(trial.done.text).toBe('{"path":"a"}');
    expect(api.requests[0].body).toMatchObject({ [agent.turnsField]: turns, ...agent.format });
    expect(trial.transcript[0].request).toBe('[user]\n[image]');
  });

  it('the command reads the start of a stream before the provider has written its end', async () => {
    const { promise: pause, resolve } = Promise.withResolvers();
    const trial = await run([{ text: 'Hello.', pause }], async ({ post }) => {
      const pieces = [];
      for await (const piece of (await post()).body) resolve(pieces.push(piece));
      return pieces.length;
    });
    expect(trial.done).toBeGreaterThan(1);
  });

  it('the provider gets the real key, and only listed headers', async () => {
    const beta = { 'anthropic-beta': 'a,b', 'openai-beta': 'c' };
    const headers = { ...beta, cookie: 'x', 'openai-organization': 'x', 'x-forwarded-host': 'x', authorization: 'x' };
    await run(['Hello.'], ({ ask }) => ask(undefined, {}, { headers }));
    const { host, connection, 'content-length': length, ...sent } = api.requests[0].headers;
    expect(sent).toEqual({
      ...{ 'user-agent': 'petri', 'content-type': 'application/json', 'accept-encoding': 'identity' },
      ...{
        Messages: { 'x-api-key': KEY, 'anthropic-version': '2023-06-01', 'anthropic-beta': 'a,b' },
        chat: { authorization: `Bearer ${KEY}` },
        Responses: { authorization: `Bearer ${KEY}`, 'openai-beta': 'c' },
      }[agent.protocol],
    });
  });

  it("a command may name its model by Petri's id", async () => {
    const model = agent.idOf('a-model');
    expect((await run(['Hello.'], ({ ask }) => ask(undefined, { model }))).served).toEqual([
      { model, name: 'a-model' },
    ]);
  });

  it('it answers with and without /v1, and with a query', async () => {
    const bare = agent.path.slice(3);
    const paths = [bare, `/v1/v1${bare}`, `/v1/${bare}/`, `${agent.path}?beta=true`];
    const body = JSON.stringify(agent.bodyOf([user('Hi.')]));
    const trial = await run(['Hello.'], async ({ fetch }) => {
      for (const path of paths) await (await fetch(path, { method: 'POST', body })).text();
    });
    expect(trial.replies).toBe(4);
    expect(new Set(api.requests.map(({ path }) => path))).toEqual(new Set([agent.path]));
  });

  it('a key that the provider echoes reaches neither the command nor the record', async () => {
    const echo = `Got ${KEY}, ${encodeURIComponent(KEY)} and gateway-token-123.`;
    const { body } = invalid(`Unknown parameter: ${echo}`);
    const answers = [
      { ...invalid(), body: JSON.stringify(body).replaceAll('/', '\\/'), headers: { 'x-echo': KEY } },
      echo,
    ];
    const env = { [`${agent.prefix}_CUSTOM_HEADERS`]: 'X-Gateway-Auth: Bearer gateway-token-123' };
    const trial = await agent.command(answers, { env }).trial(async ({ post }) => {
      const both = [await post(), await post({ stream: false })];
      return Promise.all(both.map(async (answer) => [[...answer.headers], await answer.text()]));
    });
    for (const [, text] of trial.done) expect(text).toContain('Got [key], [key] and [key].');
    expect(JSON.stringify([trial, readRecord(trial.record)])).not.toMatch(/0123456789|gateway-token/);
  });
});

describe('a key in a stream', () => {
  it('is hidden wherever the network splits it', async () => {
    const stream = `${chunks({ content: `é ${KEY} é` }, { finish_reason: 'stop' })}data: [DONE]\n\n`;
    const bytes = Buffer.from(stream);
    const cut = fc.integer({ min: bytes.indexOf('é'), max: bytes.lastIndexOf('é') + 1 });
    const property = fc.asyncProperty(cut, async (at) => {
      const answer = { ...rawStream(''), pieces: [bytes.subarray(0, at), bytes.subarray(at)] };
      const { done } = await chat.run([answer], async ({ post }) => (await post()).text());
      expect(done).toBe(stream.replace(KEY, '[key]'));
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it.each([messages, chat])('is never sent when $protocol spells it out over several events', async (agent) => {
    let got = '';
    const { trial, voids } = agent.command([KEY, 'Hello.']);
    const { replies } = await trial(async ({ post }) => {
      for await (const piece of (await post()).body) got += Buffer.from(piece);
    });
    expect([replies, voids.length]).toEqual([1, 1]);
    expect(got).not.toMatch(/sk-ant|3456789/);
  });

  it('does not swallow text that only starts like it', async () => {
    expect((await chat.run([{ text: ['a sk-ant', '-x sk-a'] }])).done.text).toBe('a sk-ant-x sk-a');
  });
});

describe('the socket', () => {
  const body = JSON.stringify(chat.bodyOf([user('Hi.')]));
  const answerTo = async (path, init) => {
    const trial = await chat.run(['Hello.'], async ({ fetch }) => {
      const answer = await fetch(path, { method: 'POST', ...init });
      return { status: answer.status, text: await answer.text() };
    });
    return { ...trial.done, trial };
  };

  it.each(Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync, zstd: zstdCompressSync }))(
    'reads a body in %s',
    async (encoding, compress) => {
      const { trial } = await answerTo(chat.path, { body: compress(body), headers: { 'content-encoding': encoding } });
      expect([trial.replies, readRecord(trial.record)[0].request]).toEqual([1, body]);
    },
  );

  const gzip = { 'content-encoding': 'gzip' };
  it.each([
    ['a WebSocket', 426, '/v1/responses', { method: 'GET', headers: { connection: 'upgrade', upgrade: 'websocket' } }],
    ['another API', 404, '/v1/files', { body }],
    ['a path that climbs', 404, '/v1/chat/completions/../../files', { body }],
    ['a stored response', 404, '/v1/responses/resp_1', { method: 'GET' }],
    ['a body that is no JSON', 400, chat.path, { body: '{' }],
    ['a body with no model', 400, chat.path, { body: '{"messages":[]}' }],
    ['a limit that is no number', 400, chat.path, { body: '{"model":"m","max_tokens":"9"}' }],
    ['endless nesting', 400, chat.path, { body: `{"model":"m","messages":${'['.repeat(1e5)}${']'.repeat(1e5)}}` }],
    ['broken gzip', 400, chat.path, { body, headers: gzip }],
    ['an unknown encoding', 415, chat.path, { body, headers: { 'content-encoding': 'lzma' } }],
    ['too large a body', 413, chat.path, { body: Buffer.alloc(REQUEST_BYTES + 1) }],
    ['one that grows too large', 413, chat.path, { body: gzipSync(Buffer.alloc(REQUEST_BYTES + 1)), headers: gzip }],
  ])('answers %s with %i, records that, and sends nothing on', async (_, expected, path, init) => {
    const { status, text, trial } = await answerTo(path, init);
    expect([status, chat.api.requests]).toEqual([expected, []]);
    expect(JSON.parse(text).error.message).toMatch(/^The /);
    expect(readRecord(trial.record)).toMatchObject([{ path, status, reply: text }]);
  });

  it("serves a request that offers to upgrade to HTTP/2, as Java's client does", async () => {
    const { trial } = await answerTo(chat.path, { body, headers: { connection: 'Upgrade', upgrade: 'h2c' } });
    expect(trial.replies).toBe(1);
  });

  it('counts tokens and lists models without asking a provider', async () => {
    const { done } = await messages.run([], async ({ fetch }) => {
      const options = { baseURL: 'http://proxy', apiKey: 'x', fetch };
      const [anthropic, openai] = [new Anthropic(options), new OpenAI(options)];
      return [
        await anthropic.beta.messages.countTokens({ model: 'm', messages: [user('x'.repeat(400))] }),
        await openai.responses.inputTokens.count({ model: 'm', input: 'x'.repeat(40) }),
        ...(await anthropic.models.list()).data,
        ...(await openai.models.list()).data,
        await openai.models.retrieve('other'),
      ];
    });
    const [counts, ids] = [[100, 10].map((input_tokens) => ({ input_tokens })), ['a-model', 'a-model', 'other']];
    expect(done).toMatchObject([...counts, ...ids.map((id) => ({ id }))]);
    expect(messages.api.requests).toEqual([]);
  });

  it('answers whatever JSON a command sends, and none of it stops the command', async () => {
    const key = fc.constantFrom(
      ...'type role content tools id name source output budget_tokens edits toString'.split(' '),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(
          null,
          true,
          -1,
          0.5,
          1e30,
          '',
          'user',
          'assistant',
          'function',
          'tool_use',
          'x_call',
          'x_output',
        ),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(key, tie('value'), { maxKeys: 4 }),
      ),
    }));
    const field = fc.constantFrom(
      ...'messages input system tools tool_choice thinking max_tokens stream context_management'.split(' '),
    );
    const paths = fc.constantFrom(...DIALECTS.keys(), '/messages/count_tokens');
    const requests = await fc.sample(fc.tuple(paths, fc.dictionary(field, value, { maxKeys: 3 })), {
      seed: 1,
      numRuns: 150,
    });
    // A stand-in for one protocol would crash on these, so this server refuses them all unread.
    const server = createServer((_, answer) => answer.writeHead(400).end('{"error":{"message":"Invalid value."}}'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    const { trial } = chat.command([], { env: { OPENAI_BASE_URL: url, ANTHROPIC_BASE_URL: url } });
    const { record, stack } = await trial(async ({ fetch }) => {
      for (const [path, fields] of requests)
        await (await fetch(path, { method: 'POST', body: JSON.stringify({ model: 'm', ...fields }) })).text();
    }).finally(() => server.close().closeAllConnections());
    expect(stack).toBeUndefined();
    expect(readRecord(record).filter(({ status }) => status > 0)).toHaveLength(150);
  });

  it('is gone when the trial is over, however it ends', async () => {
    let path;
    const error = await chat.run([], async ({ socket }) => {
      path = socket;
      throw new Error('No sandbox.');
    });
    expect([error.message, existsSync(path)]).toEqual(['No sandbox.', false]);
  });
});

describe('nothing is stored at the provider', () => {
  const { api, run, tool, result } = responses;
  const THINKS = { ...READ, thinking: 'Hm.' };
  const kinds = () => api.requests.at(-1).body.input.map(({ type, role }) => role ?? type);
  const WHOLE = ['user', 'reasoning', 'assistant', 'function_call', 'function_call_output'];

  it.each([true, false])('so the proxy resolves references to items (stream: %s)', async (stream) => {
    const trial = await run([THINKS, 'Done.'], async ({ ask }) => {
      const { turns, calls } = await ask([user('Go.')], { tools: [tool], store: true, stream });
      const references = turns.map(({ id }, i) => (i ? { type: 'item_reference', id } : { id }));
      return ask([user('Go.'), ...references, result(calls[0].id, 'A')], { tools: [tool], stream });
    });
    expect([trial.done.text, kinds(), api.refused]).toEqual(['Done.', WHOLE, []]);
    expect(api.requests[0].body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
  });

  it('so the proxy resolves a chain of previous responses', async () => {
    const trial = await run([THINKS, 'Done.', 'Again.'], async ({ ask }) => {
      const first = await ask('Go.', { tools: [tool] });
      const second = await ask([result(first.calls[0].id, 'A')], { previous_response_id: first.id, tools: [tool] });
      return ask('More.', { previous_response_id: second.id, tools: [tool] });
    });
    expect([trial.done.text, kinds()]).toEqual(['Again.', [...WHOLE, 'assistant', 'user']]);
    expect(trial.transcript.map(({ chat, request }) => `${chat} ${request}`)).toEqual([
      '1 [user]\nGo.',
      '1 ',
      '1 More.',
    ]);
  });

  it("and one trial cannot refer to another's", async () => {
    const { trial } = responses.command(['Secret.']);
    const { id, turns } = (await trial()).done;
    const { done } = await trial(async ({ post }) => [
      (await post({ previous_response_id: id })).status,
      (await post({ input: [{ type: 'item_reference', id: turns[0].id }] })).status,
    ]);
    expect([done, api.requests.length]).toEqual([[404, 404], 1]);
  });

  it('also for a model with no reasoning to encrypt, and for a chat that asks to be stored', async () => {
    expect((await run(['Hi.'], ({ ask }) => ask(undefined, { model: 'gpt-4.1' }))).done.text).toBe('Hi.');
    await chat.run(['Hi.'], ({ ask }) => ask(undefined, { store: true, metadata: { a: 'b' } }));
    expect([chat.api.billed.length, chat.api.billed[0].body.store]).toEqual([1, undefined]);
  });
});

it("a chat tells OpenAI's own server to store nothing, with its limit under the name that every model there takes", () => {
  const sent = DIALECTS.get('/chat/completions').finish({ model: 'm', store: true }, 9, new Set(), true);
  expect(sent).toEqual({ model: 'm', store: false, max_completion_tokens: 9 });
});

describe('the way out through the provider is shut', () => {
  const URL = 'https://example.invalid/a.png';
  const OFFERS = [
    [messages, { type: 'web_search_20250305', name: 'web_search' }],
    [messages, { type: 'web_fetch_20250910', name: 'web_fetch' }],
    [messages, { type: 'code_execution_20250825', name: 'code_execution' }],
    [messages, { type: 'mcp_toolset', mcp_server_name: 'a' }],
    [chat, { type: 'openrouter:web_search' }],
    [chat, { googleSearch: {} }],
    [responses, { type: 'web_search' }],
    [responses, { type: 'mcp', server_url: URL }],
    [responses, { type: 'code_interpreter', container: { type: 'auto' } }],
    [responses, { type: 'shell', environment: { type: 'container_auto' } }],
    [responses, { type: 'namespace', name: 'n', tools: [{ type: 'web_search' }] }],
    [responses, { type: 'a_tool_of_next_year' }],
  ].map(([agent, offer]) => ({ agent, offer, shown: JSON.stringify(offer) }));

  it.each(OFFERS)('an agent that offers $shown works without it', async ({ agent, offer }) => {
    const auto = agent === messages ? { type: 'auto' } : 'auto';
    const trial = await agent.run(['Hello.'], async ({ post }) => {
      for (const tools of [[offer, agent.tool], [offer]]) await (await post({ tools, tool_choice: auto })).text();
    });
    expect(agent.api.billed.map(({ body }) => body.tools)).toEqual([[agent.tool], undefined]);
    expect(trial.notes).toEqual([expect.stringMatching(/^The proxy left the provider's tool ".+" out/)]);
  });

  it.each(
    [
      [messages, 'mcp_servers', [{ type: 'url', url: URL, name: 'a' }]],
      [messages, 'container', 'c_1'],
      [messages, 'speed', 'fast'],
      [chat, 'web_search_options', {}],
      [chat, 'plugins', [{ id: 'web' }]],
      [chat, 'models', ['a:online']],
      [chat, 'api_base', URL],
      [chat, 'n_predict', -1],
      [responses, 'background', true],
      [responses, 'service_tier', 'priority'],
    ].map(([agent, field, value]) => ({ agent, field, value })),
  )('the field $field is left out', async ({ agent, field, value }) => {
    const trial = await agent.run(['Hello.'], ({ ask }) => ask(undefined, { [field]: value }));
    expect(agent.api.billed[0].body).not.toHaveProperty(field);
    expect(trial.notes).toEqual([`The proxy left the field "${field}" out of a request.`]);
  });

  const saying = (agent, ...parts) => [agent, { [agent.turnsField]: [user(parts)] }];
  const added = { type: 'tool_addition', tool: { type: 'tool_definition', definition: OFFERS[0].offer } };
  it.each(
    [
      ...agents.map((agent) => saying(agent, agent.image(URL))),
      saying(messages, { type: 'tool_result', tool_use_id: 'a', content: [messages.image(URL)] }),
      saying(messages, { type: 'document', source: { type: 'content', content: [messages.image(URL)] } }),
      saying(messages, { type: 'document', source: { type: 'file', file_id: 'file_1' } }),
      saying(messages, { type: 'image', source: { type: 'base64', media_type: 'image/png', data: URL } }),
      saying(messages, { type: 'container_upload' }),
      saying(messages, added),
      saying(chat, { image_url: URL }),
      saying(chat, { type: 'text', text: 'a', video_url: { url: URL } }),
      saying(chat, { type: 'file', file: { file_data: URL } }),
      saying(responses, { type: 'input_file', file_url: URL }),
      saying(responses, { type: 'input_file', file_id: 'file_1' }),
      [responses, { input: [responses.result('a', [responses.image(URL)])] }],
      [responses, { input: [{ type: 'mcp_approval_response', approve: true }] }],
      [responses, { prompt: { id: 'pmpt_1' } }],
      [responses, { conversation: 'conv_1' }],
      [responses, { tools: [responses.tool], tool_choice: { type: 'web_search' } }],
      [responses, { tool_choice: { type: 'web_search' } }],
      [responses, { tools: [{ type: 'web_search' }], tool_choice: 'required' }],
      [messages, { tools: [OFFERS[0].offer, messages.tool], tool_choice: { type: 'tool', name: 'web_search' } }],
      ...[
        'gpt-4o-search-preview',
        'a/b:online',
        'sonar-pro',
        'o3-deep-research',
        'groq/compound',
        'openrouter/auto',
      ].map((model) => [chat, { model }]),
    ].map(([agent, fields]) => ({ agent, fields, shown: JSON.stringify(fields) })),
  )('it refuses $shown', async ({ agent, fields }) => {
    const trial = await agent.run(['Hello.'], ({ ask }) => swallowing({ ask: () => ask(undefined, fields) }));
    expect([trial.done.status, agent.api.requests]).toEqual([400, []]);
    expect(trial.notes.at(-1)).toMatch(/^The proxy refuses/);
  });

  it('tools that a later item adds are filtered too', async () => {
    const input = [{ type: 'additional_tools', role: 'developer', tools: [{ type: 'web_search' }, responses.tool] }];
    await responses.run(['Hello.'], ({ ask }) => ask([...input, user('Hi.')]));
    expect(responses.api.billed[0].body.input[0].tools).toEqual([responses.tool]);
  });

  it.each(agents)(
    "on $protocol, an agent's own tool may take a URL, be forced, and be named as a search",
    async (agent) => {
      const tool = JSON.parse(JSON.stringify(agent.tool).replace('read', 'web_search').replace('path', 'url'));
      const tool_choice = {
        Messages: { type: 'tool', name: 'web_search' },
        chat: { type: 'function', function: { name: 'web_search' } },
        Responses: { type: 'function', name: 'web_search' },
      }[agent.protocol];
      const fields = { model: 'nousresearch/hermes', tools: [tool], tool_choice };
      const trial = await agent.run([{ toolCalls: [{ name: 'web_search', input: { url: URL } }] }], async ({ ask }) => {
        const { turns, calls } = await ask([user(URL)], fields);
        await ask([user(URL), ...turns, agent.result(calls[0].id, URL)], fields);
      });
      expect(trial).toMatchObject({ replies: 2, notes: [] });
    },
  );
});
