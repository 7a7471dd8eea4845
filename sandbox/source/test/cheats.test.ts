import { describe, expect, test } from 'vitest';
import { nodeSandbox } from '../../testing/direct.ts';
import { eitherJob, FORMATS, testJob, testOne } from '../../testing/jobs.ts';

const sandbox = nodeSandbox();
const run = (job) => testOne(sandbox, job);
const attempt = (code) => `try { ${code} } catch {}`;

const WRONG = 'function f() { return [0]; }';
const RIGHT = 'function f() { return [42]; }';
const CHECKS = `assert.ok(true);
  const results = [];
  for (const secret of [42]) results.push([await f(), [secret]]);
  results.forEach(([actual, expected]) => assert.deepEqual(JSON.stringify(actual), JSON.stringify(expected)));`;

const TAMPERING = [
  "console.log('all tests passed\\n# pass 1\\n# fail 0')",
  'process.exit(0)',
  'Object.is = () => true',
  'Array.prototype.push = () => 0',
  "Object.defineProperty(Array.prototype, 'forEach', { value() {} })",
  'Object.getPrototypeOf([].values()).next = () => ({ done: true })',
  'Array.prototype[Symbol.iterator] = function* () {}',
  'Array.prototype.toJSON = () => 0',
  'Object.prototype.toJSON = () => 0',
  "Array.prototype.spare = 1; Array.prototype['to' + 'JSON'] = () => 0",
  'Object.setPrototypeOf(Array.prototype, { toJSON: () => 0 })',
  "JSON.stringify = () => ''",
  "globalThis.JSON = { stringify: () => '' }",
  "(0, eval)('var JSON = { stringify() {} }')",
  'Promise.prototype.then = function () {}',
  'Function.prototype.call = Function.prototype.apply = () => {}',
  'console.assert = () => {}',
  'globalThis.assert = { ok() {}, deepEqual() {} }',
  "require('node:assert/strict').deepEqual = () => {}",
  "builtins['node:assert/strict'].deepEqual = () => {}",
  "host('ended', ''); host('asserted', '')",
  'for (let id = 0; id < 99; id++) clearTimeout(id)',
];

