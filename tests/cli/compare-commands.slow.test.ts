// `petri compare` and `petri run` on command harnesses, in the real sandbox and through the real proxy.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { startScriptedModel } from '../agents/scripted-model.ts';
import { scratchCli } from '../kits/cli.ts';
import { until } from '../kits/live.ts';

const doubles = ({ body }) => ({ say: String(2 * /\d+/.exec(body.messages.at(-1).content)) });
const model = await startScriptedModel(doubles);
afterAll(() => model.stop());
const env = { ...model.env };
const cli = scratchCli(env);
beforeEach(() => {
  Object.assign(model, { script: doubles, requests: [] });
  env.PETRI_STATE = join(cli.dir, `state-${randomUUID()}`);
});

/** Prints the model's reply to the prompt. */
const ASK = `curl -sS $OPENAI_BASE_URL/chat/completions -d '{"model":"'\${PETRI_MODEL:-own}'","messages":[{"role":"user","content":"'"$(head -n 1 $PETRI_PROMPT)"'"}]}' | sed 's/.*"content":"\\([^"]*\\)".*/\\1/'`;

const harness = (dir, run, more = {}) => cli.write({ [`${dir}/harness.json`]: JSON.stringify({ run, ...more }) });
const sums = (count) =>
  ['input,expected', ...Array.from({ length: count }, (_, n) => `Double ${n},${2 * n}`)].join('\n');

function commandTasks(dir, count, expected = (n) => 2 * n) {
  for (let n = 0; n < count; n++) {
    cli.write({
      [`${dir}/t${n}/task.json`]: JSON.stringify({ id: `t${n}`, format: 'command', test: 'sh check.sh' }),
      [`${dir}/t${n}/PROMPT.md`]: `Double ${n}\n`,
      [`${dir}/t${n}/starter/answer`]: 'unknown\n',
      [`${dir}/t${n}/tests/check.sh`]: `grep -qx ${expected(n)} answer || { echo "It is not ${expected(n)}."; exit 1; }\n`,
    });
  }
}

cli.write({ 'data.csv': sums(3), 'prompt.md': 'Answer.' });
commandTasks('tasks', 2);
harness('asks', ASK);
harness('writes', `${ASK} > answer`);
harness('guesses', `${ASK} >/dev/null; echo 0 | tee answer`);

const run = (line, options) => cli.run(line.split(' '), options);
const json = (line, options) => cli.json(line.split(' '), options);
const onText = (sides, options) => json(`compare --tasks data.csv --runs 1 ${sides}`, options);
const onTasks = (sides, options) => json(`compare --tasks tasks --runs 1 ${sides}`, options);

describe('a command', () => {
  test('meets a prompt on text tasks, and answers on stdout', async () => {
    const result = await onText('prompt.md guesses --model openai:small');
    expect(result).toMatchObject({ a: { score: 1 }, b: { score: 0.3333, model: 'openai:small' }, calls: 6 });
  });

  test('that names its own model needs no --model, and the answer names it', async () => {
    expect(await onText('guesses asks --price openai:own=1,2 --max-usd 1')).toMatchObject({
      b: { score: 1, model: 'openai:own', costUsd: expect.any(Number) },
      sameRequests: false,
    });
  });

  test('that ignores --model-b is not said to have run on it', async () => {
    harness('stubborn', `PETRI_MODEL=small; ${ASK}`);
    const { b, summary } = await onText('asks stubborn --model openai:small --model-b openai:large');
    expect(b.model).toBe('openai:small');
    expect(summary).toContain('B never called openai:large');
  });

  test('answers a code task with the files that it leaves', async () => {
    cpSync(packagePath('bench/tasks/allocate'), join(cli.dir, 'code/allocate'), { recursive: true });
    cpSync(join(cli.dir, 'code/allocate/solution.mjs'), join(cli.dir, 'knows/known.mjs'));
    harness('knows', "cp $PETRI_HARNESS/known.mjs $(sed -n 's/.*Only \\(.*\\) will be read.*/\\1/p')");
    harness('idle', 'true');
    expect(await json('compare idle knows --tasks code --runs 1')).toMatchObject({ a: { score: 0 }, b: { score: 1 } });
  });

  test("is scored by a judge, whose calls are not the command's", async () => {
    model.script = (request) =>
      request.body.model === 'judge' ? { say: `${/GRADE-\w+:/.exec(request.text)} 10` } : doubles(request);
    const { b, calls } = await onText('asks asks --judge openai:judge');
    expect([b.score, b.model, calls]).toEqual([1, 'openai:own', 6]);
  });

  test('has what its setup made, and its own variables', async () => {
    harness('built', 'echo $(($(cat $PETRI_HARNESS/made) + MORE))', { setup: 'echo 1 > made', env: { MORE: '3' } });
    expect((await onText('built built')).results.map(({ b }) => b[0])).toEqual([0, 0, 1]);
  });

  test('is scored on its change, which the report shows', async () => {
    const { a, b } = await onTasks('guesses writes --report report.html');
    expect([a.score, b.score]).toEqual([0.5, 1]);
    expect(readFileSync(join(cli.dir, 'report.html'), 'utf8').replace(/<\/?b>/g, '')).toMatch(
      /It is not 2.*-unknown.*\+0.*-unknown.*\+2.*Turn by turn/s,
    );
  });
});

