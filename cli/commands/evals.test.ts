import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startChatApi } from '../../model/testing/chat-api.ts';
import { failure, startMessagesApi } from '../../model/testing/messages-api.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { addTasks, BODIES, CONTRACT, indexFile, plant } from '../../tests/kits/host.ts';
import { solves } from '../../tests/kits/live.ts';
import { sharedHost } from '../../tests/kits/shared-host.ts';

const host = await sharedHost();
const api = await startMessagesApi(solves);
const chatApi = await startChatApi(solves);
afterAll(() => Promise.all([api.stop(), chatApi.stop()]));
const cli = scratchCli({ PETRI_URL: host.url, ANTHROPIC_BASE_URL: api.url, OPENAI_BASE_URL: `${chatApi.url}/v1` });

/** Its root passes all three tasks, and a harness that takes the first reply passes one. */
const { tree, propose } = await plant(host, { root: BODIES.win, tasks: addTasks(3), runs: 1 });

function folder(name) {
  cli.write({
    [`pr-${name}/harness/index.ts`]: indexFile(BODIES[name]).contents,
    [`pr-${name}/harness/contract.ts`]: CONTRACT.contents,
  });
  return `pr-${name}`;
}

const evals = (...args) => cli.run(['evals', ...args, '--tree', tree]);

async function gated(...args) {
  const { code, stdout } = await evals(...args, '--gate', '--json', '--markdown');
  return { exit: code, ...JSON.parse(stdout) };
}

test('a regression that the tree would call undecided fails the gate, and only the gate', async () => {
  const worse = folder('root');
  const result = await gated(worse);
  expect(result).toMatchObject({ exit: 4, code: 'UNDECIDED', against: 'n000', gate: { code: 'REGRESSED' } });
  expect(result.markdown).toMatch(/\*\*Failed\.\*\*.*\*\*Lost \(2\)\*\*\n\n- Task `add-1` passes 0 of 1, from 1: `/s);
  expect((await evals(worse, '--against', 'root')).code).toBe(0);
  expect((await evals(worse, '--max-drop', '6667')).stdout).toContain('The gate passes.');
  expect(await evals(folder('win'), '--gate', '--markdown')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^### Petri: `pr-win` against `n000`\n\n\*\*Passed/),
  });
});

test.each([
  ['typeError', 'BLOCKED', 'not assignable'],
  ['notScored', 'NOT_SCORED', 'recorders can record them'],
])('a pull request with no score (%s) fails the gate, and its summary says why', async (name, code, why) => {
  expect(await gated(folder(name))).toMatchObject({ exit: 4, gate: { code }, markdown: expect.stringContaining(why) });
});

test('a gate fails when the other side has no score', async () => {
  const { id } = await propose(BODIES.notScored);
  expect(await gated('root', '--against', id)).toMatchObject({ exit: 4, gate: { code: 'NOT_COMPARED' } });
});

test('--model answers both sides with another model, even on a sample tree', async () => {
  chatApi.reset(solves);
  const trial = await gated(folder('root'), '--mode', 'live', '--model', 'openai:new', '--price', '1,2');
  expect(trial).toMatchObject({ exit: 0, model: 'openai:new', scoreBp: 10_000, parentScoreBp: 10_000 });
  expect(trial.costPerTask).toBe(50_000);
  expect(chatApi.requests.map(({ body }) => body.model)).toEqual(Array(9).fill('new'));
  expect(await evals('root', '--model', 'new')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--mode live'),
  });
});

test("--model ROLE=ID changes that role alone, and the old model's price is not used for it", async () => {
  const root = `await ctx.model.complete({ model: 'fast', messages: [{ role: 'user', content: task.prompt }] });
  return done(await ask());`;
  const prices = ['large', 'small'].map((model) => ({ model, input: 1000, output: 1000 }));
  const models = [{ role: 'fast', model: 'small' }];
  const roles = await plant(host, { root, tasks: addTasks(1), runs: 1, model: 'large', models, prices });
  const live = ['evals', 'root', '--tree', roles.tree, '--mode', 'live', '--model'];
  api.reset(solves);
  const trial = await cli.json([...live, 'fast=tiny']);
  expect([trial.scoreBp, trial.costPerTask, trial.spent.usd]).toEqual([10_000, undefined, undefined]);
  expect(api.requests.map(({ body }) => body.model)).toEqual(['tiny', 'large']);
  expect((await cli.run([...live, 'slow=tiny'])).stderr).toContain('no role slow: its roles are fast');
});

test.each(['run', 'evals'])('a live %s goes on from what it paid for, and the next one starts afresh', async (name) => {
  const other = await plant(host, { root: BODIES.win, tasks: addTasks(2), runs: 1, model: 'large' });
  const live = [name, 'root', '--tree', other.tree, '--mode', 'live', '--concurrency', '1'];
  api.reset((request) => (api.billed.length < 3 ? solves(request) : failure(401, 'authentication_error', 'No.')));
  expect((await cli.run(live)).stderr).toContain('keeps 3 replies');
  api.reset(solves);
  expect((await cli.json([...live, '--max-tokens', '900000'])).spent.replies).toBe(1);
  expect(readdirSync(join(cli.dir, 'home-me/journals')).filter((file) => !file.endsWith('.lock'))).toEqual([]);
  expect((await cli.json(live)).spent.replies).toBe(4);
});
