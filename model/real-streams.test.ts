import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { limitOf } from './taped.ts';
import { CALL, everyProtocol } from './testing/asking.ts';
import { rawStream } from './testing/stand-in.ts';

const [messages, chat, responses] = await everyProtocol();
const kept = (name) => readFileSync(new URL(`./testing/streams/${name}`, import.meta.url), 'utf8');

const wrote = (written) => ({ text: '', toolCalls: [{ name: 'write', arguments: written }] });
const DOUBLE = { ...wrote('{"code":"function double(x)  { return x * 2;  }"}'), stopReason: 'tool_use' };

test.each([
  ['ollama-chat-call', { ...DOUBLE, inputTokens: 216, outputTokens: 43 }],
  // It opens with a guess of 104 input tokens.
  ['ollama-messages-call', { ...DOUBLE, inputTokens: 216, outputTokens: 43 }],
  ['ollama-responses-call', { ...DOUBLE, inputTokens: 216, outputTokens: 43 }],
  ['llama-cpp-chat-call', wrote('{"code": "function double(x)  { return x * 2;  }}}</tool_call>user"\n\n}')],
  ['llama-cpp-chat-text', { text: 'Done.', stopReason: 'end_turn', inputTokens: 302, outputTokens: 3 }],
  [
    'llama-cpp-messages-cut-call',
    { ...wrote(expect.stringMatching(/^\{"code": "function last.*3$/)), stopReason: 'max_tokens', outputTokens: 80 },
  ],
  ['llama-cpp-messages-text', { text: 'Done.', stopReason: 'end_turn', inputTokens: 279, outputTokens: 3 }],
])('the stream %s is read', async (name, expected) => {
  const answer = await { messages, chat, responses }[/messages|chat|responses/.exec(name)[0]].ask(
    [rawStream(kept(`${name}.sse`))],
    {
      call: { ...CALL, maxTokens: 80 },
    },
  );
  expect(answer).toMatchObject({ ...expected, served: 'smollm2-360m' });
  expect([answer.estimated, answer.payload]).toEqual([undefined, undefined]);
});

test("llama.cpp's refusal of a prompt past its context is known as too long", async () => {
  const answer = await chat.ask([{ status: 400, body: kept('llama-cpp-too-long.txt') }], {
    answersTooLong: true,
    first: false,
  });
  expect(limitOf(answer)).toEqual({ tokens: 2048, stated: true });
  expect(answer.tooLong).toContain('exceeds the available context size');
});
