import { describe, expect, test } from 'vitest';
import { canonical } from '../../../schema/canonical.ts';
import { nodeSandbox } from '../../testing/direct.ts';
import { eitherJob, FORMATS, testJob, testOne } from '../../testing/jobs.ts';

const sandbox = nodeSandbox();
const run = (job) => testOne(sandbox, job);

describe('a script', () => {
  test.each([
    ['an implicit global', 'function f(n) { total = n * 2; return total; }'],
    ['a cache on `global`', 'global.two = 2; const f = (n) => n * global.two;'],
    ['a function that is an implicit global', 'f = (n) => n * 2'],
    ['module.exports beside a declaration', 'const f = (n) => n * 2; module.exports = { f };'],
    ['module.exports alone', 'module.exports = { f: (n) => n * 2 };'],
    ['module.exports of the function', 'module.exports = function f(n) { return n * 2; };'],
    ['a main guard', "function f(n) { return n * 2; } if (require.main === module) throw 'main';"],
    ['a shebang, strict mode and a last comment', "#!/usr/bin/env node\n'use strict';\nconst f = (n) => n * 2 // end"],
    ['a BOM and CRLF', '\ufeffconst f = (n) =>\r\n n * 2;\r\n'],
    ['its own module and escape', 'const module = 1, escape = 2; const f = (n) => n * module * escape;'],
    [
      'a helper on a prototype',
      'Array.prototype.sum = function () { return this[0] + this[1]; }; const f = (n) => [n, n].sum();',
    ],
    [
      'a defined helper',
      "Object.defineProperty(Number.prototype, 'twice', { get() { return this * 2; } }); const f = (n) => n.twice;",
    ],
  ])('passes with %s', async (_, source) => {
    expect(await run(testJob('script', 'console.assert(f(2) === 4)', source))).toMatchObject({
      outcome: 'pass',
      output: '',
    });
  });

  test('shows the test only the listed names, live, and lets it declare its own', async () => {
    const source = 'let count = 0; const hidden = 1; function f() { count++; } function helper() { return "theirs"; }';
    const checks = `f(); console.assert(count === 1); console.assert(typeof hidden === 'undefined');
      function helper() { return 'mine'; } console.assert(helper() === 'mine'); console.assert(require('./solution').f === f);`;
    const result = await run(
      testJob('script', checks, source, { names: ['f', 'count', 'helper', 'absent', 'not a name'] }),
    );
    expect(result).toMatchObject({ outcome: 'pass', output: '', tests: 0 });
  });

  test('fails on a listed name that the solution lacks only when the test uses it', async () => {
    expect((await run(testJob('script', 'console.assert(f())', 'const g = 1'))).output).toMatch(
      /^ReferenceError: f is not defined/,
    );
  });

  test('reports every failed console.assert, with its line', async () => {
    const { output } = await run(testJob('script', "console.assert(f, 'first');\n\nconsole.assert(f)", 'const f = 0'));
    expect(output).toBe('Assertion failed: first\n  at test.js:1\nAssertion failed\n  at test.js:3');
  });

  test('may use node:test', async () => {
    const checks = "const { test } = require('node:test'); test('a', () => require('assert').ok(f));";
    expect(await run(testJob('script', checks, 'const f = 1'))).toMatchObject({ outcome: 'pass', tests: 1 });
  });
});

describe('a module', () => {
  test('imports its own files and the starter files, and its own win', async () => {
    const starter = Object.entries({
      'lib/a.mjs': "export { b } from '../b.mjs'",
      'b.mjs': 'export const b = 0',
      'c.json': '{"c":2}',
    });
    const source =
      "import { b } from './lib/a.mjs'; import data from './c.json' with { type: 'json' }; const f = b + data.c;";
    const job = eitherJob('module', source, 'assert.equal(f, 3)', {
      starter: starter.map(([path, contents]) => ({ path, contents })),
    });
    job.solutions[0].files.push({ path: 'b.mjs', contents: 'export const b = 1' });
    expect(await run(job)).toMatchObject({ outcome: 'pass', output: '' });
  });

  test('fails with the name of an export that it lacks', async () => {
    const { output } = await run(testJob('module', "import { f } from './solution.mjs'", 'export const g = 1'));
    expect(output).toContain("Could not find export 'f' in module 'solution.mjs'");
  });

  test("has its test's console.assert counted", async () => {
    const checks = "import { f } from './solution.mjs'; console.assert(true); console.assert(f);";
    const [results] = await sandbox.test([testJob('module', checks, ['export const f = 1', 'export const f = 0'])]);
    expect(results.map(({ outcome }) => outcome)).toEqual(['pass', 'fail']);
  });

  test('may be imported by a test that catches what it throws', async () => {
    const checks = "import assert from 'assert'; await assert.rejects(import('./solution.mjs'), /broken/);";
    expect(await run(testJob('module', checks, "throw new Error('broken')"))).toMatchObject({ outcome: 'pass' });
  });
});

