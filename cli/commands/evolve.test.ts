import { expect, test } from 'vitest';
import { failure } from '../../model/testing/messages-api.ts';
import { BODIES, indexFile } from '../../tests/kits/host.ts';
import { liveDesk, MODEL, program, wanted } from '../../tests/kits/live.ts';

const { api, chatApi, cli, server, client, bareTree } = await liveDesk();

/** With the sign test off, one task gained of three is a win. */
const SMALL = { tasks: 3, policy: { marginBp: 3333, maxPBp: 10_000 } };

const asking = (words) => `return done(await ask('${words} ' + task.prompt));`;

function proposal(body, fields = {}) {
  const header = { area: 'prompt', motif: 'Ask Nicely', hypothesis: 'Asking nicely passes more tasks.', ...fields };
  return `My idea:\n\`\`\`json\n${JSON.stringify(header)}\n\`\`\`\n<file path="harness/index.ts">\n${indexFile(body).contents}</file>`;
}

const proposing = () => api.requests.filter(({ body }) => body.system);

/** The proposer gives these replies in turn. The solver gets task N right when it is told "please" more than N times. */
function script(...replies) {
  api.reset(({ body, prompt }) => {
    if (body.system) return replies[proposing().length - 1];
    if (prompt.startsWith('invalid'))
      return failure(400, 'invalid_request_error', 'temperature is not supported. That is not allowed.');
    return program(prompt.split('please').length - 1 > wanted(prompt) ? wanted(prompt) : -1);
  });
}

const outcomes = ({ rounds }) => rounds.map(({ version, problem }) => version?.code ?? problem);

