import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { TraceEvent } from '../../schema/trace.ts';
import { chunks } from '../testing/chat-api.ts';
import { rawStream } from '../testing/stand-in.ts';
import { RecordWriter, readRecord, transcriptOf } from './record.ts';
import { everyAgent, user } from './testing/agents.ts';

const [messages, chat, responses] = await everyAgent();
const FACTS = { after: 0, method: 'POST', path: '/', headers: {}, status: 200, contentType: 'text/plain' };

function written(calls) {
  const writer = new RecordWriter();
  for (const call of calls) writer.add(call);
  return writer.close();
}

it('gives back any requests and replies, in the order that they came', async () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n', '\ufeff{"lengths":[1,1]}\n'));
  const property = fc.asyncProperty(fc.array(fc.record({ request: text, reply: text })), async (bodies) => {
    const calls = bodies.map((both, index) => ({ ...FACTS, index, ...both }));
    expect(readRecord(await written(calls.toReversed()))).toEqual(calls);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

it('refuses a record that is cut, or of another format', async () => {
  const record = await written([{ ...FACTS, index: 0, request: 'a', reply: 'b' }]);
  const plain = brotliDecompressSync(record);
  for (const damaged of [
    record.subarray(0, -2),
    ...[plain.subarray(0, -1), 'petri calls 2\n'].map((bytes) => brotliCompressSync(bytes)),
  ])
    expect(() => readRecord(damaged)).toThrow('damaged, or is from a later release');
});

it('holds what the command sent and got, and which calls overlapped, as the listener heard them', async () => {
  const { promise: pause, resolve } = Promise.withResolvers();
  const heard = [];
  const trial = await messages.run(
    [{ text: 'Slow.', pause }, 'Quick.'],
    async ({ post }) => {
      const slow = await post({ speed: 'fast' }, { headers: { 'anthropic-beta': 'a', 'x-api-key': 'dummy' } });
      const quick = await (await post()).text();
      resolve();
      return [await slow.text(), quick, await (await post()).text()];
    },
    { onCall: (call) => heard.push(call) },
  );
  const calls = readRecord(trial.record);
  expect(calls.map(({ reply }) => reply)).toEqual(trial.done);
  expect(calls.map(({ after }) => after)).toEqual([0, 0, 2]);
  expect(calls[0]).toMatchObject({
    model: 'a-model',
    served: 'a-model',
    billed: { inputTokens: 10, outputTokens: 20 },
  });
  expect([calls[0].headers, JSON.parse(calls[0].request).speed]).toEqual([{ 'anthropic-beta': 'a' }, 'fast']);
  expect(heard).toEqual([calls[1], calls[0], calls[2]]);
  expect(transcriptOf(calls)).toEqual(trial.transcript);
});

it("leaves out OpenAI's random padding, and nothing that a model wrote", async () => {
  const content = ',"obfuscation":"mine"';
  const stream = chunks({ choices: [{ delta: { content }, finish_reason: 'stop' }], obfuscation: 'Zx9' });
  const { record, done } = await chat.run([rawStream(stream)], async ({ post }) => (await post()).text());
  expect([done, readRecord(record)[0].reply]).toEqual([stream, stream.replace(',"obfuscation":"Zx9"', '')]);
});

it('keeps 40 calls that come to over 4.2 MB in under 100 KB', async () => {
  // This repository's own docs and source stand in for an agent's prompt and for what its tools read.
  const textIn = (folder, ending) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(ending))
      .map((name) => readFileSync(`${folder}/${name}`, 'utf8'))
      .join('');
  const [system, source] = [textIn('docs', '.md').slice(0, 60_000), textIn('model', '.ts')];
  const answer = ({ tokens }) => ({ toolCalls: [{ name: 'read' }], usage: messages.usage(15_001 + tokens) });
  const trial = await messages.run([answer], async ({ ask }) => {
    const turns = [user('Fix it.')];
    for (let i = 0; i < 40; i++) {
      const stamp = createHash('md5').update(String(i)).digest('hex');
      const { turns: said, calls } = await ask(turns, { system: `${stamp}\n${system}`, tools: [messages.tool] });
      turns.push(...said, messages.result(calls[0].id, source.slice(2200 * i, 2200 * (i + 1))));
    }
  });
  const calls = readRecord(trial.record);
  expect(calls.reduce((bytes, { request }) => bytes + request.length, 0)).toBeGreaterThan(4_200_000);
  expect([calls.length, new Set(trial.transcript.map((event) => event.chat)).size]).toEqual([40, 1]);
  expect(trial.record.length).toBeLessThan(100_000);
});

it('tells side calls from the conversation, and follows one whose earlier turns are rewritten', async () => {
  const [system, said] = [(content) => ({ role: 'system', content }), (content) => ({ role: 'assistant', content })];
  const { transcript } = await chat.run(['A.'], async ({ ask }) => {
    await ask([system('Work.'), user('Task')]);
    await ask([system('Name it.'), user('Task')]);
    await ask([system('Work.'), user('Task'), said('A.'), user('A long output')]);
    await ask([system('Work.'), user('Task'), said('A.'), user('[pruned]'), said('A.'), user('Half \ud83d')]);
  });
  expect(transcript.map((event) => TraceEvent.parse(event)).map(({ chat, request }) => [chat, request])).toEqual([
    [1, '[system]\nWork.\n\n[user]\nTask'],
    [2, '[system]\nName it.\n\n[user]\nTask'],
    [1, 'A long output'],
    [1, 'Half \ufffd'],
  ]);
});

it("shows a custom tool's call, as Codex makes to apply a patch", async () => {
  const output = [{ type: 'custom_tool_call', call_id: 'c', name: 'apply_patch', input: '*** Begin Patch' }];
  const body = { status: 'completed', output, usage: responses.usage(10) };
  const { transcript } = await responses.run([{ status: 200, body }], ({ post }) => post({ stream: false }));
  const toolCalls = [{ id: 'c', name: 'apply_patch', arguments: '*** Begin Patch' }];
  expect(transcript).toMatchObject([{ toolCalls, stopReason: 'tool_use' }]);
});
