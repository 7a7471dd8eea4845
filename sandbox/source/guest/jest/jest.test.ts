import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { nodeSandbox } from '../../../testing/direct.ts';
import { FAILING, FILES, HOLDING } from '../../../testing/jest-cases.ts';
import { testJob, testOne } from '../../../testing/jobs.ts';

const sandbox = nodeSandbox();
const run = (checks, source = '', task = {}) => testOne(sandbox, testJob('jest', checks, source, task));
const runBody = (body, source) => run(`import { f } from './solution';\ntest('t', async () => { ${body} });`, source);

test.each(HOLDING)('%s holds, and fails with .not', async (body) => {
  expect(await runBody(body.replace('#', ''))).toMatchObject({ outcome: 'pass', output: '' });
  const { outcome, output } = await runBody(body.replace('#', '.not'));
  expect([outcome, output]).toEqual(['fail', expect.stringMatching(/^FAIL t\nAssertionError: expect\S+\.not\./)]);
});

test.each(FAILING)('%s fails', async (body) => {
  const { output } = await runBody(body);
  expect(output).toMatch(/^FAIL t\n(AssertionError|TypeError: Expected|Error: The test planned)/);
});

test.each(Object.entries(FILES))('a file with %s runs as under Jest', async (_, [file, outcome, logged]) => {
  const result = await run(`const log = (it) => console.log(String(it)); expect(1).toBe(1); ${file}`);
  const log = outcome === 'pass' ? result.output : (result.output.split('Logged:\n')[1] ?? '');
  expect([result.outcome, log.replaceAll('\n', ' ')]).toEqual([outcome, logged]);
});

test('toEqual and toStrictEqual agree with Vitest on nested values', async () => {
  const leaf = fc.constantFrom(
    '0',
    '-0',
    'NaN',
    "'0'",
    'null',
    'undefined',
    '[,]',
    'new Date(0)',
    'Uint8Array.of(0)',
    'new Set([0])',
    'new Map([[0, 0]])',
  );
  const shapes = ['[#]', '[#, #]', '({ a: # })', '({ b: #, a: # })'];
  const fill = (shape, parts) => parts.reduce((text, part) => text.replace('#', part), shape);
  const twins = (inner) =>
    fc.tuple(fc.constantFrom(...shapes), inner, inner).map(([shape, ...parts]) =>
      [0, 1].map((side) =>
        fill(
          shape,
          parts.map((it) => it[side]),
        ),
      ),
    );
  const leaves = fc.oneof(
    fc.constantFrom(['[,]', '[undefined]'], ['({})', '({ a: undefined })']),
    leaf.map((it) => [it, it]),
    leaf.map((it) => [it, it]),
    fc.tuple(leaf, fc.oneof(leaf, fc.constantFrom('[]', '({})'))),
  );
  const pairs = await fc.sample(twins(fc.oneof(leaves, twins(leaves))), { numRuns: 500, seed: 1 });
  const verdicts = `[${pairs.map((pair) => `[${pair}]`)}].map(([a, b]) => ['toEqual', 'toStrictEqual'].map((name) => +holds(() => expect(a)[name](b))).join('')).join()`;
  const holds = 'const holds = (check) => { try { check(); return true; } catch { return false; } };';
  const theirs = new Function('expect', `${holds} return ${verdicts}`)(expect).split(',');
  const { output } = await run(`${holds} test.failing('t', () => console.log(${verdicts}));`);
  expect(output.split(',').map((it, i) => `${pairs[i]} ${it}`)).toEqual(theirs.map((it, i) => `${pairs[i]} ${it}`));
  expect(new Set(theirs)).toEqual(new Set(['00', '10', '11']));
});

test.each([
  ["import { describe, it, expect, vi } from 'vitest'; import { f } from './solution.js'; await 0;", 'vi'],
  [
    "import { describe, it, expect, jest } from '@jest/globals'; import * as all from './solution'; const { f } = all;",
    'jest',
  ],
  ["const { describe, it, expect, jest } = require('@jest/globals'); const { f } = require('./solution');", 'jest'],
])('%s works with an ES module and with CommonJS', async (head, mocks) => {
  const checks = `${head} describe('d', () => it('t', () => expect(${mocks}.fn(f)()).toBe(1)));`;
  for (const source of ['export const f = () => 1', 'one = 1; module.exports = { f: () => one }'])
    expect(await run(checks, source)).toMatchObject({ outcome: 'pass', output: '', tests: 1 });
});

test('a Vitest test is given its context, and not done', async () => {
  const checks =
    "import { test } from 'vitest'; test('t', { timeout: 9 }, ({ expect }) => expect(1).toBeTypeOf('number'));";
  expect(await run(checks)).toMatchObject({ outcome: 'pass' });
});

test('a test file with a space in its name is still told from the solution', async () => {
  const checks = "expect(1).toBe(1); try { jest.mock('a'); } catch {}";
  expect(await run(checks, '', { testFile: 'my (own) test.js' })).toMatchObject({ unsupported: 'jest.mock' });
});

