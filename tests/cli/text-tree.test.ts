// Trees of prompts and text tasks, over the CLI. The first has its whole life here, and each test goes on from the last.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { loadHarness } from '../../cli/exports/harness.ts';
import { chatFailure, startChatApi } from '../../model/testing/chat-api.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { scratchCli } from '../kits/cli.ts';
import { sums, systemOf } from '../kits/compare.ts';
import { BODIES, hostAt, indexFile, keyNamed } from '../kits/host.ts';
import { FIRST_SEALED, filesUnder, giveKeys, MARKER, numbers, servedTexts, taskFolders } from '../kits/sealed.ts';

const MODEL = ['--model', 'openai:small'];
const JUDGE = ['--judge', 'openai:grader'];
const markOf = (text) => (text.includes(MARKER) ? ` ${MARKER}` : '');

/** It doubles the even numbers or the odd ones only when its prompt names them, and is otherwise half right. */
function doubles(request) {
  const n = Number(/\d+/.exec(request.prompt));
  return `${systemOf(request).includes(n % 2 ? 'odd' : 'even') ? 2 * n : 'about twice'}${markOf(request.prompt)}`;
}

function grades({ prompt }) {
  const [expected, answer] = ['expected', 'answer'].map((tag) => new RegExp(`<${tag}-\\w+>\n(.*)`).exec(prompt)[1]);
  return `I read it${markOf(prompt)}.\n${/"(GRADE-\w+):"/.exec(prompt)[1]}: ${answer === expected ? 10 : 4}`;
}

const isJudge = ({ body }) => body.model === 'grader';
const answer = (request) => (isJudge(request) ? grades(request) : doubles(request));

const api = await startChatApi(answer);
afterAll(() => api.stop());
const cli = scratchCli({ OPENAI_BASE_URL: `${api.url}/v1` });
await giveKeys(cli, ['me']);

/** Every other one has a judge with a rubric, and the rest have each a scorer that needs none. */
function sealedFolder(n) {
  const expected = `${2 * n} ${MARKER}`;
  const scorer = n % 2 ? 'judge' : ['exact', 'contains', 'regex'][n % 3];
  return [
    [`sealed/${n}/task.json`, JSON.stringify({ id: `${MARKER}-${n}`, format: 'text', scorer, expected })],
    [`sealed/${n}/PROMPT.md`, `Double ${n}, ${MARKER}`],
    ...(n % 2 ? [[`sealed/${n}/RUBRIC.md`, `Look for ${MARKER}.`]] : []),
  ];
}

const ROOT = 'You double numbers.\n\nBe brief.\n\nGive no reason.\n';
const EVENS = ROOT.replace('numbers', 'even numbers');
cli.write({
  'root.md': ROOT,
  'evens.md': EVENS,
  'code.csv': sums(2).replaceAll('Double', 'Twice'),
  'sums.csv': sums(4).replace('input', 'question'),
  ...Object.fromEntries(numbers(8, FIRST_SEALED).flatMap(sealedFolder)),
});
const { url } = await cli.open();
const { client } = hostAt(url);

/** All that any command has printed. */
const printed = [];
async function run(...args) {
  const result = await cli.run([...args.flat(), '--json']);
  printed.push(result.stdout, result.stderr);
  return { ...result, json: JSON.parse(result.stdout) };
}
async function ok(...args) {
  const { code, json, stderr } = await run(...args);
  expect(code, stderr + JSON.stringify(json)).toBe(0);
  return json;
}

/** Gives what a command bought of the model and of the judge. */
async function bought(work) {
  api.reset(answer);
  await work();
  return [api.billed.filter((request) => !isJudge(request)).length, api.billed.filter(isJudge).length];
}

