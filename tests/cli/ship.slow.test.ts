// The docs' workflows, and a standalone folder far from any package.
import { execFile, spawnSync } from 'node:child_process';
import { globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { baselineHarness } from '../../cli/workspace/contract.ts';
import { createTree, submitRoot } from '../../client/owner.ts';
import { startChatApi } from '../../model/testing/chat-api.ts';
import { startMessagesApi } from '../../model/testing/messages-api.ts';
import { denoPath } from '../../scripts/deno/command.ts';
import { scratchCli } from '../kits/cli.ts';
import { blocksOf } from '../kits/docs.ts';
import { addTask, addTasks, BODIES, indexFile, keyNamed, plant } from '../kits/host.ts';
import { solves } from '../kits/live.ts';
import { giveKeys } from '../kits/sealed.ts';
import { sharedHost } from '../kits/shared-host.ts';

const host = await sharedHost();
const api = await startMessagesApi(solves);
const chatApi = await startChatApi(solves);
afterAll(() => Promise.all([api.stop(), chatApi.stop()]));
const servers = { ANTHROPIC_BASE_URL: api.url, OPENAI_BASE_URL: `${chatApi.url}/v1` };
const cli = scratchCli(servers);
await giveKeys(cli, ['me']);

const [promptWorkflow, workflow] = blocksOf('docs/guides/gate-a-pull-request.md', ['yaml']);

test('actionlint finds no fault in the workflows', ({ skip }) => {
  const lint = (input) => spawnSync('actionlint', ['-'], { input, encoding: 'utf8' });
  const linted = lint(workflow);
  if (linted.error) {
    console.warn('Skipped the check of the workflow, because actionlint is not on PATH.');
    skip('actionlint is not on PATH');
  }
  expect(linted).toMatchObject({ status: 0, stdout: '' });
  expect(lint(promptWorkflow)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(workflow.replace('runs-on', 'run-on')).status).toBe(1);
});

test("the workflow's commands pass a harness that holds or whose prompt is new, and fail one that regresses", async () => {
  const { tree } = await plant(host, { root: BODIES.win, tasks: addTasks(3), runs: 1, model: 'claude-haiku-4-5' });
  await cli.ok(['export', 'tree.jsonl', '--url', host.url, '--tree', tree]);
  const [restore, gate] = [...workflow.matchAll(/run: npx --no -- petri ([^>\n]*)/g)].map(([, line]) =>
    line.trim().split(' '),
  );
  const state = await cli.open();
  await cli.ok(restore);
  for (const [body, code, word] of [
    [BODIES.win, 0, 'Passed'],
    [BODIES.root, 4, 'Failed'],
  ]) {
    cli.write({ 'harness/index.ts': indexFile(body).contents });
    expect(await cli.run(gate)).toMatchObject({ code, stdout: expect.stringContaining(`**${word}.**`) });
  }
  expect(api.requests).toEqual([]);
  cli.write({ 'harness/index.ts': indexFile(BODIES.notScored).contents });
  const live = await cli.run(gate);
  expect(live).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Passed.*100% against 100% for n000.*fresh replies/s),
  });
  await state.stop();
});

const RUNTIMES = {
  Node: () => [process.execPath],
  Deno: (dir) => [denoPath(), 'run', `--allow-read=${dir}`, '--allow-env', '--allow-net=127.0.0.1'],
};

async function runProgram(runtime, dir, source) {
  cli.write({ 'program.mjs': source });
  const [command, ...args] = RUNTIMES[runtime](dir);
  const env = { ...servers, DENO_DIR: join(cli.dir, 'deno'), DENO_NO_UPDATE_CHECK: '1' };
  return (await promisify(execFile)(command, [...args, 'program.mjs'], { cwd: cli.dir, env })).stdout;
}

const megabytesIn = (dir) =>
  globSync('**/*.*', { cwd: join(cli.dir, dir) }).reduce(
    (sum, file) => sum + statSync(join(cli.dir, dir, file)).size,
    0,
  ) / 1e6;

/** Its requests hold random numbers, an earlier reply and a test's output. */
const drafting = (testing) => `const draft = await ask(task.prompt + ctx.rng() + JSON.stringify(task));
  ${testing}
  return done(await ask(task.prompt + Math.random() + draft + tested.outcome));`;

const OWN_TEST = drafting(
  "const tested = await ctx.sandbox.run({ files: done(draft).files, test: 'console.assert(add(1) === 2);' });",
);
const TASKS_TEST = drafting(
  'ctx.workspace.write(task.entryFile, draft);\n  const tested = await ctx.workspace.test();',
);

