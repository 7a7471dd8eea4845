// Harnesses with tools, long chats and several models, from the command line to the wire and back.
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startChatApi } from '../../model/testing/chat-api.ts';
import { addTask, indexFile } from '../../tests/kits/host.ts';
import { CHAT_KEY, liveDesk, MODEL, program, ROLE_KEY, solves, wanted } from '../../tests/kits/live.ts';
import { loadHarness } from '../exports/harness.ts';

const { api, chatApi, cli, client, bareTree } = await liveDesk();
const fastApi = await startChatApi();
afterAll(() => fastApi.stop());

const AGENT = `const tools = [{ name: 'write', description: 'Saves.', inputSchema: { type: 'object' } }];
  const chat = ctx.model.chat({ tools });
  let { toolCalls } = await chat.send(task.prompt);
  while (toolCalls.length > 0) {
    const results = [];
    for (const { id, input, malformed } of toolCalls) {
      if (malformed === undefined) ctx.workspace.write(task.entryFile, Object(input).code);
      results.push({ id, content: malformed ? 'Not JSON.' : task.feedback ? (await ctx.workspace.test()).outcome : 'Saved.' });
    }
    ({ toolCalls } = await chat.send(results));
  }
  return { files: ctx.workspace.files() };`;

const write = (code) => ({ name: 'write', input: { code } });
const turnsIn = ({ messages }) => messages.filter(({ role }) => role === 'assistant').length;

/** It thinks, makes a malformed call beside a wrong one, and then a right one. */
function agent({ body }) {
  const turns = [
    { thinking: 'Hm.', toolCalls: [{ name: 'write', arguments: '{"code', id: '' }, write(program(-1))] },
    { thinking: 'Ah.', toolCalls: [write(program(wanted(body.messages[0].content)))] },
  ];
  return turns[turnsIn(body)] ?? 'Done.';
}

test.each([
  [MODEL, api],
  [`openai:${MODEL}`, chatApi],
])('an agent on %s is recorded, run live and verified from the tape', async (model, server) => {
  const { args } = await bareTree({ model, root: AGENT, tasks: [{ ...addTask(1), feedback: 2 }] });
  server.reset(agent);
  expect(await cli.json(['record', 'root', ...args])).toMatchObject({ scoreBp: 10_000, spent: { replies: 3 } });
  expect(server.requests.map(({ results }) => results)).toEqual([[], ['Not JSON.', 'fail'], ['pass']]);
  expect((await cli.json(['evals', 'root', ...args, '--mode', 'live'])).scoreBp).toBe(10_000);
  expect((await cli.json(['verify', 'root', ...args, '--no-sign'])).matches).toBe(true);
  expect([server.requests.length, server.refused]).toEqual([6, []]);
});

test('a harness that sends an empty reply back as a turn is scored', async () => {
  const root = `const content = await ask();
  const turns = [{ role: 'user', content: 'Hi' }, { role: 'assistant', content }, { role: 'user', content: task.prompt }] as const;
  return done((await ctx.model.complete({ messages: turns })).text);`;
  const { args } = await bareTree({ root, tasks: 1 });
  api.reset((request) =>
    turnsIn(request.body) === 0 ? { thinking: 'Hm.', stopReason: 'max_tokens' } : solves(request),
  );
  expect((await cli.json(['record', 'root', ...args])).scoreBp).toBe(10_000);
});

test("the estimate of a 26-call loop is revised after the first task, and its child's follows its use", async () => {
  const budget = { calls: 30, tokens: 1e6, sandboxRuns: 0 };
  const { args, propose } = await bareTree({ root: AGENT, budget });
  const usage = { input_tokens: 900, output_tokens: 100 };
  api.reset(({ body }) => ({ usage, toolCalls: turnsIn(body) < 25 ? [write('')] : [] }));
  expect((await cli.ok(['record', 'root', ...args])).stderr).toMatch(
    /Revised estimate: about 52,000 tokens, going by the first task.*Spent 52,000 tokens/s,
  );
  await propose(AGENT.replace('Saves.', 'Writes.'));
  const { stderr } = await cli.run(['record', 'n001', ...args, '--max-tokens', '1']);
  expect(stderr).toContain("Revised estimate: about 52,000 tokens, going by its parent's use");
});

const TWO_MODELS = {
  root: `const hint = await ctx.model.complete({ model: 'fast', messages: [{ role: 'user', content: task.prompt }] });
  return done(await ask(hint.text + task.prompt));`,
  models: [{ role: 'fast', model: 'openai:small' }],
  prices: [
    { model: MODEL, input: 3e6, output: 3e6 },
    { model: 'openai:small', input: 1e5, output: 1e5 },
  ],
};

