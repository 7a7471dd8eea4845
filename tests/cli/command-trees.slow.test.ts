// A tree of commands with no sealed tasks, in the real sandbox and through the real proxy. The tests share one tree, in order.
import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { agentFiles, commandDesk, historyTasks, stepId, stepTable, worksAtSkill } from '../kits/command-tree.ts';
import { keyNamed } from '../kits/host.ts';
import { numbers } from '../kits/sealed.ts';

const desk = await commandDesk();
const { cli, client, model, run, json, far, paid } = desk;
beforeEach(() => Object.assign(model, { script: worksAtSkill, requests: [] }));

const refused = async (line, why, options) => {
  const { code, stderr } = await run(line, options);
  expect([code > 0, stderr]).toEqual([true, expect.stringMatching(why)]);
};
const keyOf = async (name) => (await keyNamed(name)).pub;
const INIT = '--harness agent --model openai:small --runs 1';

cli.write({ ...historyTasks('tasks', 7), ...agentFiles('better', 4) });

describe('on mined tasks', { timeout: 180_000 }, () => {
  test.for([
    ['--open', /takes no --open.*keys add --author/],
    ['--calls 5', /"maxCalls" in its harness.json/],
    ['--model fast=openai:tiny', /names its further models/],
  ])('init refuses %s', ([flag, why]) => refused(`init t ${INIT} --bench tasks ${flag}`, why));

  test('init makes no tree of a root that cannot start, or of a task that cannot be scored', async () => {
    cli.write({
      'broken/harness.json': '{"run": "no-such-program"}',
      ...historyTasks('odd', 1, undefined, { test: 'false' }),
    });
    await refused('init t --harness broken --bench odd', /q0-open cannot be scored. The reference fails/);
    await refused('init t --harness broken --bench tasks', /cannot start.*no-such-program/s);
    expect(await client.trees()).toEqual([]);
  });

  test('the root is not paid for again after compare, and its traces hold its commands and its change', async () => {
    await json('compare agent better --tasks tasks --model openai:small --runs 1');
    expect(paid()).toBe(14);
    const made = await json(`init t ${INIT} --bench tasks --solo`);
    expect(made).toMatchObject({ code: 'NOT_SCORED', policy: { patchFiles: 10, patchLines: 500 } });
    expect(await json('record root')).toMatchObject({ scoreBp: 2857, spent: { replies: 0 } });
    expect(paid()).toBe(0);
    const [won, lost] = await Promise.all([0, 1].map((n) => client.taskTrace('t', 'root', stepId(n))));
    expect(won.passes[0].diff).toContain('+the-fix-of-step-0-open');
    expect(lost.failures[0]).toMatchObject({
      output: expect.stringContaining('Step 1 is wrong'),
      events: [{ reply: 'echo a-guess-open | tee lib/1' }, { request: expect.stringContaining('It printed: a-guess') }],
    });
  });

  test('check applies the guards and starts the workspace, for nothing', async () => {
    const dir = await desk.propose('t', 4);
    expect(await json(`check ${dir}`)).toMatchObject({
      code: 'NOT_SCORED',
      reason: expect.stringContaining('7 trials'),
    });
    await refused(`record ${dir}`, /must not see them before submitting/);
    cli.write({ [`${dir}/harness/agent.sh`]: '#!/bin/sh\nexit 3\n' });
    await refused(`check ${dir}`, /cannot start.*exited with 3/s);
    cli.write(Object.fromEntries(numbers(11).map((n) => [`${dir}/harness/${n}.md`, 'More.\n'])));
    expect((await run(`check ${dir}`)).stdout).toContain('patch-too-large');
    expect(paid()).toBe(0);
  });

  test("a child is drawn afresh, once: a stopped recording goes on from its trials, though the server's address and name have changed", async () => {
    await json(`submit ${await desk.propose('t', 4)}`);
    model.script = (request) =>
      model.requests.length > 6 ? { status: 401 } : { ...worksAtSkill(request), name: 'small-2' };
    await refused('record n001 --concurrency 1 --allow-served small-2', /401/);
    expect(paid()).toBe(4);
    // The model has grown worse, at two of the tasks that are left and at one that was drawn.
    model.script = (request) => (/step [015]/.test(request.text) ? { say: 'true' } : worksAtSkill(request));
    const env = { OPENAI_BASE_URL: model.env.OPENAI_BASE_URL.replace('127.0.0.1', 'localhost') };
    const done = await json('record n001', { env });
    expect(paid()).toBe(4);
    expect(done.tasks.filter(({ outcomes }) => outcomes[0] !== 'pass').map(({ task }) => task)).toEqual(
      [0, 5].map((n) => stepId(n)),
    );
    expect(readdirSync(join(cli.dir, 'home-me/journals')).filter((name) => !name.endsWith('.lock'))).toEqual([]);
  });

  test('anyone reads the recordings with run, evals and compare, with no key and nothing run', async () => {
    const other = far('other');
    const { tasks } = await json(`run root --tasks ${stepId(1)}`, other);
    expect(tasks).toMatchObject([{ outcome: 'fail', diff: expect.stringContaining('+a-guess-open') }]);
    expect(await json('evals n001', other)).toMatchObject({ scoreBp: 7143, parentScoreBp: 2857, gained: 4, lost: 1 });
    expect(await json('compare root n001 --report r.html', other)).toMatchObject({ b: { score: 0.7143 }, calls: 0 });
    expect(readFileSync(join(cli.dir, 'r.html'), 'utf8')).toContain('Step 1 is wrong');
    expect(readdirSync(cli.dir)).not.toContain('state-other');
  });

  test.for([
    'run n001 --mode live',
    'evals n001 --mode live',
    'compare root n001 --fresh',
    'compare root better',
    'run root --tasks tasks --model openai:small',
    'replicate n001',
  ])('%s runs nothing for a stranger who has not agreed', (line) =>
    refused(line, /add --run-commands/, far('other', model.env)),
  );

  test('a live run is new on each side, and leaves the tree as it was', async () => {
    const before = await client.tree('t');
    expect(await json('evals better --against root --mode live --gate')).toMatchObject({
      scoreBp: 10_000,
      gate: { passed: true },
    });
    expect(paid()).toBe(14);
    expect((await json('run better --tasks 1 --mode live')).tasks).toMatchObject([{ outcome: 'pass' }]);
    expect([paid(), await client.tree('t')]).toEqual([1, before]);
  });

  test("a recorder agrees once, and runs only listed authors' versions", async () => {
    const [author, recorder] = [far('author'), far('first', model.env)];
    await json(`keys add --author ${await keyOf('author')} --recorder ${await keyOf('first')}`);
    await json(`verify root --solo`);
    await json(`submit ${await desk.propose('t', 3, author)}`, author);
    await refused('record n002', /add --run-commands/, recorder);
    await json(`keys remove --author ${await keyOf('author')}`);
    await refused('record n002 --run-commands', /no longer an author/, recorder);
    expect(paid()).toBe(0);
    await json(`keys add --author ${await keyOf('author')}`);
    expect(await json('record n002', recorder)).toMatchObject({ scoreBp: 8571 });
  });

  test('a replication draws both sides afresh, and the host adds them up', async () => {
    const { replication } = await json('replicate n001 --run-commands', far('other', model.env));
    expect([paid(), replication]).toMatchObject([14, { gained: 5, lost: 0 }]);
  });

  test('merge joins two versions, and checkout writes a harness that compare takes', async () => {
    const { conflicts } = await json(['merge', 'n001', 'n002', '--hypothesis', 'Both changes pass more tasks.']);
    expect(conflicts).toEqual([expect.stringMatching(/harness\/AGENTS.md$/)]);
    await json('checkout n001 winner');
    expect(statSync(join(cli.dir, 'winner/harness/agent.sh')).mode & 0o100).toBe(0o100);
    expect(await json('compare agent winner --tasks tasks --runs 1')).toMatchObject({ b: { score: 1 }, calls: 0 });
    await refused('checkout n001 alone --standalone', /needs no engine/);
    await refused('tape import agent/AGENTS.md', /recorded whole/);
  });

  test("a successor keeps its root's trials of the tasks that it keeps", async () => {
    cli.write(historyTasks('more', 8));
    const { stderr } = await cli.ok('succeed t2 --tree t --bench more'.split(' '));
    expect(stderr).toContain('Kept 7 trials from t.');
    await json('record root --tree t2');
    expect(paid()).toBe(1);
    expect((await run('fsck --tree t2')).code).toBe(0);
  });
});

