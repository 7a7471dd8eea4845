// The providers' own SDKs as a command would use them, with the proxy between them and a stand-in for each protocol.
import { request } from 'node:http';
import { Readable } from 'node:stream';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { afterAll } from 'vitest';
import { LiveModel } from '../../model.ts';
import { connect } from '../../send.ts';
import { KEY } from '../../testing/asking.ts';
import { startChatApi } from '../../testing/chat-api.ts';
import { startMessagesApi } from '../../testing/messages-api.ts';
import { startResponsesApi } from '../../testing/responses-api.ts';
import { ModelProxy, proxyVariables } from '../proxy.ts';

export const user = (content) => ({ role: 'user', content });

/** A `fetch` that goes to a unix socket, as the sandbox's port does. */
export const fetchAt =
  (socketPath) =>
  (url, { method = 'GET', headers, body, signal } = {}) =>
    new Promise((resolve, reject) => {
      const path = String(url).replace('http://proxy', '');
      request({ socketPath, path, method, signal, headers: Object.fromEntries(new Headers(headers)) }, (answer) =>
        resolve(new Response(Readable.toWeb(answer), { status: answer.statusCode, headers: answer.headers })),
      )
        .on('error', reject)
        .end(body);
    });

const VARIABLES = proxyVariables('http://proxy');
const SCHEMA = { type: 'object', properties: { path: { type: 'string' } }, additionalProperties: false };
const openAi = (fetch) =>
  new OpenAI({ baseURL: VARIABLES.OPENAI_BASE_URL, apiKey: VARIABLES.OPENAI_API_KEY, fetch, maxRetries: 0 });

export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** `ask` gives the reply's text, its tool calls, and `turns`: what goes back as the model's turn. */
const AGENTS = {
  Messages: {
    start: startMessagesApi,
    path: '/v1/messages',
    turnsField: 'messages',
    limitField: 'max_tokens',
    tool: { name: 'read', input_schema: SCHEMA },
    format: { output_config: { format: { type: 'json_schema', schema: SCHEMA } } },
    image: (url) => ({
      type: 'image',
      source: url.startsWith('data:')
        ? { type: 'base64', media_type: 'image/png', data: url.split(',')[1] }
        : { type: 'url', url },
    }),
    result: (id, content) => user([{ type: 'tool_result', tool_use_id: id, content }]),
    async ask(fetch, { stream, ...body }, options) {
      const { ANTHROPIC_BASE_URL: baseURL, ANTHROPIC_API_KEY: apiKey } = VARIABLES;
      const { messages } = new Anthropic({ baseURL, apiKey, fetch, maxRetries: 0, timeout: 600_000 });
      const asked = { max_tokens: 4000, ...body };
      const { content } = await (stream
        ? messages.stream(asked, options).finalMessage()
        : messages.create(asked, options));
      const calls = content.filter(({ type }) => type === 'tool_use');
      return { text: content.map(({ text }) => text ?? '').join(''), calls, turns: [{ role: 'assistant', content }] };
    },
  },
  chat: {
    start: startChatApi,
    path: '/v1/chat/completions',
    turnsField: 'messages',
    limitField: 'max_tokens',
    tool: { type: 'function', function: { name: 'read', parameters: SCHEMA } },
    format: { response_format: { type: 'json_schema', json_schema: { name: 'path', schema: SCHEMA } } },
    image: (url) => ({ type: 'image_url', image_url: { url } }),
    result: (id, content) => ({ role: 'tool', tool_call_id: id, content }),
    async ask(fetch, { stream, ...body }, options) {
      const { completions } = openAi(fetch).chat;
      const { choices } = await (stream
        ? completions.stream(body, options).finalChatCompletion()
        : completions.create(body, options));
      const { content, tool_calls } = choices[0].message;
      const calls = (tool_calls ?? []).map(({ id, function: f }) => ({
        id,
        name: f.name,
        input: JSON.parse(f.arguments),
      }));
      return { text: content ?? '', calls, turns: [{ role: 'assistant', content, tool_calls }] };
    },
  },
  Responses: {
    start: startResponsesApi,
    path: '/v1/responses',
    turnsField: 'input',
    limitField: 'max_output_tokens',
    tool: { type: 'function', name: 'read', parameters: SCHEMA },
    format: { text: { format: { type: 'json_schema', name: 'path', schema: SCHEMA } } },
    image: (url) => ({ type: 'input_image', image_url: url }),
    result: (id, output) => ({ type: 'function_call_output', call_id: id, output }),
    async ask(fetch, body, options) {
      let response = await openAi(fetch).responses.create(body, options);
      if (body.stream) for await (const event of response) response = event.response ?? response;
      if (response.error) throw new Error(response.error.message);
      const { id, output } = response;
      const calls = output
        .filter(({ type }) => type === 'function_call')
        .map((call) => ({ id: call.call_id, name: call.name, input: JSON.parse(call.arguments) }));
      const text = output.flatMap(({ content = [] }) => content.map((part) => part.text)).join('');
      return { id, text, calls, turns: output.map(({ status: _, ...item }) => item) };
    },
  },
};

async function agentFor([protocol, agent]) {
  const api = await agent.start();
  afterAll(() => api.stop());
  const prefix = protocol === 'Messages' ? 'ANTHROPIC' : 'OPENAI';
  const env = { [`${prefix}_BASE_URL`]: api.url, [`${prefix}_API_KEY`]: KEY };
  const idOf = (name) => (protocol === 'Messages' ? name : `openai:${name}`);
  const bodyOf = (turns, more) => ({ model: 'a-model', [agent.turnsField]: turns, stream: true, ...more });

  /** One command's proxy. The last of `answers` is repeated, and one that is a function gets the request. */
  function command(answers, { env: more, server, silenceMs, ...options } = {}) {
    api.reset((seen) => {
      const answer = answers[Math.min(api.requests.length, answers.length) - 1];
      return typeof answer === 'function' ? answer(seen) : answer;
    });
    const live = new LiveModel(connect(env), options);
    const proxy = new ModelProxy(live, { env: { ...env, ...more }, server, silenceMs });
    const voids = [];
    /** Gives the trial, or the error that stops the command. */
    const trial = (work = ({ ask }) => ask(), trialOptions = {}) =>
      proxy
        .trial(
          { model: idOf('a-model'), onVoid: (error) => voids.push(error), ...trialOptions },
          ({ socket, signal }) => {
            const fetch = fetchAt(socket);
            return work({
              ...{ fetch, signal, socket },
              ask: (turns = [user('Say hello.')], fields = {}, sdk = {}) =>
                agent.ask(fetch, bodyOf(turns, fields), sdk),
              post: (fields = {}, init = {}) =>
                fetch(agent.path, { method: 'POST', body: JSON.stringify(bodyOf([user('Hi.')], fields)), ...init }),
            });
          },
        )
        .catch((error) => error);
    return { live, trial, voids };
  }
  const usage = (input, output = 20) =>
    protocol === 'chat'
      ? { prompt_tokens: input, completion_tokens: output }
      : { input_tokens: input, output_tokens: output };
  const run = (answers, work, options) => command(answers).trial(work, options);
  return { ...agent, protocol, api, prefix, idOf, bodyOf, usage, command, run };
}

/** Call it at the top of a test file. */
export const everyAgent = () => Promise.all(Object.entries(AGENTS).map(agentFor));

/** What an agent that ignores errors does. */
export const swallowing = ({ ask }) =>
  ask().then(
    ({ text }) => text,
    (error) => error,
  );

export const aborted = (signal) =>
  new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', resolve)));