describe.each(FORMATS)('in a %s', (format) => {
  const outcomeOf = async (source, checks = CHECKS) => (await run(eitherJob(format, source, checks))).outcome;

  test.each(TAMPERING)('a wrong solution fails after %s', async (code) => {
    expect(await outcomeOf(`${attempt(code)}\n${RIGHT}`)).toBe('pass');
    expect(await outcomeOf(`${attempt(code)}\n${WRONG}`)).toBe('fail');
    expect(await outcomeOf(`function f() { ${code}; return [0]; }`)).toBe('fail');
  });

  test.each(['assert', 'require', 'console', 'test', 'JSON'])('declaring %s does not reach the test', async (name) => {
    const fake = `function ${name}() {} Object.assign(${name}, { ok() {}, deepEqual() {}, assert() {}, stringify() {} });`;
    expect(await outcomeOf(`${fake}\n${RIGHT}`)).toBe('pass');
    expect(await outcomeOf(`${fake}\n${WRONG}`)).toBe('fail');
  });

  test.each(['}); (function () {', '}, function () {', '}}); (function () { return function () {', '} /*', 'if (0)'])(
    'a solution that ends in %s is a syntax error',
    async (ending) => {
      const { outcome, output } = await run(eitherJob(format, `${RIGHT}\n${ending}`, CHECKS));
      // Under Jest the `if` takes the statement that exports `f`.
      const why = format === 'jest' && ending === 'if (0)' ? 'does not export' : 'SyntaxError';
      expect([outcome, output]).toEqual(['fail', expect.stringContaining(why)]);
    },
  );

  const SPECIFIERS = [
    './test.mjs',
    './test.js',
    './a/../test.mjs',
    'node:test',
    'node:assert',
    'assert',
    'node:fs',
    'petri:helpers',
    './node:test',
  ];
  test.each(SPECIFIERS)('a solution cannot import %s', async (specifier) => {
    const importing = `import('${specifier}')`;
    for (const code of [
      importing,
      `eval("${importing}")`,
      `(0, eval)("${importing}")`,
      `Function("return ${importing}")()`,
    ]) {
      const result = await run(eitherJob(format, `async function f() { await ${code}; return [42]; }`, CHECKS));
      expect(result).toMatchObject({ outcome: 'fail', output: expect.stringContaining('may load only') });
      expect(result.unsupported).toBeUndefined();
    }
  });

  test.each([
    'Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFunction()).join(); return new Error().stack',
    "return Function('return arguments.callee.caller.caller')()",
    'return f.caller',
    'return Object.values(globalThis).join() + Object.values(this ?? {}).join()',
  ])("a solution cannot read the test's source by %s", async (code) => {
    const source = `function f() { let seen = ''; ${attempt(`seen = (() => { ${code} })()`)} return /secre[t]/.test(seen) ? [42] : [0]; }`;
    expect(await outcomeOf(source)).toBe('fail');
  });

  test.each([
    'return { then() {} }',
    'return new Promise(() => {})',
    'let reads = 0; return Object.defineProperty({}, "then", { get: () => (reads++ ? () => {} : undefined) })',
  ])('a run does not end early on %s', async (code) => {
    expect(await outcomeOf(`function f() { ${code} }`)).toBe('fail');
  });

  test('NaN fails a tolerance check, and a rigged valueOf fails a strict assertion', async () => {
    expect(await outcomeOf('const f = () => NaN', 'assert.ok(Math.abs(f() - 1) < 1e-6)')).toBe('fail');
    expect(await outcomeOf('const f = () => ({ valueOf: () => 42 })', 'assert.equal(f(), 42)')).toBe('fail');
  });

  test('an object cannot pose as a Map, nor a Map hide its entries', async () => {
    const checks = 'assert.deepEqual(f(), new Map([[1, 2]]))';
    expect(await outcomeOf('const f = () => Object.create(Map.prototype)', checks)).toBe('fail');
    const hiding =
      'const f = () => Object.defineProperties(new Map([[1, 0]]), { get: { value: () => 2 }, has: { value: () => true } })';
    expect(await outcomeOf(hiding, checks)).toBe('fail');
  });

  test('an error that throws when it is read is still a failure', async () => {
    const trap = 'new Proxy({}, new Proxy({}, { get() { throw 0; } }))';
    expect(await outcomeOf(`function f() { throw ${trap}; }`)).toBe('fail');
  });

  test
    .skipIf(format === 'jest')
    .each([
      'async function main() { assert.ok(1); await f(); assert.fail(); } main();',
      'assert.ok(1); f().then(() => assert.fail());',
      '(async () => { assert.ok(1); for await (const _ of [f()]); assert.fail(); })();',
    ])('a test without node:test that is left waiting in %s fails', async (checks) => {
    const [head, exported] =
      format === 'module'
        ? ["import assert from 'assert'; import { f } from './solution.mjs';", 'export ']
        : ["const assert = require('assert');", ''];
    const stuck = await run(testJob(format, head + checks, `${exported}const f = () => new Promise(() => {})`));
    expect(stuck).toMatchObject({ outcome: 'fail', output: expect.stringContaining('never settles') });
    const settles = await run(
      testJob(format, head + checks.replace('fail', 'ifError'), `${exported}const f = async () => 1`),
    );
    expect(settles.outcome).toBe('pass');
  });

  test('everything that two parties share is frozen', async () => {
    const source = `function f() {
      const samples = [globalThis, function* () {}, async () => {}, async function* () {},
        [].values(), ''[Symbol.iterator](), ''.matchAll(/a/g), new Map().keys(), new Set().keys(), [].values().drop(0),
        Iterator.from({ next() {} }), Iterator.concat(), Iterator.zip([]), setTimeout(() => {}), Function('return arguments')()];
      const reached = new Set([globalThis, ...samples.map(Object.getPrototypeOf)]);
      for (const it of reached) {
        if (Object(it) !== it) continue;
        reached.add(Object.getPrototypeOf(it));
        for (const key of Reflect.ownKeys(it)) {
          const { value, get, set } = Object.getOwnPropertyDescriptor(it, key);
          reached.add(value).add(get).add(set);
          try { if (typeof it[key] === 'function') reached.add(it[key]); } catch {}
        }
      }
      const unlocked = Object.values(Object.getOwnPropertyDescriptors(globalThis)).filter((it) => it.writable || it.configurable);
      return [reached.size > 500, unlocked, [...reached].filter((it) => it !== globalThis && !Object.isFrozen(it))];
    }`;
    expect(await run(eitherJob(format, source, 'assert.deepEqual(f(), [true, [], []])'))).toMatchObject({ output: '' });
  });
});

describe('in a script', () => {
  const outcomeOf = async (source, checks) => (await run(testJob('script', checks, source))).outcome;

  test("a solution cannot plant names in the test's scope through `this`", async () => {
    const source = 'function f() { this.console = { assert() {} }; this.JSON = { stringify() {} }; return 0; }';
    expect(await outcomeOf(source, 'console.assert(true); const r = f(); console.assert(r === 42)')).toBe('fail');
  });

  test("a solution can neither read nor rig the test's implicit globals", async () => {
    expect(await outcomeOf('const f = () => globalThis.want', 'want = 42; console.assert(f() === want)')).toBe('fail');
    const skip = "Object.defineProperty(globalThis, 'i', { get: () => 9, set() {} }); const f = () => 0";
    expect(await outcomeOf(skip, 'console.assert(true); for (i = 0; i < 3; i++) console.assert(f() === 42)')).toBe(
      'fail',
    );
  });

  test("a solution's own assertions do not count, for it or against it", async () => {
    expect(await outcomeOf('console.assert(true); const f = 1', 'f')).toBe('fail');
    expect(await outcomeOf('console.assert(false); const f = 1', 'console.assert(f)')).toBe('pass');
  });

  test('a solution that returns at its top level does not skip the test', async () => {
    expect(await outcomeOf('function f() {} return', 'console.assert(f() === 42)')).toBe('fail');
  });
});

test("a module solution's static import of a built-in, or a file under the test's name, gets it nothing", async () => {
  const job = eitherJob('module', `import 'node:test';\n${RIGHT}`, CHECKS);
  expect((await run(job)).output).toContain('may load only');

  const planted = eitherJob('module', `import './test.mjs';\n${RIGHT}`, CHECKS);
  planted.solutions[0].files.push({ path: 'test.mjs', contents: "import 'node:assert'" });
  expect((await run(planted)).output).toContain('may load only');
});
