// The real client and a stand-in for each protocol, for the tests of one call.
import { afterAll } from 'vitest';
import { LiveModel } from '../model.ts';
import { connect } from '../send.ts';
import { startChatApi } from './chat-api.ts';
import { startMessagesApi } from './messages-api.ts';
import { startResponsesApi } from './responses-api.ts';

export const KEY = 'sk-ant-test/0123456789';
export const user = (content) => ({ role: 'user', content });
export const CALL = { messages: [user('Say hello.')], maxTokens: 16_000 };
export const TOOLS = [{ name: 'read', description: 'Reads.', inputSchema: '{"type":"object","max_depth":0.5}' }];

/** The call that follows an answer: a result for each of its tool calls, or else some text. */
export function after(call, { text, toolCalls, payload }, changes = {}) {
  const toolResults = toolCalls?.map(({ id }, i) => ({ id, content: `result ${i}` }));
  const said = { role: 'assistant', content: text, toolCalls, payload, ...changes };
  return { ...call, messages: [...call.messages, said, toolResults ? { ...user(''), toolResults } : user('Go on.')] };
}

/** Call it at the top of a test file. With `responses`, an `openai:` model is reached through that API. */
export async function standInFor(model, { responses = false } = {}) {
  const isChat = model.startsWith('openai:');
  const api = await (responses ? startResponsesApi : isChat ? startChatApi : startMessagesApi)();
  afterAll(() => api.stop());
  const prefix = isChat ? 'OPENAI' : 'ANTHROPIC';
  const env = { [`${prefix}_BASE_URL`]: responses ? `${api.url}/v1/responses` : api.url, [`${prefix}_API_KEY`]: KEY };
  const liveModel = (options) => new LiveModel(connect(env), options);

  /** Gives the answer or the error. The last of `answers` is repeated, and one that is a function gets the request. */
  function ask(answers, { call = CALL, live = liveModel(), as = model, ...asking } = {}) {
    api.reset((request) => {
      const answer = answers[Math.min(api.requests.length, answers.length) - 1];
      return typeof answer === 'function' ? answer(request) : answer;
    });
    return live.ask(as, call, asking).catch((error) => error);
  }
  const usage = (input, output = 20) =>
    isChat && !responses
      ? { prompt_tokens: input, completion_tokens: output }
      : { input_tokens: input, output_tokens: output };
  const protocol = responses ? 'Responses' : isChat ? 'chat completions' : 'Messages';
  return { protocol, model, api, env, prefix, liveModel, ask, usage };
}

export const everyProtocol = () =>
  Promise.all([standInFor('a-model'), standInFor('openai:a-model'), standInFor('openai:a-model', { responses: true })]);
