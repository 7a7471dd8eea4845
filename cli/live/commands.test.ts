// `--mode live`, `--tape-from`, and the guide's program.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeEach, expect, test } from 'vitest';
import { postReplies } from '../../client/owner.ts';
import { blocksOf } from '../../tests/kits/docs.ts';
import { addReplies, addTask, BODIES, CONTRACT, indexFile } from '../../tests/kits/host.ts';
import { liveDesk, MODEL, program, solves } from '../../tests/kits/live.ts';
import { loadHarness } from '../exports/harness.ts';
import { packagePath } from '../files/package.ts';

const { api, cli, client, me, bareTree } = await liveDesk();
beforeEach(() => api.reset(solves));

/** On its tape, every reply is wrong. */
const { tree, args, settings, entries, show } = await bareTree({ runs: 3 });
const wrong = addReplies({ tasks: 2, runs: 3, repeats: 1, model: MODEL, text: () => program(-1) });
await postReplies(client, me, settings, wrong, 'imported');
await show('root');

function workspace(dir, body) {
  const proposal = { tree, parent: 'root', area: 'loop', motif: dir, hypothesis: 'This passes more tasks.' };
  cli.write({
    [`${dir}/proposal.json`]: JSON.stringify(proposal),
    [`${dir}/harness/index.ts`]: indexFile(body).contents,
    [`${dir}/harness/contract.ts`]: CONTRACT.contents,
  });
  return dir;
}

function bench(dir, numbers) {
  for (const { id, title, format, prompt, test } of numbers.map(addTask)) {
    cli.write({
      [`${dir}/${id}/task.json`]: JSON.stringify({ id, title, format, exports: ['add'], signatures: ['add(x)'] }),
      [`${dir}/${id}/PROMPT.md`]: prompt,
      [`${dir}/${id}/test.js`]: test,
    });
  }
  return dir;
}

test('a live run calls the model even for a request on tape, says so, and records nothing', async () => {
  const { stdout } = await cli.ok(['run', 'root', ...args, '--tasks', '1', '--mode', 'live']);
  expect(stdout).toMatch(/^add-0 {2}pass.*Live and unsigned/s);
  expect(api.requests).toHaveLength(1);
  expect(await entries('TapeRecorded')).toHaveLength(1);
});

test('the sides of a live evaluation share no reply, so a harness against itself shows the noise', async () => {
  // Only the first reply to each task is right, so only one side can have it.
  const seen = (prompt) => api.requests.filter((request) => request.prompt === prompt).length;
  api.reset((request) => (seen(request.prompt) === 1 ? solves(request) : program(-1)));
  const result = await cli.json(['evals', 'root', ...args, '--against', 'root', '--mode', 'live']);
  expect([result.mode, result.signed, result.gained + result.lost]).toEqual(['live', false, 2]);
  expect(api.requests).toHaveLength(2 * 3 * 2);
});

test('a live evaluation stops when another model answers for the second side', async () => {
  api.reset((request) => ({ text: solves(request), model: api.requests.length <= 2 * 3 ? 'small' : 'large' }));
  const evals = ['evals', 'root', ...args, '--against', 'root', '--mode', 'live'];
  expect(await cli.run(evals)).toMatchObject({ code: 5, stderr: expect.stringMatching(/"large".*"small"/) });
  await cli.ok([...evals, '--allow-served', 'large']);
  expect(api.requests).toHaveLength(2 * 3 * 2);
});