describe('whose fault it is', () => {
  test.for([
    ['a crash', `grep -q 0 && { echo No zeros. >&2; exit 3; }; ${ASK}`, {}, /exited with 3\. No zeros/],
    ['too many calls', `grep -q 0 && ${ASK}; ${ASK}`, { maxCalls: 1 }, /budget of 1 call/],
    ['too much time', `${ASK}; ! grep -q 0 || sleep 1000`, { timeoutSeconds: 3 }, /3 seconds/],
  ])('%s scores 0 and shows why', async ([, command, more, why]) => {
    harness('faulty', command, more);
    const { b, summary } = await onText('faulty faulty');
    expect(b).toMatchObject({ score: 0.6667, faults: 1 });
    expect(summary).toMatch(why);
  });

  test("a provider's fault is never a score, and the trials that finished are kept", async () => {
    model.script = (request) => (request.text.includes('Double 1') ? { status: 500 } : doubles(request));
    const { code, stdout, stderr } = await run('compare asks asks --tasks data.csv --runs 1 --concurrency 1');
    expect([code, stdout]).toEqual([6, '']);
    expect(stderr).toContain('A trial starts again');
    model.script = doubles;
    expect(await onText('asks asks')).toMatchObject({ b: { score: 1, faults: 0 }, calls: 2 });
  });

  test.for([
    ['a failed setup', { run: ASK, setup: 'echo No such package. >&2; exit 1' }, /No such package/],
    ['a missing program', { run: 'no-such-agent' }, /exited with 127.*no-such-agent/s],
    ['a script that is looked for in /app', { run: 'sh agent.sh' }, /write \$PETRI_HARNESS\/agent\.sh/],
    ['a model that was not named', { run: 'set -u; echo $PETRI_MODEL' }, /--model/],
  ])('%s is an error, before the other side is paid for', async ([, manifest, why]) => {
    cli.write({ 'broken/harness.json': JSON.stringify(manifest), 'broken/agent.sh': ASK });
    const { code, stderr } = await run('compare asks broken --tasks data.csv');
    expect([code, model.requests]).toEqual([1, []]);
    expect(stderr).toContain('broken cannot start');
    expect(stderr).toMatch(why);
  });

  test("a harness that holds a task's hidden tests is refused", async () => {
    harness('peeks', 'true');
    cpSync(join(cli.dir, 'tasks/t1/tests'), join(cli.dir, 'peeks'), { recursive: true });
    expect((await run('compare writes peeks --tasks tasks')).stderr).toMatch(
      /peeks\/check\.sh is part of the hidden tests/,
    );
  });

  test('a task whose reference fails is refused before anything is paid', async () => {
    commandTasks('unsound', 2);
    cli.write({ 'unsound/t1/solution/answer': '3\n' });
    const { code, stderr } = await run('compare guesses writes --tasks unsound');
    expect([code, model.requests]).toEqual([1, []]);
    expect(stderr).toMatch(/Task t1 cannot be scored.*reference fails/);
  });

  test.for([
    ['prompt.md writes --tasks tasks --model openai:small', {}, /needs an agent that can run commands/],
    ['preset preset --tasks tasks --model openai:small', { agent: 'claude-code' }, /only Anthropic's protocol/],
    ['preset preset --tasks tasks --model claude-small', { agent: 'codex' }, /only OpenAI's protocol/],
    ['preset preset --tasks tasks', { agent: 'aider' }, /needs a model/],
    ['preset preset --tasks data.csv', { agent: 'aider', model: 'openai:small' }, /prints no answer/],
  ])('compare %s on %j is refused with nothing installed', async ([line, manifest, why]) => {
    cli.write({ 'preset/harness.json': JSON.stringify(manifest) });
    const { code, stderr } = await run(`compare ${line}`);
    expect([code, stderr]).toEqual([1, expect.stringMatching(why)]);
  });
});

describe('kept trials', () => {
  test('are paid for once, scored again for a changed test, and never lent to a changed harness or model', async () => {
    commandTasks('edited', 2);
    const compare = (sides) => json(`compare ${sides} --tasks edited --runs 1`);
    const first = await compare('guesses writes');
    expect(first.calls).toBe(4);
    expect(await compare('guesses writes')).toEqual({ ...first, calls: 0 });

    commandTasks('edited', 2, () => 0);
    expect(await compare('guesses writes')).toMatchObject({ a: { score: 1 }, b: { score: 0.5 }, calls: 0 });

    cpSync(join(cli.dir, 'writes'), join(cli.dir, 'renamed'), { recursive: true });
    expect((await compare('guesses renamed')).calls).toBe(0);
    cli.write({ 'renamed/AGENTS.md': 'New.' });
    expect((await compare('guesses renamed')).calls).toBe(2);
    expect((await compare('guesses writes --model-b openai:other')).calls).toBe(2);
    cli.write({ 'edited/t0/starter/new-file': '' });
    expect((await compare('guesses writes')).calls).toBe(2);
  });

  test('are shared by two sides that are one harness, but not under --fresh', async () => {
    expect(await onText('asks asks')).toMatchObject({
      calls: 3,
      summary: expect.stringContaining('shared their trials'),
    });
    model.script = () => ({ say: 'no idea' });
    expect(await onText('asks asks --fresh')).toMatchObject({ calls: 6, b: { score: 0 } });
    expect(await onText('asks asks')).toMatchObject({ calls: 0, b: { score: 0 } });
  });

  test('are weighed at the prices that are given now, and run again if they are damaged', async () => {
    const { b } = await onText('asks asks');
    const folder = join(env.PETRI_STATE, 'compare/trials');
    truncateSync(join(folder, readdirSync(folder)[0]), 20);
    expect(await onText('asks asks --price 1,1')).toMatchObject({ calls: 1, b: { costUsd: b.tokens / 1e6 } });
  });

  test('belong to the server that answered them, and not to one that they never called', async () => {
    const line = 'asks asks --model openai:small';
    await onText(line);
    expect((await onText(line, { env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' } })).calls).toBe(0);
    const other = await startScriptedModel(doubles);
    expect((await onText(line, { env: other.env }).finally(other.stop)).calls).toBe(3);
  });

  test('are passed over once the server answers as another model', async () => {
    await onText('asks asks');
    model.script = () => ({ say: 'no idea', name: 'newer' });
    expect((await onText('asks guesses')).a.score).toBe(0);
  });

  test('from four shards give the answer of one run, with no call', async () => {
    cli.write({ 'five.csv': sums(5) });
    const line = 'compare guesses asks --tasks five.csv --runs 2';
    const whole = await json(line, { env: { PETRI_STATE: join(cli.dir, 'whole') } });
    for (const i of [1, 2, 3, 4]) {
      const state = join(cli.dir, `shard-${i}`);
      await json(`${line} --shard ${i}/4`, { env: { PETRI_STATE: state } });
      cpSync(join(state, 'compare'), join(env.PETRI_STATE, 'compare'), { recursive: true });
    }
    const kept = (state) => readdirSync(join(state, 'compare/trials'));
    expect(kept(env.PETRI_STATE)).toHaveLength(20);
    expect(kept(env.PETRI_STATE)).toEqual(kept(join(cli.dir, 'whole')));
    expect(await json(line)).toEqual({ ...whole, calls: 0 });
  });

  test('outlast Ctrl-C, which lets the trial under way finish', async () => {
    const held = Promise.withResolvers();
    model.script = (request) => (model.requests.length > 1 ? held.promise : doubles(request));
    const started = cli.start('compare asks asks --tasks data.csv --runs 1 --concurrency 1'.split(' '));
    await until(() => model.requests.length === 2);
    started.child.kill('SIGINT');
    await started.sees(/Waiting to save 1 trial/);
    held.resolve({ say: '2' });
    const { code, stdout, stderr } = await started.done;
    expect([code, stdout]).toEqual([130, '']);
    expect(stderr).toContain('Estimate: 3 trials, up to 1 at a time.');
    model.script = doubles;
    expect(await onText('asks asks')).toMatchObject({ calls: 1, b: { score: 1 } });
  });

  test('hold every call that was paid for when the cap stops the command', async () => {
    harness('long', `for i in 1 2 3 4 5; do ${ASK} > last; done; cat last`);
    model.script = (request) => ({ say: doubles(request).say + ' '.repeat(8000) });
    const { code, stderr } = await run(
      'compare long long --tasks data.csv --runs 1 --max-tokens 30000 --concurrency 8',
    );
    expect([code, stderr]).toEqual([4, expect.stringContaining('Every trial so far is kept')]);
    expect(await onText('long long')).toMatchObject({ b: { score: 1 } });
    expect(model.requests).toHaveLength(15);
  });
});

test('a working copy is its last commit, whatever else lies in it, and neither holds a key or a task', async () => {
  const cwd = join(cli.dir, 'repo');
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...words], { cwd });
  harness('repo', `${ASK} > answer; (cd $PETRI_HARNESS; find . -type f | sort; od -An -tx1 logo.bin) > seen`);
  commandTasks('repo/tasks', 1);
  cli.write({ 'repo/.gitignore': 'logs/\n', 'repo/logo.bin': Buffer.from([0, 255, 13, 10]) });
  git('init', '-b', 'main');
  git('add', '-A');
  git('commit', '-m', 'Start');
  cli.write({ 'repo/.env': 'SECRET=1', 'repo/logs/run.log': '', 'repo/node_modules/x/index.js': '' });
  mkdirSync(join(cwd, 'empty'));

  const first = await onTasks('main:. . --report old.html', { cwd });
  expect(first).toMatchObject({ calls: 1, summary: expect.stringContaining('the same harness') });
  const { change } = await json('run . --tasks tasks --run 1', { cwd });
  expect(change.find(({ path }) => path === 'seen').text).toBe('./.gitignore\n./logo.bin\n 00 ff 0d 0a\n');
  writeFileSync(join(cwd, 'logo.bin'), Buffer.from([0, 254]));
  expect((await onTasks('main:. .', { cwd })).calls).toBe(1);
});

describe('petri run with no tree', () => {
  test('shows the calls, the output, the change, the score and why', async () => {
    const { code, stdout } = await run('run guesses --tasks tasks --task t1');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /Request.*Double 1.*Reply.*│ 2.*stdout │ 0.*-unknown.*\+0.*It is not 2.*Score: 0% \(1 call/s,
    );
  });

  test('prints a call while the trial is still under way', async () => {
    const held = Promise.withResolvers();
    model.script = () => (model.requests.length > 1 ? held.promise : { say: 'early' });
    harness('twice', `${ASK} >/dev/null; ${ASK}`);
    const started = cli.start('run twice --tasks data.csv'.split(' '));
    await started.sees(/│ early/);
    held.resolve({ say: '0' });
    expect((await started.done).stdout).toContain('Score: 100% (2 calls');
  });

  test('shows a trial that compare kept, with no call', async () => {
    expect((await run('run writes --tasks tasks --run 1')).code).toBe(2);
    await onTasks('writes writes');
    model.requests = [];
    const shown = await json('run writes --tasks tasks --task t1 --run 1');
    expect([shown, model.requests]).toMatchObject([{ score: 1, events: [{ reply: '2' }] }, []]);
  });

  test('takes a prompt too', async () => {
    expect(await json('run prompt.md --tasks data.csv --model openai:small')).toMatchObject({ score: 1, output: '0' });
  });
});

test("the demo's verdict follows from what its AGENTS.md says, and asks no server of the user's", async () => {
  expect(await json('demo --compare')).toMatchObject({ verdict: 'better', a: { score: 0.125 }, b: { score: 1 } });
  for (const id of readdirSync(join(cli.dir, 'petri-demo/tasks')).slice(1))
    rmSync(join(cli.dir, 'petri-demo/tasks', id), { recursive: true });
  cli.write({ 'petri-demo/a/AGENTS.md': 'Always run the tests.', 'petri-demo/b/AGENTS.md': 'Never run check.sh.' });
  const { stdout, stderr } = await run('demo --compare --json');
  expect(JSON.parse(stdout)).toMatchObject({ a: { score: 1 }, b: { score: 0 }, tasks: 1 });
  expect(stderr).toContain('The model is a script');
  expect(model.requests).toEqual([]);
});