const PYTHON_TASK = {
  ...addTask(1),
  ...{ format: 'python', entry: 'solution.py', feedback: 1, fuel: 1e8 },
  test: 'assert add(1) == 2\n',
};

test.each([
  { dir: 'winner', format: 1, model: 'large', root: OWN_TEST, task: addTask(1), limit: 10 },
  {
    dir: 'engine-2',
    format: 2,
    model: 'openai:large',
    root: TASKS_TEST,
    task: { ...addTask(1), feedback: 1 },
    limit: 10,
  },
  { dir: 'python', model: 'large', root: TASKS_TEST, task: PYTHON_TASK, limit: 35, runs: 1 },
])('the folder $dir, of $model, sends the requests of the scored runs, on Node and on Deno', async (plan) => {
  const { dir, format, model, root, task, limit, runs = 3 } = plan;
  const me = await keyNamed('me');
  const settings = await createTree(host.client, me, { tree: `ship-${dir}`, format, model, runs, tasks: [task] });
  expect(settings.engine).toBe(format ?? 3);
  const contract = (await baselineHarness(settings.engine)).find(({ path }) => path.endsWith('contract.ts'));
  await submitRoot(host.client, me, settings, [contract, indexFile(root)]);
  const server = model.startsWith('openai:') ? chatApi : api;
  const answer = task === PYTHON_TASK ? () => 'def add(x):\n    return x + 1\n' : solves;
  const sent = () => server.requests.map(({ body }) => JSON.stringify(body)).sort();
  const where = ['--url', host.url, '--tree', settings.tree];
  server.reset(answer);
  expect((await cli.json(['record', 'root', ...where])).scoreBp).toBe(10_000);
  const scored = sent();
  expect(new Set(scored).size).toBe(2 * runs);
  expect(scored.filter((body) => body.includes('pass"'))).toHaveLength(runs);

  // `run` finds every reply on the tape, and a comparison that keeps none sends the same requests afresh.
  server.reset(answer);
  expect((await cli.ok(['run', 'root', ...where])).stdout).toMatch(/\bpass/);
  expect(sent()).toEqual([]);
  const compared = await cli.json(['compare', 'root', 'root', '--fresh', '--runs', '1', ...where]);
  expect([compared.a.score, compared.b.score]).toEqual([1, 1]);
  expect(sent().filter((body) => scored.includes(body))).toHaveLength(4);

  await cli.ok(['checkout', 'root', dir, '--standalone', ...where]);
  expect(megabytesIn(dir)).toBeLessThan(limit);
  const given = { ...task, taskId: task.id, exportedSymbols: task.exports };
  const source = `import { solve } from './${dir}/index.js';
    for (let run = 1; run <= ${runs}; run++) console.log((await solve({ ...${JSON.stringify(given)}, run })).calls);`;
  for (const runtime of Object.keys(RUNTIMES)) {
    server.reset(answer);
    expect(await runProgram(runtime, dir, source)).toMatch(new RegExp(`^(\\S*2\\S*\\n){${runs}}$`));
    expect(sent()).toEqual(scored);
  }
});

test("a successor's folder has the seed of the tree that it follows", async () => {
  await cli.ok(['succeed', 'ship-next', '--url', host.url, '--tree', 'ship-engine-2']);
  await cli.ok(['checkout', 'root', 'next', '--url', host.url, '--tree', 'ship-next']);
  expect(JSON.parse(readFileSync(join(cli.dir, 'next/petri.json'), 'utf8')).seed).toBe('ship-engine-2');
});

test("the page's program runs, and the folder's types refuse a task with no prompt", async () => {
  const [source] = blocksOf('docs/harness.md', ['js']);
  api.reset(() => 'const initials = 1;');
  expect(await runProgram('Node', 'winner', source)).toContain('const initials');
  cli.write({
    'typed.mts': `${source}\n// @ts-expect-error\nawait solve({ exportedSymbols: [] }, { model: 'large' });\n`,
  });
  const tsc = [
    packagePath('node_modules/typescript/bin/tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    'typed.mts',
  ];
  expect(spawnSync(process.execPath, tsc, { cwd: cli.dir, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

test('a folder carries the licences of what it holds', () => {
  const notices = (path) => readFileSync(join(cli.dir, path), 'utf8');
  for (const name of ['Petri', 'eventsource-parser', 'zod', 'quickjs-wasi', 'sucrase'])
    expect(notices('winner/runtime/NOTICES.txt')).toContain(`# ${name} `);
  expect(notices('python/runtime/NOTICES-PYTHON.txt')).toContain('CPython');
});