test('held-out tasks need live mode, which shows whether a gain carries and can gate on it', async () => {
  api.reset((request) =>
    request.prompt.startsWith('Please') && request.prompt.includes('+ 8') ? solves(request) : '',
  );
  const evals = [
    'evals',
    workspace('polite', BODIES.notScored),
    '--bench',
    bench('held out', [8, 9]),
    '--against',
    'root',
  ];
  expect(await cli.run(evals)).toMatchObject({ code: 4, stdout: expect.stringContaining('need --mode live') });
  const { code, stdout } = await cli.run([...evals, '--mode', 'live', '--min-score', '6000', '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([4, { scoreBp: 5000, parentScoreBp: 0, gained: 1 }]);
});

test('nothing is spent on a blocked workspace, and a non-recorder submits nothing live', async () => {
  expect((await cli.run(['evals', workspace('broken', BODIES.typeError), '--mode', 'live'])).code).toBe(4);
  expect(
    (await cli.run(['submit', workspace('polite', BODIES.notScored), '--mode', 'live'], { as: 'other' })).code,
  ).toBe(4);
  expect(api.requests).toEqual([]);
  expect(await entries('NodeSubmitted')).toHaveLength(1);
});

test('a live submission is recorded and scored', async () => {
  const version = await cli.json(['submit', workspace('polite', BODIES.notScored), '--mode', 'live']);
  expect(version).toMatchObject({ code: 'INSUFFICIENT_VERIFICATIONS', deltaBp: 10_000, spent: { replies: 6 } });
});

test('--tape-from keeps the replies that stand, with their model and their source', async () => {
  await postReplies(
    client,
    me,
    settings,
    wrong.map((reply) => ({ ...reply, text: program(0) })),
    'provider',
  );
  const init = [
    'init',
    'heir',
    '--bench',
    bench('tasks', [0, 1]),
    '--harness',
    workspace('plain', BODIES.root),
    '--tape-from',
    tree,
  ];
  expect(await cli.run([...init, '--model', 'another'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(MODEL),
  });
  expect((await cli.json([...init, '--runs', '1'])).model).toBe(MODEL);
  const root = await client.version('heir', 'root');
  expect(root.scoreBp).toBe(0);
  expect(root.recordings).toContainEqual({ key: me.pub, source: 'imported', replies: 2 });
  expect(api.requests).toEqual([]);
});

test("the guide's program calls a checked-out harness from plain Node", async () => {
  const code = 'export const initials = (name) => name.split(" ").map((word) => word[0]).join("");';
  api.reset(() => `Here it is:\n\`\`\`js\n${code}\n\`\`\``);
  const [, source] = blocksOf('docs/harness.md', ['js']);
  const cwd = join(cli.dir, 'app');
  cli.write({ 'app/solve.mjs': source });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packagePath(''), join(cwd, 'node_modules/petri'));
  mkdirSync(join(cwd, 'winner'));
  symlinkSync(packagePath('harness'), join(cwd, 'winner/harness'));
  const env = { ANTHROPIC_BASE_URL: api.url };
  const { stdout } = await promisify(execFile)(process.execPath, ['solve.mjs'], { cwd, env });
  expect(stdout).toContain(code);
  expect(api.requests).toMatchObject([{ body: { model: 'claude-sonnet-5-5' } }]);
});

test('an exported harness can test its own drafts, and its failure is an error', async () => {
  const body = `const draft = done(await ask());
  const { outcome } = await ctx.sandbox.run({ files: draft.files, test: 'console.assert(add(1) === 3);' });
  if (task.taskId === 'fussy') throw new Error('Not today.');
  return outcome === 'pass' ? draft : done(await ask());`;
  api.reset(() => program(api.requests.length));
  const harness = await loadHarness(join(cli.dir, workspace('checker', body)), { baseUrl: api.url });
  const task = { prompt: 'Add two.', format: 'script', exportedSymbols: addTask(2).exports };
  expect(await harness.solve(task)).toEqual({
    files: [{ path: 'solution.js', contents: program(2) }],
    calls: 2,
    inputTokens: 20,
    outputTokens: 40,
  });
  await expect(harness.solve({ ...task, taskId: 'fussy' })).rejects.toThrow('Not today.');
  await expect(harness.solve({ prompt: 'Add two.' })).rejects.toThrow('exportedSymbols');
});
