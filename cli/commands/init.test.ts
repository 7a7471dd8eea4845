import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { PetriClient } from '../../client/client.ts';
import { createTree } from '../../client/owner.ts';
import { NEWEST_FORMAT } from '../../schema/formats.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { indexFile } from '../../tests/kits/host.ts';
import { readBench } from '../files/folders.ts';
import { ensureIdentity } from '../files/home.ts';
import { baselineHarness } from '../workspace/contract.ts';

const petri = scratchCli();
const init = (tree, ...args) => ['init', tree, '--bench', 'tasks', '--runs', '1', ...args];
const contractOf = (files) => files.find(({ path }) => path === 'harness/contract.ts').contents;
const CONTRACT_1 = contractOf(await baselineHarness(1));
let client;

beforeAll(async () => {
  for (const name of ['task.json', 'PROMPT.md', 'test.mjs'])
    petri.write({ [`tasks/ordinal/${name}`]: readFileSync(`bench/tasks/ordinal/${name}`) });
  const { url } = await petri.open();
  client = new PetriClient({ url });
});

it('makes a tree of the reference agent with the models, prices, budget and patch limits that it is given', async () => {
  await petri.ok(['new', 'project', '--agent']);
  const models = '--model big --model cheap=openai:small --price 3,15 --price cheap=0.1,0.4';
  const limits = '--calls 200 --task-tokens 10000000 --sandbox-runs 0 --max-files 5 --max-lines 400';
  const made = await petri.json(init('agent', '--harness', 'project', ...`${models} ${limits}`.split(' ')));
  expect(made).toMatchObject({ format: NEWEST_FORMAT, model: 'big', code: 'NOT_SCORED' });
  expect(await client.tree('agent')).toMatchObject({
    engine: 3,
    models: [{ role: 'cheap', model: 'openai:small' }],
    prices: [
      { model: 'big', input: 3000, output: 15_000 },
      { model: 'openai:small', input: 100, output: 400 },
    ],
    budget: { calls: 200, tokens: 10_000_000, sandboxRuns: 0 },
    policy: { patchFiles: 5, patchLines: 400 },
  });
});

it('finishes a tree that the first release left without a root', async () => {
  const { signer } = await ensureIdentity('default', join(petri.dir, 'home-me', 'key.json'));
  const tasks = (await readBench(join(petri.dir, 'tasks'))).map(({ task }) => task);
  await createTree(client, signer, { tree: 'begun', format: 1, tasks, runs: 1 });
  expect(await petri.json(init('begun', '--open'))).toMatchObject({ format: 1, code: 'NOT_SCORED' });
});

it('gives contract 1 to a bare harness that only it fits, in `init` and in `run`', async () => {
  const body = "const shapes = { module: 'a', script: 'b' };\n  return done(shapes[task.format]);";
  petri.write({ 'older/index.ts': indexFile(body).contents });
  await petri.ok(init('older', '--harness', 'older'));
  expect(contractOf(await client.files('older', 'root'))).toBe(CONTRACT_1);
  expect((await petri.json(['run', 'older/', '--tree', 'agent'])).tasks[0].files[0].contents).toBe('a');
});

it('says so when a copy of contract 1 is why a chat does not typecheck', async () => {
  const { contents } = indexFile('return done((await ctx.model.chat().send(task.prompt)).text);');
  petri.write({ 'stale/index.ts': contents, 'stale/contract.ts': CONTRACT_1 });
  expect(await petri.run(init('stale', '--harness', 'stale'))).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/'chat' does not exist.*Delete that file/s),
  });
});

it('names a task whose test needs what the engine lacks, and still makes the tree', async () => {
  for (const name of ['task.json', 'PROMPT.md'])
    petri.write({ [`needy/ordinal/${name}`]: readFileSync(`bench/tasks/ordinal/${name}`) });
  petri.write({ 'needy/ordinal/test.mjs': `import 'lodash';\n${readFileSync('bench/tasks/ordinal/test.mjs')}` });
  const { stderr } = await petri.ok(['init', 'needy', '--bench', 'needy', '--harness', 'project', '--runs', '1']);
  expect(stderr).toMatch(/No harness can pass 1 task \(ordinal\).*lodash/);
});

it('makes no tree from a root that throws on every task before any reply', async () => {
  const { contents } = indexFile("return done((await ctx.model.complete({ model: 'cheap', messages: [] })).text);");
  petri.write({ 'throws/index.ts': contents });
  expect(await petri.run(init('throws', '--harness', 'throws'))).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/throws on every task.*ordinal: TypeError/s),
  });
  await expect(client.tree('throws')).rejects.toMatchObject({ code: 'not-found' });
});
