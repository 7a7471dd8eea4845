// What goes to Harbor and comes from it, on small folders. harbor.slow.test.ts runs the real one.
import { existsSync, globSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { commandScorer } from '../../bench/scorers/command.ts';
import { trajectoryOf } from '../../cli/compare/atif.ts';
import { readTasks } from '../../cli/files/task-folders.ts';
import { openSandbox } from '../../sandbox/command/open.ts';
import { entries, scratch } from '../../sandbox/command/testing/scratch.ts';
import { answerOf, fixedRule } from '../../stats/rule.ts';
import { compareDesk, sums } from '../kits/compare.ts';
import { harborTask, MIXED_BENCH, TOOL_TRIAL, under } from '../kits/harbor/folders.ts';

const desk = await compareDesk();
const { cli } = desk;
const read = (path) => readFileSync(join(cli.dir, path), 'utf8');

describe('bench export', () => {
  const scorer = commandScorer(openSandbox({ cache: scratch() }));
  const tasksIn = async (dir) => Map.groupBy(await readTasks(join(cli.dir, dir), {}, () => {}), ({ id }) => id);
  let own;
  let exported;
  beforeAll(async () => {
    renameSync(scratch(MIXED_BENCH), join(cli.dir, 'bench'));
    symlinkSync('/nowhere', join(cli.dir, 'bench/partial/solution/link'));
    await cli.ok(['bench', 'export', 'bench', '--harbor', '--out', 'out']);
    [own, exported] = [await tasksIn('bench'), await tasksIn('out')];
  });
  const scoreIn = async (tasks, id, texts) =>
    (await scorer.score(tasks.get(id)[0], { change: entries(texts) })).scoreBp;

  test('gives each task a plain folder, and keeps its id and its prompt', () => {
    expect(readdirSync(join(cli.dir, 'out'))).toEqual(
      'double exact fix-it-s hangs json number partial regex'.split(' '),
    );
    expect([...exported.keys()].sort()).toEqual([...own.keys()].sort());
    expect(exported.get("Fix/it's")[0].prompt).toBe('# Fix the canary\nIt sings.\n');
    expect(exported.get('exact')[0].prompt).toMatch(/^Question exact\?\s+Write your answer.*\/app\/answer\.txt/);
  });

  test('stores the scorer once', () => {
    expect(statSync(join(cli.dir, 'out/exact/tests/score.mjs')).nlink).toBe(4);
  });

  test.each(["Fix/it's", 'partial', 'number', 'regex', 'double'])(
    '%s reads back with a reference that passes',
    async (id) => {
      const [task] = exported.get(id);
      expect([task.solution.run, await scorer.check(task)]).toEqual([expect.any(String), { open: [] }]);
    },
  );

  test.each([
    ['partial', { share: '.25' }, 2500],
    ['partial', { share: '' }, 0],
    ["Fix/it's", { '.hidden dir/answer': '42\n' }, 0],
  ])('%s scores %j the same on both sides', async (id, texts, scoreBp) => {
    expect([await scoreIn(own, id, texts), await scoreIn(exported, id, texts)]).toEqual([scoreBp, scoreBp]);
  });

  test.each([
    ['number', { 'answer.txt': 'With 3 boxes, that makes **$1200.00**.' }, 10_000],
    ['json', { 'answer.txt': 'Here: {"a": 1, "b": 3}' }, 5000],
    ['double', { 'solution.mjs': 'export const double = (n) => n;' }, 0],
  ])("%s scores %j as Petri's own scorer does", async (id, texts, scoreBp) => {
    expect(await scoreIn(exported, id, texts)).toBe(scoreBp);
  });

  test('takes a table, and names the tasks that have no reference', async () => {
    cli.write({ 'table.csv': 'id,input,expected\nA,One?,\\d+\na,Two?,two' });
    const { stderr } = await cli.ok(['bench', 'export', 'table.csv', '--scorer', 'regex', '--harbor', '--out', 'rows']);
    expect(stderr).toMatch(/1 task with no reference: A\n/);
    expect(globSync('*/solution', { cwd: join(cli.dir, 'rows') })).toEqual(['a-2/solution']);
  });

  test.each([
    ['data.csv --scorer judge --out new', /24 tasks cannot be exported \(1, 2, .*judge/],
    ['theirs --out new', /\(one\)\. They are Harbor's tasks already/],
    ['bench --out out', /out is not empty/],
    ['bench --out bench/new', /lies in bench/],
  ])('refuses %s, and writes nothing', async (line, message) => {
    cli.write(under('theirs/one', harborTask()));
    const { code, stderr } = await cli.run(['bench', 'export', '--harbor', ...line.split(' ')]);
    expect([code > 0, existsSync(join(cli.dir, 'new'))]).toEqual([true, false]);
    expect(stderr).toMatch(message);
  });
});

test("compare runs a command on Harbor's tasks, within each task's time", async () => {
  cli.write({
    ...under('timed/quick', harborTask({ 'instruction.md': 'echo 42 >answer' })),
    ...under('timed/slow', harborTask({ 'instruction.md': 'sleep 60', 'task.toml': '[agent]\ntimeout_sec = 2' })),
    'idle/harness.json': '{"run": "true"}',
    'obeys/harness.json': '{"run": "bash"}',
  });
  const result = await cli.json('compare idle obeys --tasks timed --runs 1 --trajectories ran'.split(' '));
  expect(result.results.map(({ b }) => b)).toEqual([[1], [0]]);
  expect(result.summary).toMatch(/limit of 2 seconds/);
  expect(JSON.parse(read('ran/b/quick/1.json')).extra).toMatchObject({ reward: 1, change: [{ text: '42\n' }] });
});

describe('--trajectories', () => {
  test('writes every trial of both sides, though they were kept, and replaces what it wrote before', async () => {
    cli.write({ 'data.csv': sums(2) });
    await desk.json('a.md b.md --runs 4 --trajectories trials');
    const { trials, calls } = await desk.json('a.md b.md --runs 2 --price 10,50 --trajectories trials');
    expect([globSync('trials/*/*/*.json', { cwd: cli.dir }).length, calls]).toEqual([trials, 0]);
    expect(JSON.parse(read('trials/a/2/1.json'))).toMatchObject({
      agent: { name: 'a.md', model_name: 'openai:small' },
      steps: [
        { step_id: 1, source: 'system', message: 'skill 1\n' },
        { step_id: 2, source: 'user', message: 'Double 1' },
        { step_id: 3, source: 'agent', message: 'no idea', metrics: { prompt_tokens: 10, completion_tokens: 20 } },
      ],
      final_metrics: { total_cost_usd: 0.0011 },
      extra: { task_id: '2', run: 1, reward: 0 },
    });
  });

  test('refuses a folder that holds something, before anything is paid', async () => {
    cli.write({ 'used/notes.txt': '' });
    const { stderr } = await desk.run('a.md b.md --trajectories used');
    expect([stderr, desk.api.requests]).toEqual([expect.stringMatching(/used is not empty/), []]);
  });

  test("puts a tool's result in the step that called it, in its own conversation", () => {
    const { steps } = trajectoryOf({ name: 'a', version: '1' }, { id: 't', prompt: 'Fix it.' }, TOOL_TRIAL);
    expect(steps.filter(({ tool_calls }) => tool_calls)).toMatchObject([
      {
        tool_calls: [
          { tool_call_id: '1', arguments: { command: 'ls' } },
          { arguments: {}, extra: { raw_arguments: '*** Patch' } },
        ],
        observation: { results: [{ source_call_id: '1', content: 'a.py' }, { extra: { is_error: true } }] },
      },
      expect.not.objectContaining({ observation: expect.anything() }),
    ]);
  });
});

describe('two jobs', () => {
  let made = 0;

  /** A run is a reward, the name of an exception, or fields of its result.json. */
  function job(tasks, { name = 'agent', total, ...shared } = {}) {
    const dir = `job${++made}`;
    const trials = Object.entries(tasks).flatMap(([task, runs]) => runs.map((run) => ({ task, run })));
    const files = trials.map(({ task, run }, i) => {
      const result = {
        task_name: task,
        task_checksum: 'c0ffee',
        started_at: new Date(1000 * i).toISOString(),
        config: { agent: { name } },
        agent_info: { name, version: '1', model_info: { name: 'small' } },
        agent_result: { n_input_tokens: null, n_output_tokens: null, cost_usd: null },
        verifier_result: { rewards: { reward: typeof run === 'number' ? run : 0 } },
        exception_info: typeof run === 'string' ? { exception_type: run, exception_message: 'It failed' } : null,
        ...shared,
        ...(typeof run === 'object' && run),
      };
      return [`t__${999 - i}/result.json`, JSON.stringify(result)];
    });
    const summary = JSON.stringify({ n_total_trials: total ?? trials.length });
    cli.write(under(dir, { 'config.json': '{}', 'result.json': summary, ...Object.fromEntries(files) }));
    return dir;
  }
  const each = (count, runs) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`t${i}`, runs]));
  const used = (n_input_tokens, cost_usd) => ({ agent_result: { n_input_tokens, n_output_tokens: 10, cost_usd } });
  const json = (a, b) => cli.json(['compare', a, b]);

  test('give the answer, the cost, the gate, the comment and the report, with no tasks and no model', async () => {
    const kwargs = { effort: 'high', api_key: 'sk-1', extra: { token: 'sk-2' } };
    const [a, b] = [
      job(each(8, [1, 1]), used(90, 0.02)),
      job(each(8, [0, 0.5]), { ...used(40, 0.01), config: { agent: { kwargs } } }),
    ];
    cli.write({ [`${b}/t__999/verifier/test-stdout.txt`]: 'FAILED <b>mean</b>' });
    expect(await json(a, b)).toMatchObject({
      ...{ verdict: 'worse', change: -0.75, tasks: 8, trials: 32, calls: 0, sameRequests: false },
      a: { score: 1, tokens: 1600, costUsd: 0.32 },
      b: { score: 0.25, tokens: 800, costUsd: 0.16 },
      cost: { verdict: 'cheaper', basis: 'money', change: -0.5 },
    });
    const { code, stdout } = await cli.run(['compare', a, b, '--gate', '--markdown', '--report', 'jobs.html']);
    expect(code).toBe(4);
    expect(stdout).toMatch(/^\*\*B is worse than A:\*\*.*costs \$0\.01 against \$0\.02.*\+ +"effort": "high"/s);
    expect(read('jobs.html')).toContain('FAILED &lt;b&gt;mean');
    expect(stdout + read('jobs.html')).not.toMatch(/sk-\d/);
  });

  test('get the answer of the one rule in a single round', async () => {
    const runs = fc.array(fc.constantFrom(0, 0.5, 1), { minLength: 3, maxLength: 3 });
    const property = fc.asyncProperty(
      fc.array(fc.record({ a: runs, b: runs }), { minLength: 1, maxLength: 9 }),
      async (tasks) => {
        const sideOf = (side) => job(Object.fromEntries(tasks.map((task, i) => [`t${i}`, task[side]])));
        const results = (rewards) =>
          rewards.map((reward) => ({ scoreBp: reward * 10_000, inputTokens: 0, outputTokens: 0 }));
        const { verdict, p } = answerOf(
          fixedRule(3),
          tasks.map(({ a, b }) => ({ a: results(a), b: results(b) })),
        );
        expect(await json(sideOf('a'), sideOf('b'))).toMatchObject({ verdict, p, results: tasks });
      },
    );
    await fc.assert(property, { numRuns: 8 });
  });

  test("never count a trial that was lost, and count an agent's own failure as 0", async () => {
    const late = {
      exception_info: { exception_type: 'AgentTimeoutError' },
      verifier_result: { rewards: { reward: 1 } },
    };
    const inStep = { step_results: [{ exception_info: { exception_type: 'ApiOverloadedError' } }] };
    const lost = ['ApiRateLimitError', 'ApiRateLimitError', 'RuntimeError', { verifier_result: null }, inStep];
    const b = job({
      t0: [...lost, 1],
      t1: [late],
      t2: ['NonZeroAgentExitCodeError'],
      t3: ['EnvironmentStartTimeoutError'],
    });
    const result = await json(job(each(4, [1])), b);
    expect(result.results.map(({ b }) => b)).toEqual([[1], [0], [0]]);
    expect(result.b.faults).toBe(2);
    expect(result.summary).toMatch(
      /Left out 6 of B's 9 trials, .*: ApiRateLimitError \(2\), RuntimeError \(1\), no reward/,
    );
    expect(result.summary).toMatch(
      /Harbor rewarded 1 trial in which B ran out of time.*one side lost every trial: t3\./s,
    );
  });

  test('may differ in their tasks and attempts, and be unfinished', async () => {
    const a = job({ t0: [0, 1, 1], t1: [1], mine: [0], edited: [{ task_checksum: 'other' }] });
    const b = job({ t0: [1], t1: [0, 1], edited: [1] }, { total: 7 });
    cli.write({ [`${b}/running/config.json`]: '{}', [`${b}/cut/result.json`]: '{"task_na' });
    const { results, summary } = await json(a, b);
    expect(results).toEqual([
      { taskId: 't0', a: [0], b: [1] },
      { taskId: 't1', a: [1], b: [0] },
    ]);
    for (const said of [
      'not finished 3 trials',
      'only one job ran: mine',
      'between the jobs: edited',
      '3 later trials',
    ])
      expect(summary).toContain(said);
  });

  test('are compared by name when every task was edited, and say so', async () => {
    const { tasks, summary } = await json(job(each(2, [0])), job(each(2, [1]), { task_checksum: 'other' }));
    expect([tasks, summary]).toEqual([2, expect.stringContaining("Every task's files changed")]);
  });

  test('state no cost that a job does not have', async () => {
    const silent = await json(job(each(2, [1])), job(each(2, [1]), used(90, 0.02)));
    expect([silent.a.costUsd, silent.cost.verdict]).toEqual([undefined, 'undecided']);
    expect(silent.summary).not.toMatch(/costs/);
    const partly = await json(
      job(each(2, [1, { agent_result: null }]), used(90, 0.02)),
      job(each(2, [1, 1]), used(90, 0.02)),
    );
    expect(partly.summary).toMatch(/costs \$0\.02 against \$0\.02 \(0%\).*rests on 4 of the 8 trials/s);
  });

  test('never pool two agents', async () => {
    const by = (name, model, reward) => ({
      config: { agent: { name, model_name: model } },
      agent_info: { name, model_info: { name: model } },
      verifier_result: { rewards: { reward } },
    });
    const mixed = job(each(2, [by('one', 'm', 0), by('two', 'm', 0.5), by('two', 'n', 1)]));
    const { stderr } = await cli.run(['compare', mixed, mixed]);
    expect(stderr).toMatch(/ran 3 agents.*\n +'job\d+#one' .*\n +'job\d+#two\/m' .*\n +'job\d+#two\/n' /);
    expect(await json(`${mixed}#one`, `${mixed}#two/n`)).toMatchObject({
      a: { score: 0 },
      b: { score: 1, model: 'n' },
    });
  });

  test.each([
    [() => [job({ other: [1] })], /No task has a score in both jobs\.\n.*only one job ran: other, t0/],
    [() => [job({})], /no finished trial/],
    [() => [job({ t0: [7] })], /has a reward of 7/],
    [() => [job({ t0: [{ verifier_result: { rewards: { a: 1, b: 0 } } }] })], /several rewards \(a, b\)/],
    [() => [job({ t0: [{ agent_info: null }] })], /t__999\/result\.json.*agent_info/],
    [() => [`${job({ t0: [1] })}#none`], /no agent named "none"/],
    [() => [job({ t0: [1] }), '--runs', '2'], /leave out --runs/],
    [() => ['a.md'], /is a Harbor job and a\.md is not/],
  ])('are refused with the cause (%#)', async (more, message) => {
    const { code, stderr } = await cli.run(['compare', job({ t0: [1] }), ...more()]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  });
});