async function submit(tree, motif, files) {
  const idea = ['--area', 'prompt', '--motif', motif, '--hypothesis', 'This gets more of them right.'];
  const { dir } = await ok('propose', '--tree', tree, '--parent', 'root', idea);
  cli.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${dir}/harness/${path}`, text])));
  return ok('submit', dir);
}

describe('a sealed tree of prompts, with a judge', () => {
  const TREE = ['--tree', 'sums'];
  const READ = ['--input', 'question', ...JUDGE, ...MODEL, '--runs', '1'];
  /** What the owner's folders held while a look was half recorded. */
  let midway;

  test('its root and a child are scored from what compare paid for', async () => {
    expect(await bought(() => ok('compare', 'root.md', 'evens.md', '--tasks', 'sums.csv', READ))).toEqual([8, 6]);
    const sealing = ['--sealed', 'sealed', '--sealed-runs', '1', '--looks', '2', '--solo'];
    const spent = await bought(async () => {
      await ok('init', 'sums', '--bench', 'sums.csv', '--harness', 'root.md', READ, sealing);
      expect(await ok('record', 'root', TREE)).toMatchObject({ scoreBp: 4000 });
      expect(await submit('sums', 'evens', { 'prompt.md': EVENS })).toMatchObject({ code: 'NOT_SCORED' });
      expect(await ok('record', 'n001', TREE)).toMatchObject({ scoreBp: 7000, code: 'UNCONFIRMED' });
    });
    expect(spent).toEqual([0, 0]);
  });

  test('two changes merge, and the judge is paid only for answers that it has not graded', async () => {
    await submit('sums', 'odds', { 'prompt.md': ROOT.replace('reason', 'reason for odd ones') });
    const noJudge = () => cli.run(['record', 'n002', ...TREE], { env: { OPENAI_BASE_URL_JUDGE: 'no address' } });
    expect(await bought(async () => expect((await noJudge()).stderr).toContain('_JUDGE must be'))).toEqual([0, 0]);
    expect(await bought(() => ok('record', 'n002', TREE))).toEqual([4, 2]);
    const { dir, conflicts } = await ok('merge', 'n001', 'n002', TREE, '--hypothesis', 'Both together get all right.');
    expect(conflicts).toEqual([]);
    expect(await bought(() => ok('submit', dir, '--mode', 'live'))).toEqual([4, 0]);
    expect(await ok('verify', 'n003', TREE, '--solo')).toMatchObject({ scoreBp: 10_000, code: 'UNCONFIRMED' });
  });

  test('a table of answers and a file of code are blocked', async () => {
    const table = await submit('sums', 'table', { 'prompt.md': 'Double 3 -> 6' });
    const code = await submit('sums', 'code', { 'index.ts': indexFile(BODIES.root).contents });
    expect([table.code, code.code]).toEqual(['answer-leak', 'patch-out-of-bounds']);
    const { text } = await client.digest('sums');
    expect(text).toMatch(/rewrite it whole.*write your own examples.*The tasks are text.*The judge openai:grader/s);
    expect(text).not.toMatch(/TypeScript|ctx\.|contract\.ts/);
  });

  test('run, evals and replicate go by the judge, whose tokens are not counted', async () => {
    const [step] = (await ok('run', 'root', TREE)).tasks;
    expect(step).toMatchObject({ answer: 'about twice', scoreBp: 4000, output: 'The judge gave 4 of 10. I read it.' });
    expect(step.tokens).toBe(step.events[0].inputTokens + step.events[0].outputTokens);
    expect(await ok('evals', 'evens.md', '--against', 'root', TREE)).toMatchObject({ deltaBp: 3000 });
    expect(await bought(() => ok('evals', 'n003', TREE, '--mode', 'live'))).toEqual([8, 8]);
    expect(await bought(() => ok('replicate', 'n001', TREE))).toEqual([8, 6]);
    expect((await client.version('sums', 'n001')).replications).toMatchObject([{ deltaBp: 3000 }]);
  });

  test('a look stops for a judge that fails, goes on, and confirms', async () => {
    const judgeWho = (says) => api.reset((request) => (isJudge(request) ? says(request) : doubles(request)));
    judgeWho(({ prompt }) => chatFailure(401, 'invalid_api_key', `No key for ${prompt}`));
    expect((await run('confirm', 'n003', TREE)).json.error.message).toContain('401');
    judgeWho(({ prompt }) => `No grade for ${prompt.replaceAll('GRADE', '')}`);
    expect((await run('confirm', 'n003', TREE)).json.error.message).toContain('no readable grade to one answer in 3');
    midway = filesUnder(join(cli.dir, 'home-me'));

    api.reset(answer);
    expect(await ok('confirm', 'n003', TREE, '--solo')).toMatchObject({
      code: 'CONFIRMED',
      confirmation: { scoreBp: 10_000, headScoreBp: 2000, gained: 8 },
    });
  });

  test('no sealed input, answer, rubric, or request or reply of the judge is served, stored or printed', async () => {
    const audited = await AuditedTree.open(client, 'sums');
    const sealed = await SealedTasks.open(audited.state, audited.objects, await keyNamed('me'));
    const judged = api.billed.filter(isJudge);
    expect(judged.map((request) => systemOf(request) + grades(request)).join()).toMatch(
      /Look for zq7hush.*I read it zq7/s,
    );

    await ok('export', 'all.jsonl', TREE);
    const served = await servedTexts(url, 'sums', ['n000', 'n003'], '1');
    const files = [readFileSync(join(cli.dir, 'all.jsonl'), 'utf8'), ...filesUnder(join(cli.dir, 'state'))];
    for (const where of [served, [...files, ...midway], printed]) {
      expect(where.join()).toContain('I read it');
      for (const secret of [MARKER, sealed.bench.salt]) expect(where.join()).not.toContain(secret);
    }
    expect(midway.filter((text) => text.includes('\n=')).length).toBeGreaterThan(0);
  });

  test('the head is checked out, and answers in a program and in compare', async () => {
    await ok('checkout', 'head', 'winner', TREE);
    const harness = await loadHarness(join(cli.dir, 'winner'), { baseUrl: `${api.url}/v1` });
    expect(await harness.solve({ prompt: 'Double 21' })).toMatchObject({ answer: '42', calls: 1 });
    expect(await bought(() => ok('compare', 'root', 'head', TREE))).toEqual([0, 0]);
    expect(await ok('compare', 'root.md', 'winner', '--tasks', 'sums.csv', READ)).toMatchObject({ change: 0.6 });
  });

  test("a successor keeps the prompt, the scorer, the judge and both models' replies", async () => {
    cli.write({ 'more.csv': sums(5) });
    expect(await ok('succeed', 'sums-2', TREE, '--bench', 'more.csv')).toMatchObject({ tasks: 5, looksLeft: 2 });
    expect(await bought(() => ok('record', 'root', '--tree', 'sums-2'))).toEqual([1, 1]);
    expect(await ok('fsck', '--rerun', TREE)).toMatchObject({ ok: true, replicationsRerun: 1 });
  });
});

test('with nothing sealed a harness in code gets the replies that compare kept only as the root', async () => {
  const asking = (system) =>
    indexFile(`const reply = await ctx.model.complete({ system: '${system}', messages: [{ role: 'user', content: task.prompt }] });
  return done(reply.text);`).contents;
  cli.write({
    'a/index.ts': asking('even'),
    'b/index.ts': asking('even or odd'),
  });
  const options = [...MODEL, '--scorer', 'number', '--runs', '1'];
  await ok('compare', 'a', 'b', '--tasks', 'code.csv', options);
  await ok('init', 'coded', '--bench', 'code.csv', '--harness', 'a', options);
  expect(await bought(() => ok('record', 'root', '--tree', 'coded'))).toEqual([0, 0]);
  await submit('coded', 'both', { 'index.ts': asking('even or odd') });
  expect(await bought(() => ok('record', 'n001', '--tree', 'coded'))).toEqual([2, 0]);
  expect(await client.version('coded', 'n001')).toMatchObject({ scoreBp: 10_000, parentScoreBp: 5000 });
});

test('a prompt is a root on code tasks too', async () => {
  cli.write(taskFolders('tasks', [1]));
  await ok('init', 'adds', '--bench', 'tasks', '--harness', 'root.md', MODEL, '--runs', '1');
  api.reset(() => '```js\nfunction add(x) { return x + 1; }\n```');
  expect(await ok('record', 'root', '--tree', 'adds')).toMatchObject({ scoreBp: 10_000 });
  expect(api.billed.map(systemOf)).toEqual([ROOT]);
});

test('init seals two thirds of a table, keeps it out of git, and starts from an empty prompt', async () => {
  cli.write({ 'repo/my [1].csv': sums(30).replaceAll('Double', 'Two times') });
  const git = (...args) => execFileSync('git', args, { cwd: join(cli.dir, 'repo'), encoding: 'utf8' });
  git('init', '-q');
  expect(await ok('init', 'drawn', '--bench', 'repo/my [1].csv', MODEL)).toMatchObject({
    tasks: 10,
    sealed: { tasks: 20 },
  });
  expect(git('status', '--short')).toBe('?? .gitignore\n');
  expect(await client.files('drawn', 'root')).toEqual([{ path: 'harness/prompt.md', contents: '' }]);
});

test.each([
  [['--bench', 'code.csv', '--scorer', 'judge'], "Name the judge's model with --judge"],
  [['--bench', 'code.csv', ...JUDGE, '--model', 'judge=openai:small', ...MODEL], "that of the tree's judge"],
  [['--bench', 'code.csv', '--sealed', 'code.csv'], '2 public tasks are in code.csv too'],
  [['--bench', 'code.csv', '--harness', 'sums.csv'], 'is no prompt file'],
  [['--bench', 'slow.csv', '--scorer', 'regex'], 'does not finish'],
  [['--bench', 'long.csv', '--public'], 'has 1001. Keep a random sample'],
  [['--scorer', 'exact'], 'Name those with --bench'],
])('init refuses %j', async (args, cause) => {
  cli.write({ 'slow.csv': 'input,expected\nSay a,^(a+)+$', 'long.csv': sums(1001).replaceAll('Double', 'Long') });
  expect((await run('init', 'refused', args)).json.error.message).toContain(cause);
});