describe.each(FORMATS)('a %s run', (format) => {
  test.each([
    ['it makes no assertion', 'f', 'The test made no assertion.'],
    ['a rejection is not handled', "assert.ok(1); Promise.reject(new Error('lost'))", 'Error: lost'],
    [
      'a timer throws',
      "assert.ok(1); setTimeout(() => { throw 'late'; }, 9); await new Promise((r) => setTimeout(r, 99))",
      "Thrown: 'late'",
    ],
    ['a microtask throws', 'assert.ok(1); queueMicrotask(() => null.x)', 'TypeError'],
    [
      'it awaits for ever',
      'assert.ok(1); await new Promise(() => {})',
      format === 'jest' ? 'timed out' : 'never settles',
    ],
    ['the test does not parse', 'assert.ok(', 'SyntaxError'],
  ])('fails when %s', async (_, checks, why) => {
    const result = await run(eitherJob(format, 'const f = 1', checks));
    expect(result).toMatchObject({ outcome: 'fail', output: expect.stringContaining(why) });
  });

  test('fails when the entry file is missing', async () => {
    const job = eitherJob(format, '', '');
    job.solutions[0].files = [];
    expect((await run(job)).output).toMatch(/^The solution has no file 'solution/);
  });

  test('gives canonical JSON whatever is logged or thrown', async () => {
    const result = await run(
      eitherJob(format, "const f = 1; console.log('\\ud800\\0'); throw new Error('x' + '😀'.repeat(9000))", ''),
    );
    expect(() => canonical(result)).not.toThrow();
  });

  test('gives the same result alone, after others and when shared', async () => {
    const job = eitherJob(format, 'const f = 1', 'assert.ok(f)');
    const [other] = eitherJob(format, 'const f = 0', '').solutions;
    const [solution] = job.solutions;
    const [[, second, third]] = await sandbox.test([
      { ...job, solutions: [other, solution, { ...solution, seed: 'another' }] },
    ]);
    expect([second, third]).toEqual(Array(2).fill(await run(job)));
  });

  test('is not shared once it draws a random number, which follows from its seed', async () => {
    const job = eitherJob(format, 'const f = Math.random()', 'console.log(f); assert.ok(f >= 0 && f < 1)');
    const solutions = ['a', 'b', 'a'].map((seed) => ({ ...job.solutions[0], seed }));
    const [[a, b, again]] = await sandbox.test([{ ...job, solutions }]);
    expect([a.outcome, again]).toEqual(['pass', a]);
    expect(b.output).not.toBe(a.output);
  });

  test('is not made once the job has used up its fuel', async () => {
    const job = eitherJob(format, 'for (;;); const f = 1', '', { fuel: 1e6 });
    const [results] = await sandbox.test([{ ...job, solutions: Array(5).fill(job.solutions[0]), fuelLeft: 2e6 }]);
    expect(results).toHaveLength(3);
  });

  test.each([
    ['fetch', "fetch('a')"],
    ['AbortController', 'assert.throws(() => new AbortController())'],
    ['the format for the locale fr', "assert.throws(() => (1).toLocaleString('fr'))"],
    ['node:fs', "try { await import('node:fs'); } catch {}"],
    ['assert.CallTracker', 'try { new assert.CallTracker(); } catch {}'],
    ['node:util.types', "assert.throws((await import('node:util')).types.isMap)"],
    ['mock.module', "(await import('node:test')).mock.module('a')"],
  ])('names %s as unsupported, even if the test catches the error', async (unsupported, checks) => {
    const result = await run(eitherJob(format, 'const f = 1', `assert.ok(f); ${checks}`));
    expect(result).toMatchObject({ outcome: 'fail', unsupported, output: expect.stringContaining('does not have') });
  });

  test('does not blame the test for what the solution lacks', async () => {
    for (const code of ['fetch', "(1).toLocaleString('fr')", "(await import('node:util')).types.isMap"]) {
      const result = await run(eitherJob(format, `const f = async () => ${code}`, 'await f()'));
      expect([result.outcome, result.unsupported]).toEqual(['fail', undefined]);
    }
  });
});

test.each([
  ['module', "import _ from 'lodash'", 'lodash'],
  ['module', "import { getTestContext } from 'node:test'", 'node:test.getTestContext'],
  ['script', "require('js-md5')", 'js-md5'],
  ['script', "require('lodash')", 'lodash'],
  ['jest', "import _ from 'lodash'", 'lodash'],
  ['jest', "try { require('node:fs'); } catch {}", 'node:fs'],
  ['jest', "jest.mock('./solution')", 'jest.mock'],
  ['jest', "test('a', () => expect(1).toMatchSnapshot())", 'snapshots'],
  ['jest', "test('a', () => jest.spyOn(Array.prototype, 'map'))", 'a spy on the frozen member map'],
  ['module', "import { test } from 'vitest'", 'vitest'],
  ['script', "require('constructor')", 'constructor'],
])('a %s test that says %s is unsupported', async (format, checks, unsupported) => {
  expect(await run(testJob(format, checks, ''))).toMatchObject({ outcome: 'fail', unsupported });
});

test('calls that overlap do not disturb each other', async () => {
  const jobs = [1, 2].map((n) =>
    testJob('script', `console.assert(f === ${n})`, ['for (;;);', 'f = 1', 'f = 2'], { fuel: 6e6 }),
  );
  const together = await Promise.all(jobs.map((job) => sandbox.test([job])));
  expect(together.flat()).toEqual(await sandbox.test(jobs));
});
