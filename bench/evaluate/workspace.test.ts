import { describe, expect, test } from 'vitest';
import { NEWEST } from './engines.ts';
import { runBody, sandbox, scripted, TASK } from './testing/scripted.ts';

describe('the workspace', () => {
  test('starts as the starter files, and its changes end up in the trace as a diff', async () => {
    const body = `const w = ctx.workspace; const start = w.files();
      w.write('./lib/a.js', 'a\\n'); w.write('b', ''); w.remove('b'); w.remove('none'); w.write('solution.js', 'new\\n');
      return [start, w.list(), w.read('lib/a.js'), w.read('b') === undefined];`;
    const solve = await runBody(body);
    expect(solve.value).toEqual([TASK.starter, ['lib/a.js', 'solution.js'], 'a\n', true]);
    expect(NEWEST.runTrace({ solve }, TASK).diff).toMatch(/\+\+\+ b\/lib\/a.js[\s\S]*-function f\(\) \{\}\n\+new/);
  });

  test.each([
    ["w.write('../a', '')", 'not a path inside'],
    ["w.write('a', 'x'.repeat(300_000))", 'the limit is 262144'],
    ["for (let n = 0; n < 70; n++) w.write('f' + n, '')", 'the limit is 64'],
    ["w.write('a', 1)", 'contents must be a string'],
  ])('refuses %s', async (step, why) => {
    const body = `const w = ctx.workspace; try { ${step} } catch (e) { return [e instanceof TypeError, e.message, w.read('a')]; }`;
    expect((await runBody(body)).value).toEqual([true, expect.stringContaining(why), null]);
  });

  test("runs the task's tests as often as its feedback allows, and their source never reaches the harness's isolate", async () => {
    const jobs = [];
    const watched = { ...sandbox, solve: (job) => jobs.push(job) && sandbox.solve(job) };
    const body = `const w = ctx.workspace; const before = w.test(); w.write('solution.js', 'const f = () => 1');
      return [await before, (await w.test()).outcome, await w.test().catch((e) => e.name), task.feedback];`;
    const { value, events } = await runBody(body, scripted(undefined, { sandbox: watched }), { feedback: 2 });
    expect(value).toEqual([
      { outcome: 'fail', output: expect.stringContaining('expected: 1') },
      'pass',
      'BudgetExceededError',
      2,
    ]);
    expect(events).toMatchObject([{ type: 'check', workspace: true }, { outcome: 'pass' }]);
    expect(JSON.stringify(jobs)).not.toContain('secret');
  });

  test('cannot be tested in a task with no feedback', async () => {
    expect((await runBody('return ctx.workspace.test().catch((e) => e.name)')).value).toBe('BudgetExceededError');
  });
});

describe('ctx.sandbox.run', () => {
  const draft = (source) =>
    `ctx.sandbox.run({ files: [{ path: task.entryFile, contents: ${JSON.stringify(source)} }], test: 'console.assert(f() === 1)' })`;

  test('gives each outcome, from a VM that is not the harness’s', async () => {
    const sources = [
      'const f = () => 1',
      'const f = () => 2',
      'for (;;);',
      'const f = () => f() + 1',
      'const f = () => mine',
    ];
    const result = await runBody(
      `Object.assign(Function('return this')(), { mine: 1 }); return Promise.all([${[...sources, ...sources].map(draft)}])`,
    );
    const outcomes = ['pass', 'fail', 'timeout', 'crash', 'fail'];
    expect(result.value.map(({ outcome }) => outcome)).toEqual([...outcomes, ...outcomes]);
    expect(result.events).toEqual(result.value.map((it) => ({ type: 'check', ...it })));
    expect(result.fuel).toBeGreaterThan(2 * TASK.fuel);
  });

  test("gives a draft the task's fuel", async () => {
    const slow = draft('function f() { for (let n = 0; n < 3e6; n++); return 1; }');
    const outcomeWith = async (fuel) => (await runBody(`return ${slow}`, scripted(), { fuel })).value.outcome;
    expect([await outcomeWith(1e7), await outcomeWith(1e8)]).toEqual(['timeout', 'pass']);
  });

  test("never runs the task's own further tests, or lends a draft their helpers", async () => {
    const hidden = {
      moreTests: [{ path: 'more.js', contents: 'throw 1' }],
      support: [{ path: 'cases.js', contents: '' }],
    };
    const jobs = [];
    const watched = { ...sandbox, test: (sent) => jobs.push(...sent) && sandbox.test(sent) };
    const { value } = await runBody(
      `return ${draft('const f = () => 1')}`,
      scripted(undefined, { sandbox: watched }),
      hidden,
    );
    expect(value.outcome).toBe('pass');
    expect(JSON.stringify(jobs)).not.toMatch(/more\.js|cases\.js|secret/);
  });
});