test('a solo tree gains a second generation on top of a first, after a repair, and stops when no win is left', async () => {
  const { args, show } = await bareTree({ ...SMALL, solo: true });
  script(
    proposal(BODIES.typeError),
    proposal(asking('please')),
    proposal(asking('please please please'), { proposer: 'me' }),
  );
  const result = await cli.json(['evolve', ...args, '--steps', '5']);
  expect(outcomes(result)).toEqual(['WIN', 'WIN']);
  expect(result).toMatchObject({
    stopped: 'no-win',
    head: { number: 'n002', scoreBp: 10_000 },
    spent: { replies: 12 },
  });
  expect(await show('head')).toMatchObject({ parentNumber: 'n001', proposer: MODEL, motif: 'ask-nicely' });
  expect((await show('root')).code).toBe('ROOT_BASELINE');

  const [first, repair, second] = proposing();
  for (const part of [
    'CONSTRAINTS FOR THE NEXT VERSION',
    indexFile(BODIES.root).contents,
    'Task add-0: fail',
    program(-1),
  ])
    expect(first.prompt).toContain(part);
  expect(repair.body.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
  expect(repair.prompt).toContain('error TS2345');
  expect(second.prompt).toContain(asking('please'));
  expect(second.prompt).not.toMatch(/a failing trace of n001\nTask add-0/);
  expect(second.prompt).toMatch(/a run that n001 won\nTask add-0: pass.*its baseline, n000\nTask add-0: fail/s);
});

test('with no verifier it stops with instructions, and with two watching it goes on to a second generation', async () => {
  const { args, show } = await bareTree(SMALL);
  const evolve = ['evolve', '--url', server.url, ...args, '--proposer', 'big-model', '--steps', '1', '--json'];
  script(proposal(asking('please')), proposal(asking('please please')));
  const alone = await cli.run([...evolve, '--wait', '0']);
  expect(alone).toMatchObject({ code: 5, stderr: expect.stringContaining(`petri verify --watch --url ${server.url}`) });
  expect(JSON.parse(alone.stdout).stopped).toBe('nobody-came');

  const watchers = ['first', 'second'].map((as) => cli.start(['verify', '--watch', ...args], { as }));
  const result = JSON.parse((await cli.ok(evolve)).stdout);
  await Promise.all(watchers.map((watcher) => watcher.stop()));
  expect([...outcomes(result), result.stopped]).toEqual(['WIN', 'WIN', 'steps']);
  expect(await show('head')).toMatchObject({ number: 'n002', parentNumber: 'n001', proposer: 'big-model', counted: 2 });
  expect(proposing().map(({ body }) => body.model)).toEqual(['big-model', 'big-model']);
});

test('a failed round does not end the loop', async () => {
  const { args } = await bareTree({ ...SMALL, solo: true });
  const cold =
    "return done((await ctx.model.complete({ messages: [{ role: 'user', content: 'invalid' }], temperature: 0 })).text);";
  const [refused, blocked] = [proposal(cold), proposal(BODIES.typeError)];
  script('', proposal(BODIES.root), refused, refused, blocked, 'I give up.', proposal(asking('please')));
  const result = await cli.json(['evolve', ...args, '--steps', '4']);
  expect(outcomes(result)).toEqual([
    expect.stringContaining('The patch is empty'),
    'NOT_SCORED',
    'typecheck-failed',
    'WIN',
  ]);
  const prompts = proposing().map(({ prompt }) => prompt);
  expect(prompts[1]).toContain('no valid JSON');
  expect(prompts[2]).toContain('The patch is empty');
  expect(prompts[3]).toContain('That is not allowed.');
  expect(prompts[4]).toContain('n001 has already made exactly this change');
});

test('an author who is no recorder is told who must record, and may aim at cost', async () => {
  const { args, show } = await bareTree(SMALL);
  script(proposal(asking('Briefly:')));
  await cli.ok(['record', 'root', ...args]);
  const result = await cli.run(['evolve', ...args, '--metric', 'tokens', '--wait', '0'], { as: 'other' });
  expect(result).toMatchObject({ code: 5, stderr: expect.stringContaining('No recorder came for n001') });
  expect(await show('n001')).toMatchObject({ code: 'NOT_SCORED', metric: 'tokens' });
  expect(api.requests.at(-1).prompt).toContain('uses fewer tokens');
});

test("the proposer's calls count toward the one cap", async () => {
  const { args } = await bareTree(SMALL);
  script({ text: 'Hm.', usage: { input_tokens: 1000, output_tokens: 30_000 } });
  const { code, stdout } = await cli.run(['evolve', ...args, '--max-tokens', '60000', '--json']);
  expect([code, proposing().length]).toEqual([4, 1]);
  expect(JSON.parse(stdout)).toMatchObject({
    stopped: 'cap-reached',
    spent: { inputTokens: 1030, outputTokens: 30_060 },
  });
});

test('--dry-run prints the prompt with no key, and a sample tree has no model to propose', async () => {
  const { tree, args } = await bareTree({ model: 'sample' });
  script();
  const { stdout } = await cli.ok(['evolve', ...args, '--dry-run'], {
    as: 'nobody',
    env: { ANTHROPIC_API_KEY: undefined },
  });
  expect(stdout).toContain((await client.digest(tree)).text.trim());
  expect(await cli.run(['evolve', ...args])).toMatchObject({ code: 4, stderr: expect.stringContaining('--proposer') });
  expect(api.requests).toEqual([]);
});

test('a draft inside an open <think> gets the repair turn, and a refusal ends its round without one', async () => {
  const { args } = await bareTree({ ...SMALL, solo: true });
  const draft = { text: `<think>\nPerhaps:\n${proposal(asking('draft'))}\nOr else`, stopReason: 'max_tokens' };
  script({ text: 'I cannot help.', stopReason: 'refusal' }, draft, proposal(asking('please')));
  const result = await cli.json(['evolve', ...args, '--steps', '2']);
  expect(outcomes(result)).toEqual([expect.stringMatching(/refusal.*I cannot help/), 'WIN']);
  expect(proposing().map(({ body }) => body.messages.length)).toEqual([1, 1, 3]);
});

test("a proposer on the other protocol edits subfolders and text files within the tree's limits, at its own price", async () => {
  const policy = { ...SMALL.policy, patchFiles: 3, patchLines: 500 };
  const { args, show } = await bareTree({
    ...SMALL,
    policy,
    solo: true,
    prices: [{ model: MODEL, input: 0, output: 0 }],
  });
  const index = `import { words } from './lib/words.js';\n${indexFile('return done(await ask(words + task.prompt));').contents}`;
  const files = {
    'harness/index.ts': index,
    'lib/words.ts': "import text from '../prompts/words.md';\nexport const words: string = text;\n",
    './harness/prompts/words.md': `please\n${'and so on\n'.repeat(200)}`,
  };
  const blocks = Object.entries(files).map(([path, contents]) => `<file path="${path}">\n${contents}</file>`);
  script();
  chatApi.reset(() => [proposal('').replace(/<file.*/s, ''), ...blocks].join('\n'));
  const evolve = ['evolve', ...args, '--steps', '1', '--proposer', 'openai:big', '--max-usd', '100'];
  expect(await cli.run(evolve)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--price openai:big=IN,OUT'),
  });
  const result = await cli.json([...evolve, '--price', 'proposer=1000,1000']);
  expect([outcomes(result), result.spent.usd]).toEqual([['WIN'], 0.03]);
  expect((await show('head')).proposer).toBe('openai:big');
  expect(chatApi.requests[0].body.messages[0].content).toMatch(/at most 3 files and 500 lines.*subfolders/s);
});

