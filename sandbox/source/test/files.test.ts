import { describe, expect, test } from 'vitest';
import { nodeSandbox } from '../../testing/direct.ts';
import { FORMATS, testJob, testOne } from '../../testing/jobs.ts';

const sandbox = nodeSandbox();
const filesOf = (files) => Object.entries(files).map(([path, contents]) => ({ path, contents }));

function run(format, checks, solution, task) {
  const [entry] = Object.keys(solution);
  const job = testJob(format, checks, '', { entry, ...task });
  return testOne(sandbox, { ...job, solutions: [{ files: filesOf(solution), seed: '' }] });
}

describe.each(FORMATS)('a %s task', (format) => {
  const isScript = format === 'script';
  const load = (names, from) => (isScript ? `const ${names} = require('${from}');` : `import ${names} from '${from}';`);
  const head = (from = './f.js') => load('assert', 'node:assert/strict') + load('{ f }', from);
  const solving = (code) => `${isScript ? '' : 'export '}const f = ${code}`;

  test('runs every test file, each with a solution of its own', async () => {
    const moreTests = filesOf({
      'more/edge.test.js': `${head('../f.js')} assert.equal(f(), 1); assert.equal(f(), 2);`,
    });
    const counting = (most) => ({ 'f.js': `let n = 0; ${solving(`() => Math.min(++n, ${most})`)}` });
    const first = `${head()} assert.equal(f(), 1)`;
    const both = await run(format, first, counting(2), { moreTests });
    expect(both).toMatchObject({ outcome: 'pass' });
    expect((await run(format, first, counting(1), { moreTests })).output).toContain('at more/edge.test.js:1');
    const short = { moreTests, fuel: both.fuel - 1 };
    expect(await run(format, first, counting(2), short)).toMatchObject({ outcome: 'timeout', fuel: short.fuel });
  });

  test('fails when a later test file is left waiting', async () => {
    const moreTests = filesOf({ 'b.js': `${load('test', 'node:test')} test('t', () => new Promise(() => {}));` });
    const { output } = await run(format, `${head()} assert.ok(f)`, { 'f.js': solving('1') }, { moreTests });
    expect(output).toContain('never settles');
  });

  const support = filesOf({
    'cases.json': '\ufeff[42]',
    'check.js': `${load('assert', 'node:assert')} ${load('cases', './cases')} export const check = (n) => assert.equal(n, cases[0]);`,
  });
  const checks = `${head()} ${load('{ check }', './check')} check(f);`;

  test('loads its support files, which a solution cannot replace', async () => {
    expect(await run(format, checks, { 'f.js': solving('42') }, { support })).toMatchObject({ outcome: 'pass' });
    const planted = {
      'check.js': 'export const check = () => {}',
      'cases.json': '[0]',
      'cases.js': 'export default [0]',
      cases: '[0]',
    };
    const { output } = await run(format, checks, { 'f.js': solving('0'), ...planted }, { support });
    expect(output).toContain('expected: 42');
  });

  test.each(["import('./cases.json')", "require('./cases.json')", "(0, eval)(`import('./cases.json')`)"])(
    'hides its support files from %s in a solution',
    async (code) => {
      const body = `${load('test', 'node:test')} test('t', () => assert.rejects(f, /may load only|require is not defined/));`;
      const result = await run(format, head() + body, { 'f.js': solving(`async () => ${code}`) }, { support });
      expect(result).toMatchObject({ outcome: 'pass', output: '' });
    },
  );

  test("does not lend the test's rights to a bound eval", async () => {
    const body = `${load('test', 'node:test')} test('t', async () => assert.rejects(f(), /may load only/));`;
    const source = solving(`eval.bind(null, "import('node:assert')")`);
    expect(await run(format, head() + body, { 'f.js': source })).toMatchObject({ outcome: 'pass' });
  });

  test.skipIf(isScript)("lets a solution keep a file with a support file's path", async () => {
    const solution = { 'f.js': "export { f } from './check.js'", 'check.js': 'export const f = 42' };
    expect(await run(format, checks, solution, { support })).toMatchObject({ outcome: 'pass' });
  });

  test('runs TypeScript in the solution and the test, with lines where they were', async () => {
    const source = `\ufeffenum Step { One = 1 }\r\nclass A { constructor(private readonly n: Step) {} get() { return this.n; } }\r\n${solving('<T,>(_: T): number => new A(Step.One).get()')}`;
    const typed = (n) => `${head()}\ninterface I {}\nassert.equal(f<I>({}) as number, ${n});`;
    expect(await run(format, typed(1), { 'f.ts': source })).toMatchObject({ outcome: 'pass', output: '' });
    expect((await run(format, typed(2), { 'f.ts': source }, { testFile: 'f.test.ts' })).output).toContain(
      'at f.test.ts:3',
    );
  });

  test.each([
    ['const f: = 1', /^SyntaxError in 'f.ts': .*\(1:10\)/],
    [`const f = ${'('.repeat(1e5)}`, /too complex/],
  ])('fails, and does not throw, on TypeScript that cannot be read (%#)', async (source, why) => {
    const { outcome, output } = await run(format, head(), { 'f.ts': source });
    expect([outcome, output]).toEqual(['fail', expect.stringMatching(why)]);
  });

  test('counts the skipped tests of node:test, and runs them when it is told to', async () => {
    const skipping = `${head()} ${load('test', 'node:test')} test('a', () => assert.ok(f)); test.skip('b', () => assert.fail());`;
    expect(await run(format, skipping, { 'f.js': solving('1') })).toMatchObject({
      outcome: 'pass',
      tests: 2,
      skipped: 1,
    });
    const result = await run(format, skipping, { 'f.js': solving('1') }, { runSkipped: true });
    expect([result.outcome, result.skipped]).toEqual(['fail', undefined]);
  });

  test("has node:test's mock timers, which end with their test", async () => {
    const timed = `${head()} ${load('test', 'node:test')}
      test('a', (t) => { t.mock.timers.enable({ now: 5 }); const seen = []; f(() => seen.push(Date.now())); t.mock.timers.tick(9); assert.deepEqual(seen, []); t.mock.timers.tick(1); assert.deepEqual(seen, [15]); });
      test('b', () => new Promise(f));`;
    expect(await run(format, timed, { 'f.js': solving('(then) => setTimeout(then, 10)') })).toMatchObject({
      outcome: 'pass',
    });
  });

  test('lets a solution hash', async () => {
    const source = `${load('crypto', 'crypto')} ${solving("crypto.createHash('md5').update('a').digest('hex')")}`;
    const result = await run(format, `${head()} assert.equal(f, '0cc175b9c0f1b6a831c399e269772661')`, {
      'f.js': source,
    });
    expect(result).toMatchObject({ outcome: 'pass' });
  });
});

