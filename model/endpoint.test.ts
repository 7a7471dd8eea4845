import { afterEach, expect, test, vi } from 'vitest';
import { endpointFor } from './endpoint.ts';
import { connect } from './send.ts';
import { CALL, standInFor } from './testing/asking.ts';

const shared = await standInFor('openai:m');
const own = await standInFor('openai:m');
const messages = await standInFor('m');
afterEach(() => vi.unstubAllEnvs());

test.each([
  ['m', {}, /Set ANTHROPIC_API_KEY,/],
  ['m', { ANTHROPIC_API_KEY: ' ', ANTHROPIC_BASE_URL: '' }, /Set ANTHROPIC_API_KEY,/],
  ['openai:m', { ANTHROPIC_API_KEY: 'sk-ant-0123456789' }, /Set OPENAI_API_KEY,/],
  ['m', { ANTHROPIC_BASE_URL: 'localhost:11434' }, /ANTHROPIC_BASE_URL must be a server's base URL/],
  ['openai:m', { OPENAI_BASE_URL_MY_JUDGE: 'http://me:secret@127.0.0.1' }, /^OPENAI_BASE_URL_MY_JUDGE must/],
  ['m', { ANTHROPIC_API_KEY: 'sk-“one”' }, /Copy it again/],
])('%s with the variables %j is refused before any call', (model, env, message) => {
  expect(() => endpointFor(model, 'my-judge', env)).toThrow(message);
});

test("a role's own server is never shown the shared key, account or headers", async () => {
  const account = { OPENAI_ORG_ID: 'org-1', OPENAI_PROJECT_ID: 'proj-1', OPENAI_CUSTOM_HEADERS: 'X-Gate: opens' };
  for (const [name, value] of Object.entries({ ...shared.env, ...account })) vi.stubEnv(name, value);
  const env = { ...process.env, OPENAI_BASE_URL_FAST: own.api.url, OPENAI_API_KEY_JUDGE: 'sk-judge-0123456789' };
  for (const role of [undefined, 'judge', 'fast']) await connect(env)('openai:m', CALL, role);
  const shown = ({ headers }) =>
    ['authorization', 'openai-organization', 'openai-project', 'x-gate'].map((name) => headers[name]);
  expect(shared.api.requests.map(shown)).toEqual([
    [`Bearer ${shared.env.OPENAI_API_KEY}`, 'org-1', 'proj-1', 'opens'],
    ['Bearer sk-judge-0123456789', 'org-1', 'proj-1', 'opens'],
  ]);
  expect(own.api.requests.map(shown)).toEqual([['Bearer none', undefined, undefined, undefined]]);
});

test.each([
  ['', 'responses', 'https://api.openai.com/v1'],
  ['https://eu.api.openai.com/v1/chat/completions', 'responses', 'https://eu.api.openai.com/v1'],
  ['https://mine.openai.azure.com/openai/v1/', 'responses', 'https://mine.openai.azure.com/openai/v1'],
  ['https://gateway.example/v1/responses', 'responses', 'https://gateway.example/v1'],
  ['https://api.groq.com/openai/v1', 'chat', 'https://api.groq.com/openai/v1'],
  ['http://127.0.0.1:11434', 'chat', 'http://127.0.0.1:11434/v1'],
])('the base URL %j leads to %s', (base, protocol, url) => {
  const endpoint = endpointFor('openai:m', undefined, { OPENAI_BASE_URL: base, OPENAI_API_KEY: 'k' });
  expect([endpoint.protocols[0], endpoint.url]).toEqual([protocol, url]);
});

test('a workspace id is sent with the key', async () => {
  await connect({ ...messages.env, ANTHROPIC_WORKSPACE_ID: 'wrkspc_1\n' })('m', CALL);
  expect(messages.api.requests[0].headers['anthropic-workspace-id']).toBe('wrkspc_1');
});
