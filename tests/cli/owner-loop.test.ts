// The owner's loop on a prompt and on a command: through the package, through local MCP, and through `petri evolve`.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { startScriptedModel } from '../agents/scripted-model.ts';
import { scratchCli } from '../kits/cli.ts';
import { agentFiles, historyTasks, stepTable, worksAtSkill } from '../kits/command-tree.ts';
import { giveKeys, MARKER, numbers } from '../kits/sealed.ts';

const IDEA = { area: 'prompt', motif: 'more-skill', hypothesis: 'More skill passes more tasks.' };
const skill = (n, path = 'prompt.md') => ({ path: `harness/${path}`, contents: `Work with skill ${n}.\n` });
const proposal = (motif, ...files) =>
  [
    JSON.stringify({ ...IDEA, motif, whyNotUntested: 'It is a test.' }),
    ...files.map(({ path, contents }) => `<file path="${path}">\n${contents}\n</file>`),
  ].join('\n');

/** The proposer's replies, in turn. */
const proposals = [];
const model = await startScriptedModel((request) => {
  if (request.body.model === 'big') return { say: proposals.shift() };
  const { say } = worksAtSkill(request);
  // A prompt has no shell to run the command in.
  return { say: request.body.model === 'plain' ? say.replace('echo ', '') : say };
});
afterAll(() => model.stop());
const asked = (name) => model.requests.filter(({ body }) => body.model === name);

const cli = scratchCli(model.env);
await giveKeys(cli, ['me', 'author']);
const { url } = await cli.open();
const sealedSteps = stepTable(numbers(12, 100), () => MARKER);
cli.write({
  'prompt.md': skill(1).contents,
  'steps.csv': stepTable(numbers(12)),
  'sealed.csv': sealedSteps,
  ...agentFiles('agent', 1),
  ...historyTasks('tasks', 4),
});

async function mcpClient(as, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...model.env, PATH: process.env.PATH, PETRI_HOME: join(cli.dir, `home-${as}`) };
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [packagePath('bin/petri.js'), 'mcp', ...flags],
      env: { ...env, PETRI_STATE: join(cli.dir, 'state') },
      cwd: cli.dir,
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  const heard = [];
  async function call(name, input) {
    const { structuredContent, content } = await client.callTool({ name, arguments: input }, { timeout: 300_000 });
    heard.push(content[0].text);
    return structuredContent ?? content[0].text;
  }
  return { call, heard };
}

test('a program makes a sealed tree of prompts and evolves it, under one cap and with nothing printed', async () => {
  const brief = { path: 'harness/prompt.md', contents: 'Work with skill 1. Be brief.\n' };
  cli.write({
    'program.mjs': `import { writeFileSync } from 'node:fs';
      import { openOwner } from ${JSON.stringify(packagePath('dist/lib/index.js'))};
      const notes = [];
      const owner = await openOwner({ maxTokens: 500_000, onNote: (note) => notes.push(note) });
      const terms = { bench: 'steps.csv', sealed: 'sealed.csv', runs: 1, sealedRuns: 1, looks: 2, maxP: 1, solo: true };
      const made = await owner.init('prompts', { ...terms, harness: 'prompt.md', model: 'openai:plain' });
      const root = await owner.record('root');
      const { dir } = await owner.propose(${JSON.stringify({ ...IDEA, motif: 'brief' })});
      writeFileSync(dir + '/${brief.path}', ${JSON.stringify(brief.contents)});
      await owner.record((await owner.submit(dir)).id);
      const tie = await owner.verify('n001', { solo: true });
      await owner.submit(${JSON.stringify({ ...IDEA, parent: 'n001', files: [skill(2)] })});
      await owner.record('n002');
      const win = await owner.confirm('n002', { solo: true });
      const written = await owner.checkout('head', 'second');
      const capped = await owner.evolve({ proposer: 'openai:big', maxTokens: 100 }).catch(({ code }) => code);
      const typo = await owner.record('head', { maxUsd: 9 }).catch(({ code }) => code);
      const evolved = await owner.evolve({ proposer: 'openai:big', steps: 1, headOnly: true });
      await owner.close();
      console.log(JSON.stringify({ made, root, tie, win, written, capped, typo, evolved, notes, spent: owner.spent }));`,
  });
  proposals.push(proposal('most-skill', skill(3)));
  const { stdout, stderr } = await cli.ok(['program.mjs'], { program: [process.execPath] });
  const carries = [{ number: 'n001', motif: 'brief', status: 'rejected' }];
  expect([stderr, JSON.parse(stdout)]).toMatchObject([
    '',
    {
      made: { tree: 'prompts', code: 'NOT_SCORED', looksLeft: 2 },
      root: { scoreBp: 2500, spent: { replies: 12 } },
      tie: { status: 'rejected', counted: 2 },
      win: { status: 'accepted', carries },
      written: { number: 'n002', carries },
      capped: 'cap-reached',
      typo: 'bad-input',
      evolved: { stopped: 'steps', head: { number: 'n003', scoreBp: 7500 } },
      notes: expect.arrayContaining([expect.stringContaining('Opened look 2')]),
      spent: { replies: model.requests.length },
    },
  ]);

  const [{ text, body }] = asked('big');
  expect(body.messages[0].content).toMatch(/^You improve a prompt.*text tasks.*<file path="harness\/prompt.md">/s);
  expect(body.messages[1].content).toMatch(
    /a failing trace of n002.*a run that n002 won.*the-fix-of-step-\d.*its baseline, n000.*a-guess/s,
  );
  expect(text).not.toMatch(/TypeScript|contract\.ts|NAME\.ts/);
  expect(text + stdout).not.toContain(MARKER);
});