test('the proposer reads earlier versions through tools, and its replies are not bought again after an interruption', async () => {
  const { args, propose } = await bareTree({ ...SMALL, solo: true });
  script();
  await cli.ok(['record', 'root', ...args]);
  await propose(BODIES.tie);
  const toolCalls = [
    { name: 'diff', input: { id: 'n001' } },
    { name: 'trace', input: { id: 'root', task: 'add-2' } },
    { name: 'failures', input: { id: 'n009' } },
    { name: 'diff', arguments: '{' },
  ];
  script({ toolCalls, thinking: 'Let me look.' }, failure(401, 'authentication_error', 'The key has expired.'));
  expect((await cli.run(['evolve', ...args, '--steps', '1'])).code).toBe(5);

  // The digest is no longer the one that the saved reply answered.
  await propose(BODIES.typeError);
  script(proposal(asking('please')));
  expect(outcomes(await cli.json(['evolve', ...args, '--steps', '1']))).toEqual(['WIN']);
  expect(proposing().map(({ body }) => body.messages.at(-1).content)).toMatchObject([
    [
      { content: expect.stringContaining('+  // Only a comment changes.') },
      { content: expect.stringContaining('Task add-2: fail') },
      { content: expect.stringContaining('has no version "n009"'), is_error: true },
      { is_error: true },
    ],
  ]);

  script({ toolCalls }, ...Array(3).fill(failure(400, 'invalid_request_error', 'That conversation is not allowed.')));
  expect((await cli.run(['evolve', ...args, '--steps', '1'])).code).toBe(6);

  // The round that was refused is not tried again, and a proposer that never stops reading is stopped.
  script(...Array(20).fill({ toolCalls: toolCalls.slice(0, 1) }));
  expect(outcomes(await cli.json(['evolve', ...args, '--steps', '1']))).toEqual([
    expect.stringContaining('no valid JSON'),
  ]);
  expect([proposing().length, proposing()[0].body.messages.length]).toEqual([15, 1]);
});

test.each([
  ['apart with no model', ['0', 'y'], ['x', '1'], 2],
  ['in conflict with its help', ['0', 'y'], ['1', 'y'], 3],
])('it asks for proposals at once, and merges two that lie %s', async (_, first, second, asked) => {
  const nicely = (tasks) => `if (/[${tasks}]$/.test(task.taskId)) ${asking('please please')}`;
  const body = (tasks) => `${tasks.map(nicely).join('\n\n  ')}\n  ${BODIES.root}`;
  const { args, show } = await bareTree({ ...SMALL, solo: true, root: body(['x', 'y']) });
  const bothAsked = Promise.withResolvers();
  api.reset(async ({ body: { system }, prompt }) => {
    if (!system) return program(prompt.startsWith('please') ? wanted(prompt) : -1);
    if (prompt.includes('<<<<<<< n001')) return proposal(body(['01', 'y']));
    if (proposing().length === 2) bothAsked.resolve();
    await bothAsked.promise;
    return proposal(body(prompt.includes('in place 2') ? second : first));
  });
  expect(outcomes(await cli.json(['evolve', ...args, '--parallel', '2', '--steps', '3']))).toEqual([
    'WIN',
    'WIN',
    'WIN',
  ]);
  expect(await show('head')).toMatchObject({ parentNumber: 'n001', mergesNumber: 'n002', scoreBp: 6667 });
  expect(proposing()).toHaveLength(asked);
});