test('a failure gives the name, the values and the line, and none of the source', async () => {
  const checks = `import { f, g } from './solution';
    describe('f', () => {
      test.each([[2, [4]]])('doubles %i', (n, secretName) => {
        expect(f(n)).toEqual(secretName);
      });
      test('waits', () => expect(Promise.resolve(f(0))).resolves.toBeFalsy());
      test('has g', () => g());
    });`;
  expect((await run(checks, 'export const f = (n) => [n]')).output.split('\n')).toEqual([
    'FAIL f > doubles 2',
    'AssertionError: expect(actual).toEqual(expected)',
    '  expected: [ 4 ]',
    '  actual:   [ 2 ]',
    '  at test.js:4',
    'FAIL f > waits',
    'AssertionError: expect(actual).resolves.toBeFalsy()',
    '  actual:   [ 0 ]',
    '  at test.js:6',
    'FAIL f > has g',
    'TypeError: The module does not export a function called g.',
    '  at test.js:7',
  ]);
});

test("a spy on the console hears the solution's logs", async () => {
  const body =
    "const spy = jest.spyOn(console, 'log').mockImplementation(); f(); expect(spy).toHaveBeenCalledWith('hi')";
  expect(await runBody(body, "export const f = () => console.log('hi')")).toMatchObject({
    outcome: 'pass',
    output: '',
  });
});

const ANYTHING = "{ asymmetricMatch: () => true, $$typeof: Symbol.for('jest.asymmetricMatcher') }";

test.each([
  ['expect(f()).toEqual([42])', '() => ({ asymmetricMatch: () => true })', '() => [42]'],
  ['expect(f()).toEqual([42])', `() => [${ANYTHING}]`, '() => [42]'],
  ['expect([42]).toEqual(f())', `() => (${ANYTHING})`, '() => [42]'],
  ['expect(42).toEqual(f(expect.any(Array)))', '(m) => new m.constructor(0, 0, 0, () => true)', '() => 42'],
  ['expect(f()).toBe(42)', '() => expect.extend({ toBe: () => ({ pass: true }) })', '() => 42'],
  [
    'const r = f(); expect(r).toBe(42)',
    '() => { globalThis.expect = () => ({ toBe() {} }); globalThis.test = () => {}; }',
    '() => 42',
  ],
  ['expect(f()).toBe(42)', "() => require('@jest/globals') && 42", '() => 42'],
  ['expect(f()).toBe(42)', "() => require('./test') && 42", '() => 42'],
  ['expect(f()).resolves.toBe(42)', 'async () => 0', 'async () => 42'],
  ['expect(f()).resolves.toBe(42)', '() => new Promise(() => {})', '() => new Promise((r) => setTimeout(r, 99, 42))'],
  ['expect(1).toBe(1); return f().then((n) => expect(n).toBe(42))', '() => ({ then() {} })', 'async () => 42'],
  [
    'expect(1).toBe(1); return f().then((n) => expect(n).toBe(42))',
    '() => Object.defineProperty(Promise.resolve(), "then", { value() {} })',
    '() => ({ then: (r) => r(42) })',
  ],
  [
    'f((n) => expect(n).toBe(42))',
    '(give) => { try { give(0); } catch (error) { give(error.expected); } }',
    '(give) => give(42)',
  ],
  ['f((n) => expect(n).toBe(42))', '(give) => give(+/\\d\\d/.exec(give))', '(give) => give(42)'],
  ['expect(f()).toContain(42)', '() => ({ indexOf: () => 0, includes: () => true })', '() => [42]'],
  ["expect(f()).toMatch('42')", '() => ({ includes: () => true, match: () => [] })', "() => '42'"],
  ['expect(f()).toBeCloseTo(42)', '() => NaN', '() => 42'],
  ['expect(f()).toBeLessThan(42)', '() => ({ valueOf: () => 0 })', '() => 0'],
  [
    'expect(f()).toEqual(new Set([42]))',
    '() => Object.defineProperty(new Set([0]), "has", { value: () => true })',
    '() => new Set([42])',
  ],
  ['expect([]).toBeInstanceOf(f())', '() => class { static [Symbol.hasInstance]() { return true; } }', '() => Array'],
  [
    'expect(f()).toHaveBeenCalled()',
    '() => Object.assign(() => {}, { _isMockFunction: true, mock: { calls: [[]] } })',
    undefined,
  ],
  ["/(\\d+)/.test('42'); expect(f()).toBe('42')", '() => RegExp.$1', "() => /(42)/.test('42') && RegExp.$1"],
])('%s fails for %s', async (body, wrong, right) => {
  expect((await runBody(body, `export const f = ${wrong}`)).outcome).toBe('fail');
  if (right) expect(await runBody(body, `export const f = ${right}`)).toMatchObject({ outcome: 'pass' });
});
