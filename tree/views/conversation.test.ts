import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { conversation, headingOf } from './conversation.ts';
import { traceText } from './trace-text.ts';

const call = (fields) => ({
  ...{ type: 'call', chat: 1, request: '', reply: '', stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 },
  ...fields,
});
const tool = (id, name, input = '{}') => ({ id, name, arguments: input });
const pairs = (events) =>
  conversation(events)
    .flat()
    .filter(({ kind }) => kind === 'tool' || kind === 'result')
    .map(({ note, text, result }) => [note, result?.text ?? text]);

/** Like some servers, it gives every turn's call the same id. */
const loop = (turns, filler = '') =>
  Array.from({ length: turns }, (_, n) =>
    call({
      ...(n === 0
        ? { request: `The task. ${filler}` }
        : { results: [{ id: 'a', content: `result ${n - 1}. ${filler}` }] }),
      reply: `reply ${n}. ${filler}`,
      toolCalls: [tool('a', `tool-${n}`)],
    }),
  );
const failed = (events, more) => ({
  task: 'a',
  failures: [{ outcome: 'fail', output: 'It failed.', files: [], runs: [0], events, ...more }],
});

it('pairs each tool call with its result, in any order and in chats that run side by side', () => {
  const events = [
    call({ toolCalls: [tool('a', 'read'), tool('b', 'list')] }),
    call({ chat: 2, toolCalls: [tool('a', 'write')] }),
    call({ results: ['b', 'a'].map((id) => ({ id, content: `1${id}` })) }),
    call({ chat: 2, results: [{ id: 'a', content: '2a' }] }),
  ];
  expect(pairs(events)).toEqual([
    ['read', '1a'],
    ['list', '1b'],
    ['write', '2a'],
  ]);
});

it('pairs nothing across the place where a trace was cut, and stops numbering there', () => {
  const [first, , , last] = loop(4);
  const events = [first, { type: 'log', kind: '[2 events cut]' }, last];
  expect(pairs(events)).toEqual([
    ['tool-0', ''],
    ['of a', 'result 2. '],
    ['tool-3', ''],
  ]);
  expect(conversation(events).flat().map(headingOf).join('\n')).toMatch(/turn 1.*Left out: 2 steps.*Reply: 1 tokens/s);
});

it('lays out arguments as text, and leaves malformed ones as they came', () => {
  const made = [tool('a', 'write', '{"path":"a.js","contents":"1\\n2","n":[1]}'), tool('b', 'write', '{"path":')];
  expect(pairs([call({ toolCalls: made })]).map(([, text]) => text)).toEqual([
    'path: a.js\ncontents:\n1\n2\nn: [1]',
    '{"path":',
  ]);
});

it("shows a test's output once when a tool gave it to the model, and also when none did", () => {
  const events = (content) => [
    call({ toolCalls: [tool('a', 'test')] }),
    { type: 'check', workspace: true, outcome: 'fail', output: '1 is not 2' },
    call({ results: [{ id: 'a', content }] }),
  ];
  for (const content of ['fail\n1 is not 2', 'fail'])
    expect(traceText(failed(events(content))).split('1 is not 2')).toHaveLength(2);
});

it('shows a turn once though the next request repeats it', () => {
  const first = call({ chat: undefined, request: '[user]\nThe task', reply: 'A draft' });
  const second = { ...first, request: '[user]\nThe task\n\n[assistant]\nA draft\n\n[user]\nAgain', reply: '' };
  expect(traceText(failed([first, second])).match(/The task|A draft|Again/g)).toEqual(['The task', 'A draft', 'Again']);
});

it('gives a proposer every turn of 20 long ones, and the diff in place of the file', () => {
  const diff = '--- /dev/null\n+++ b/a.js\n@@ -0,0 +1,1 @@\n+the code\n';
  const text = traceText(failed(loop(20, 'x'.repeat(3000)), { diff, files: [{ path: 'a.js', contents: 'the code' }] }));
  expect(text.match(/reply \d+/g)).toEqual(Array.from({ length: 20 }, (_, n) => `reply ${n}`));
  expect(text.match(/result \d+/g)).toHaveLength(19);
  expect(text.match(/.*the code/g)).toEqual(['+the code']);
});

it('gives a proposer the task, the last turns and the tests of a run of any length, in bounded room', async () => {
  const property = fc.property(fc.integer({ min: 3, max: 200 }), fc.nat(8000), (turns, size) => {
    const text = traceText(failed(loop(turns, 'é'.repeat(size))));
    for (const part of [
      'The task.',
      `reply ${turns - 3}.`,
      `result ${turns - 2}.`,
      `reply ${turns - 1}.`,
      'It failed.',
    ])
      expect(text).toContain(part);
    expect(text.length).toBeLessThan(16_000);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
