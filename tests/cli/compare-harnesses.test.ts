// `petri compare` on harnesses in code, on code tasks and on a tree's versions.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareDesk, doubles, sums, systemOf } from '../kits/compare.ts';
import { addTasks, BODIES, indexFile, plant } from '../kits/host.ts';
import { solves } from '../kits/live.ts';
import { sharedHost } from '../kits/shared-host.ts';

const { api, cli, run, json } = await compareDesk();

const harness = (dir, body) => cli.write({ [`${dir}/index.ts`]: indexFile(body).contents });
const withSystem = (system) =>
  `return done((await ctx.model.complete({ system: '${system}', messages: [{ role: 'user', content: task.prompt }] })).text);`;

test('a harness in code answers text tasks, in every run that the rounds ask for', async () => {
  cli.write({ 'data.csv': sums(4) });
  harness('skilled', withSystem('skill 4'));
  const { a, b, results, calls } = await json('a.md skilled --runs 2');
  expect([a.score, b.score, results[1].b, calls]).toEqual([0.25, 1, [1, 1], 16]);
  expect((await json('a.md skilled --runs 2')).calls).toBe(0);
});

test('a harness that crashes scores 0, and the answer counts that', async () => {
  cli.write({ 'data.csv': sums(4) });
  harness('crashing', `if (task.prompt.endsWith('3')) throw new Error('No threes.');\n${withSystem('skill 4')}`);
  const { b, summary } = await json('a.md crashing --runs 1');
  expect(b).toMatchObject({ score: 0.75, faults: 1 });
  expect(summary).toMatch(/1 of B's 4 trials scored 0.*No threes/);
});

test('one lucky reply does not count for every task that asks the same', async () => {
  cli.write({ 'data.csv': sums(4) });
  harness('planner', "return done(await ask('Make 1 plan.'));");
  expect((await json('planner planner --runs 1')).calls).toBe(4);
});

test('a harness that does not typecheck is refused with the error, before A is paid for', async () => {
  harness('broken', BODIES.typeError);
  const { code, stderr } = await run('a.md broken');
  expect([code, api.requests]).toEqual([4, []]);
  expect(stderr).toMatch(/broken cannot run \(typecheck-failed\):\n.*index\.ts/);
});

test('a folder is read from git, and what is staged stays as it was', async () => {
  const cwd = join(cli.dir, 'repo');
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...words], { cwd });
  cli.write({ 'repo/data.csv': sums(4) });
  harness('repo/agent/harness', withSystem('skill 4'));
  git('init', '-b', 'main');
  git('add', '-A');
  git('commit', '-m', 'Start');
  harness('repo/agent/harness', `// Only a comment changes.\n${withSystem('skill 4')}`);
  git('add', '-A');
  const { summary, calls, a } = await json('main:agent/ agent --runs 1', { cwd });
  expect([a.score, calls]).toEqual([1, 4]);
  expect(summary).toContain('A and B sent the same requests, so they shared their replies');
  expect(String(git('status', '--porcelain'))).toBe('M  agent/harness/index.ts\n');
});

test("two versions are replayed from their tree's tape, and the sample model is never called", async () => {
  const host = await sharedHost();
  const { tree, propose } = await plant(host);
  await propose(BODIES.win);
  const there = ['--url', host.url, '--tree', tree];
  const result = await cli.json(['compare', 'root', 'n001', ...there]);
  expect(result).toMatchObject({ a: { score: 0.1667 }, b: { score: 1 }, tasks: 6, calls: 0 });

  harness('untaped', BODIES.notScored);
  const { code, stderr } = await cli.run(['compare', 'root', 'untaped', ...there]);
  expect([code, api.requests]).toEqual([1, []]);
  expect(stderr).toMatch(/lacks replies.*--model/);
});

test("a prompt meets a version on the tree's model and code tasks, and not on its tape", async () => {
  const host = await sharedHost();
  const { tree } = await plant(host, { model: 'openai:small', tasks: addTasks(3) });
  api.answer = (request) => (systemOf(request) ? `\`\`\`js\n${solves(request)}\n\`\`\`` : doubles(request));
  const result = await cli.json(['compare', 'head', 'b.md', '--runs', '1', '--url', host.url, '--tree', tree]);
  expect(result).toMatchObject({ a: { score: 0, model: 'openai:small' }, b: { score: 1 }, tasks: 3, calls: 6 });
});