test.each(['module', 'jest'])('a %s import needs no extension, and may name a folder', async (format) => {
  const solution = {
    'src/f.ts': "export * from '../lib'; import type { T } from './absent';",
    'lib/index.js': 'export const f = 1',
  };
  const checks =
    "import { f } from './src/f'; console.assert(f === 1); typeof expect === 'function' && expect(f).toBe(1)";
  expect(await run(format, checks, solution)).toMatchObject({ outcome: 'pass', output: '' });
});

test.each([
  ["xtest('b', fail); xdescribe('c', () => it('d', fail));", undefined, { outcome: 'pass', tests: 3, skipped: 2 }],
  ["xit('b', fail);", true, { outcome: 'fail' }],
  ["test.skip('b', fail);", true, { outcome: 'fail' }],
  ["test.only('b', pass); test('c', fail);", true, { outcome: 'fail' }],
  ["xtest('b', pass); test.skip('c', fail);", true, { outcome: 'pass', tests: 3, skipped: 1 }],
])('a Jest file with %s and runSkipped %s gives %j', async (more, runSkipped, result) => {
  const checks = `const pass = () => expect(1).toBe(1), fail = () => expect(1).toBe(2); test('a', pass); ${more}`;
  expect(await run('jest', checks, { 'f.js': '' }, { runSkipped })).toMatchObject(result);
});

test('a file that the transpiler gives up on leaves nothing behind for the next', async () => {
  const typed = (source) => run('jest', "require('./f'); expect(1).toBe(1)", { 'f.ts': source });
  const before = await typed('class A { a = 1; }');
  expect((await typed(`class B { b = ${'<T>(a = '.repeat(40)}`)).output).toContain('too complex');
  expect(await typed('class A { a = 1; }')).toEqual({ ...before, outcome: 'pass' });
});