test("a role has its own server, key, price and tape, and --tape-from keeps both models' replies", async () => {
  const { tree, args, entries } = await bareTree({ ...TWO_MODELS, tasks: 1 });
  api.reset(solves);
  chatApi.reset();
  fastApi.reset(() => ({ text: `Hint for ${ROLE_KEY}. `, model: 'small-q8' }));
  const record = (usd) => ['record', 'root', ...args, '--max-usd', usd];
  const options = { env: { OPENAI_BASE_URL_FAST: fastApi.url } };
  // The small model's call fits under this cap, and the large one's does not.
  expect(await cli.run(record('2'), options)).toMatchObject({ code: 4, stderr: expect.stringContaining('$0.0030') });
  expect(await cli.json(record('50'), options)).toMatchObject({ scoreBp: 10_000, spent: { usd: 0.09 } });
  expect(fastApi.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${ROLE_KEY}`]);
  expect([chatApi.requests, api.requests[0].prompt]).toEqual([[], `Hint for [key]. ${addTask(0).prompt}`]);
  expect((await entries('TapeRecorded')).flatMap(({ served }) => served)).toEqual([
    { model: 'openai:small', name: 'small-q8' },
    { model: MODEL, name: MODEL },
  ]);

  const { id, title, format, prompt, test } = addTask(0);
  cli.write({
    'tasks/a/task.json': JSON.stringify({ id, title, format, exports: ['add'], signatures: ['add(x)'] }),
    'tasks/a/PROMPT.md': prompt,
    'tasks/a/test.js': test,
    'two/harness/index.ts': indexFile(TWO_MODELS.root).contents,
  });
  await cli.ok(['init', 'heir', '--bench', 'tasks', '--harness', 'two', '--runs', '1', '--tape-from', tree]);
  expect((await client.checked('heir', 'root')).scoreBp).toBe(10_000);
});

test("a checked-out harness has its tree's models, and options can change them", async () => {
  const { args } = await bareTree({ ...TWO_MODELS, tasks: 1 });
  await cli.ok(['checkout', 'root', 'roles', ...args]);
  const folder = join(cli.dir, 'roles/harness');
  const task = { prompt: addTask(2).prompt, exportedSymbols: addTask(2).exports };
  api.reset(solves);
  fastApi.reset(() => 'Hint. ');
  const fast = { baseUrl: fastApi.url, apiKey: CHAT_KEY };
  for (const model of [undefined, 'openai:tiny']) {
    const harness = await loadHarness(folder, { baseUrl: api.url, roles: { fast: { ...fast, model } } });
    expect(await harness.solve(task)).toMatchObject({ files: [{ path: 'solution.mjs' }], calls: 2 });
  }
  const called = [...api.requests, ...fastApi.requests].map(({ body }) => body.model);
  expect(called).toEqual([MODEL, MODEL, 'small', 'tiny']);
  await expect(loadHarness(folder, { roles: { slow: fast } })).rejects.toThrow('no role slow');
  await expect(loadHarness(folder, { budget: { calls: 0 } })).rejects.toThrow('budget.calls');
});

test("a checked-out agent has its tree's budget, and can run the tests that its task brings", async () => {
  const budget = { calls: 12, tokens: 1e6, sandboxRuns: 32 };
  const { args } = await bareTree({ root: AGENT, budget, tasks: [{ ...addTask(1), feedback: 20 }] });
  await cli.ok(['checkout', 'root', 'agent', ...args]);
  const harness = await loadHarness(join(cli.dir, 'agent'), { baseUrl: api.url });
  const { prompt, exports: exportedSymbols, format, test } = addTask(9);
  const task = { prompt, exportedSymbols, format, test, starterFiles: [{ path: 'notes.md', contents: 'Hi' }] };
  api.reset(({ body, results }) => (results[0] === 'pass' ? 'Done.' : { toolCalls: [write(program(turnsIn(body)))] }));
  expect(await harness.solve(task)).toMatchObject({
    files: [task.starterFiles[0], { path: 'solution.js', contents: program(9) }],
    calls: 11,
  });
  api.reset(() => ({ toolCalls: [write('')] }));
  await expect(harness.solve({ ...task, test: undefined })).rejects.toThrow(/budget/i);
  expect(api.requests).toHaveLength(12);
});