describe('on other tasks', { timeout: 180_000 }, () => {
  test("a judge's grades are partial scores, and its replies reach a verifier", async () => {
    cli.write({ 'steps.csv': stepTable(numbers(3)) });
    await json('compare agent agent --tasks steps.csv --runs 1 --judge openai:judge');
    model.requests = [];
    const made = await json('init judged --harness agent --bench steps.csv --judge openai:judge --runs 1 --solo');
    expect(made.model).toBe('its-own');
    expect(await json('record root --tree judged')).toMatchObject({ scoreBp: 4667 });
    expect(await json('verify root --solo --tree judged')).toMatchObject({ status: 'accepted' });
    expect(model.requests).toEqual([]);
  });

  test("a version cannot win by a larger context than its baseline's, in compare or in a tree", async () => {
    const said = (text) => ({ say: text });
    const long = `echo ${'word '.repeat(1500)}`;
    const tooLong =
      "This model's maximum context length is 1536 tokens. However, your messages resulted in 3900 tokens.";
    const withContext = (isSmall) => {
      model.script = ({ body }) =>
        body.messages.length === 2 ? said(long) : isSmall ? { status: 400, error: tooLong } : said('Done.');
    };
    cli.write(historyTasks('cramped', 1, () => 'cramped'));
    const options = '--model openai:small --runs 1';
    withContext(true);
    await json(`compare agent agent --tasks cramped ${options}`);
    await desk.tree('cramped', '--bench cramped');
    withContext(false);
    await refused(`compare agent better --tasks cramped ${options}`, /context for openai:small is not what it was/);
    await json(`submit ${await desk.propose('cramped', 4)}`);
    await refused('record n001 --tree cramped', /context for openai:small has changed.*1,536 tokens/);
    await json('succeed roomy --tree cramped');
    expect(await json('record root --tree roomy')).toMatchObject({ spent: { replies: 2 } });
  });

  test('a code task is scored by the engine, and a further model needs its price', async () => {
    cpSync(packagePath('bench/tasks/allocate'), join(cli.dir, 'code/allocate'), { recursive: true });
    const entry = "$(sed -n 's/.*Only \\(.*\\) will be read.*/\\1/p' $PETRI_PROMPT)";
    cli.write({
      ...agentFiles('knows', 1, {
        run: `PETRI_MODEL=side $PETRI_HARNESS/agent.sh <<< hi; cp $PETRI_HARNESS/known.mjs ${entry}`,
      }),
      'knows/known.mjs': readFileSync(join(cli.dir, 'code/allocate/solution.mjs')),
    });
    await json('init coded --harness knows --bench code --model openai:small --price 1,2 --runs 1');
    await refused('record root --tree coded', /called openai:side.*--price openai:side=IN,OUT/);
    const { scoreBp, costPerTask, tokensPerTask } = await json('record root --tree coded --price openai:side=3,3');
    expect([paid(), scoreBp, costPerTask]).toEqual([1, 10_000, 3000 * tokensPerTask]);
  });

  test("a Harbor task keeps its files outside /app, its reward and its reference's word, and a huge change its score", async () => {
    cli.write({
      'harbor/half/task.toml': 'version = "1.0"\n',
      'harbor/half/instruction.md': 'Write done.\n',
      'harbor/half/environment/Dockerfile': 'FROM debian\nWORKDIR /app\nENV SHARE_OF_IT=0.5\n',
      'harbor/half/tests/test.sh':
        '#!/bin/bash\nif [ -f /app/done ]; then echo $SHARE_OF_IT; else echo 0; fi > /logs/verifier/reward.txt\n',
      'harbor/half/solution/solve.sh': '#!/bin/bash\ntouch done\n',
      'bulky/harness.json': JSON.stringify({ run: 'touch done; head -c 5000000 /dev/urandom > noise' }),
    });
    await json('init harbor --harness bulky --bench harbor --runs 1 --solo');
    expect(await json('record root --tree harbor')).toMatchObject({ scoreBp: 5000 });
    expect(await json('verify root --solo --tree harbor')).toMatchObject({ status: 'accepted' });
  });
});