test('show, checkout and the page say what a winner carries', async () => {
  const carried = 'n001 (brief, undecided). That edit has not won by itself.';
  for (const args of [
    ['show', 'n002'],
    ['checkout', 'n002', 'again'],
  ])
    expect((await cli.ok([...args, '--tree', 'prompts'])).stdout).toContain(carried);
  const page = await (await fetch(`${url}/t/prompts/v/n002`)).text();
  expect(page).toMatch(/Carries.*?>n001<\/a> \(brief, undecided\)/s);
});

test('over MCP a change to a prompt gets its verdict, and all the tools share one cap', async () => {
  const { call, heard } = await mcpClient('me', '--tree', 'prompts', '--max-tokens', '30000');
  expect(await call('submit', { ...IDEA, parent: 'head', files: [skill(4)] })).toMatchObject({ code: 'NOT_SCORED' });
  const recorded = await call('record', { id: 'n004' });
  expect(recorded).toMatchObject({ code: 'UNCONFIRMED', scoreBp: 10_000 });
  expect(await call('verify', { id: 'n004', solo: true })).toMatchObject({ counted: 2 });
  expect(await call('confirm', { id: 'n004', solo: true })).toMatchObject({ status: 'accepted' });
  expect(await call('checkout', { id: 'head', dir: '../outside' })).toContain('must be inside');
  await call('checkout', { id: 'head', dir: 'winner' });
  expect(readFileSync(join(cli.dir, 'winner', skill(4).path), 'utf8')).toBe(skill(4).contents);

  // A proposal may take 32,000 tokens.
  const before = model.requests.length;
  const greedy = { proposer: 'openai:big', metric: 'tokens', maxTokens: 1_000_000 };
  expect(await call('evolve', greedy)).toContain("cap-reached: This server's cap");
  expect(model.requests.length).toBe(before);
  expect(heard.join()).not.toContain(MARKER);
});

test("evolve improves a command's source and its AGENTS.md, and keeps it to its setup and its model", async () => {
  await cli.ok('init agent --harness agent --bench tasks --model openai:small --solo --runs 1 --max-p 1.0'.split(' '));
  const { 'harness/agent.sh': source, 'harness/harness.json': manifest } = agentFiles('harness', 1, { setup: 'true' });
  const sourceWith = (from, to) => ({ path: 'harness/agent.sh', contents: source.replace(from, to) });
  model.requests.length = 0;
  proposals.push(
    proposal('install', { path: 'harness/harness.json', contents: manifest }),
    proposal('larger', sourceWith(/model=.*/, 'model=large')),
    proposal('insist', sourceWith(/\$\(head -n 1 \S+?\)/, 'Use skill 2')),
    proposal('most-skill', sourceWith('', ''), skill(4, 'AGENTS.md')),
  );
  const { stdout, stderr } = await cli.ok('evolve --tree agent --proposer openai:big --head-only --json'.split(' '));
  const { rounds, head, spent } = JSON.parse(stdout);
  expect(rounds.map(({ version }) => version.status)).toEqual(['withdrawn', 'accepted', 'accepted']);
  expect([head.scoreBp, spent.replies]).toEqual([10_000, model.requests.length]);
  expect([asked('large'), stderr]).toEqual([[], expect.stringContaining('It called the model openai:large')]);

  const [first, repair, , last] = asked('big').map(({ body }) => body.messages.map(({ content }) => content));
  expect(first[0]).toMatch(
    /^You improve an agent.*programming tasks.*do not add, change or remove "setup".*no network/s,
  );
  expect(first.join()).not.toMatch(/TypeScript|contract\.ts/);
  expect(first[1]).toMatch(/a failing trace of n000.*Step \d is wrong/s);
  expect(repair.at(-1)).toContain('changes "setup" in harness.json');
  expect(last[1]).toMatch(/a run that n002 won.*the-fix-of-step-\d.*its baseline, n000.*a-guess/s);
});

test("over MCP a command keeps its setup, and a stranger's is neither run nor written without consent", async () => {
  const { call } = await mcpClient('author', '--tree', 'agent');
  const { 'harness/harness.json': contents } = agentFiles('harness', 1, { setup: 'true' });
  for (const tool of ['check', 'submit'])
    expect(
      await call(tool, { ...IDEA, parent: 'head', files: [{ path: 'harness/harness.json', contents }] }),
    ).toContain('--may-change setup');
  expect(await call('verify', { id: 'head', sign: false })).toContain('--run-commands');
  expect(await call('verify', { id: 'head', sign: false, runCommands: true })).toContain('runCommands');
  expect(await call('checkout', { id: 'head', dir: 'theirs' })).toContain('--run-commands');
  expect(existsSync(join(cli.dir, 'theirs'))).toBe(false);

  const evolve = 'evolve --tree agent --proposer openai:big --may-change setup'.split(' ');
  expect((await cli.run(evolve, { as: 'author' })).stderr).toContain('Only the owner of agent');
});
