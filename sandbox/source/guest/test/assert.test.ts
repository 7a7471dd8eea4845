import { expect, test } from 'vitest';
import { inEngine, inNode } from '../../../testing/compare.ts';
import { nodeSandbox } from '../../../testing/direct.ts';
import { eitherJob, testOne } from '../../../testing/jobs.ts';

const sandbox = nodeSandbox();

const EXPECTATIONS = [
  '',
  'TypeError',
  'RangeError',
  'Error',
  '/bad/',
  '/good/',
  "'a note'",
  "'bad'",
  "{ message: 'bad', code: 7 }",
  '{ message: /^b/ }',
  '{ code: 8 }',
  '{ absent: undefined }',
  '{}',
  "new TypeError('bad')",
  "new Error('bad')",
  '(e) => e.code === 7',
  '() => 1',
];
const CALLS = [
  ...EXPECTATIONS.flatMap((it) => [
    `throws(bad, ${it})`,
    `throws(() => {}, ${it})`,
    `rejects(async () => bad(), ${it})`,
  ]),
  ...['', 'TypeError', 'RangeError', '/bad/', "'a note'"].flatMap((it) => [
    `doesNotThrow(bad, ${it})`,
    `doesNotReject(async () => bad(), ${it})`,
  ]),
  ...[
    'throws(1)',
    'rejects(bad)',
    'rejects(() => 1)',
    'rejects(Promise.resolve())',
    'doesNotThrow(() => {})',
    'doesNotReject(Promise.resolve())',
  ],
  ...[
    'ok(1)',
    'ok(0)',
    'ok()',
    "ok(0, new RangeError('mine'))",
    'fail()',
    "fail('why')",
    'ifError(null)',
    'ifError(0)',
    'equal(1)',
  ],
  ...[
    "match('a', /a/)",
    "match('a', /b/)",
    'match(1, /1/)',
    "match('a', 'a')",
    "doesNotMatch('a', /a/)",
    "doesNotMatch('a', /b/)",
  ],
  ...[
    "notEqual(1, '1')",
    "notStrictEqual(1, '1')",
    'notDeepStrictEqual([0], [-0])',
    "strict.equal(1, '1')",
    "strict.deepEqual([1], ['1'])",
    'strict(0)',
    'strict.strict.notEqual(1, true)',
  ],
];

test.each(CALLS)('assert.%s ends as it does under Node', async (call) => {
  const body = `const bad = () => { throw Object.assign(new TypeError('bad'), { code: 7 }); };
    try { await assert.${call}; return 'passed'; } catch (error) { return [error.name, error instanceof assert.AssertionError && error.code]; }`;
  expect(await inEngine(body)).toBe(await inNode(body));
});

test('every member of Node’s assert is there, or says that it is not', async () => {
  const names = JSON.parse(await inEngine('return Object.keys(assert)'));
  expect(names).toEqual(expect.arrayContaining(JSON.parse(await inNode('return Object.keys(assert)'))));
});

test.each([
  [
    "assert.deepEqual(f(), { a: new Set(['x']) })",
    "Expected values to be strictly deep-equal.\n  expected: { a: Set(1) { 'x' } }\n  actual:   Map(1) { 0 => [ 1n, <empty> ] }",
  ],
  ["assert.equal(1, '1', 'my words')", "my words\n  expected: '1'\n  actual:   1"],
  ['assert.notEqual(1, 1)', 'Expected values not to be strictly equal.\n  expected: not 1\n  actual:   1'],
  [
    "assert.throws(() => { throw new Error('a'); }, /b/)",
    'The error is not the expected one.\n  expected: /b/\n  actual:   [Error: a]',
  ],
])('a failed %s shows the test, the expected value and the actual one', async (checks, shown) => {
  const { output } = await testOne(sandbox, eitherJob('module', 'const f = () => new Map([[0, [1n, ,]]])', checks));
  expect(output).toBe(`FAIL it works\nAssertionError: ${shown}\n  at test.mjs:2`);
});

test('a failure between long values says where they first differ', async () => {
  const checks =
    'const make = (odd) => Array.from({ length: 500 }, (_, i) => ({ i: i === odd ? -1 : i })); assert.deepEqual(make(400), make())';
  const { output } = await testOne(sandbox, eitherJob('module', 'const f = 1', checks));
  expect(output).toContain('first difference: actual[400].i is -1, not 400');
});
