// Every matcher of Jest 29 is tried on the same values here and in the real `expect`, with and without `.not`.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { nodeSandbox } from '../../../testing/direct.ts';
import { testJob, testOne } from '../../../testing/jobs.ts';

const sandbox = nodeSandbox();
const list = (text) => text.split(/\s*[|\n]\s*/).filter(Boolean);

const SHARED = `class A { x = 1; } class B { x = 1; } class List extends Array {} class Oops extends Error {}
  class Got { get x() { return 1; } } class Bag { constructor(...items) { this.items = items; } *[Symbol.iterator]() { yield* this.items; } }
  const S = Symbol('s'), ONE = {}, noop = () => {};
  const more = (value, fields) => Object.assign(value, fields);
  const cycle = (value) => more(value, { self: value });
  const caused = (message, cause) => new Error(message, { cause });
  const mock = (...calls) => {
    const made = jest.fn((first) => { if (first === 'throw') throw 1; return first; });
    for (const args of calls) try { made(...args); } catch {}
    return made;
  };`;

const PLAIN = list(`undefined | null | 0 | -0 | 1 | 1.004 | NaN | Infinity | -1 | 1n | '' | '1' | 'x' | true | S | noop
  ONE | [] | [1] | new Number(1) | new String('x')`);
const ERRORS =
  list(`new Error('x') | new TypeError('x') | new Oops('x') | new Error('xy') | more(new Error('x'), { code: 1 })
  caused('x', new Error('a')) | caused('x', new Error('b')) | caused('x', 'a') | caused('x', caused('a', new Error('c')))`);
const OBJECTS =
  list(`({}) | ({ x: 1 }) | ({ x: 2 }) | ({ x: undefined }) | ({ x: 1, y: [1] }) | ({ x: { y: 1, z: 2 } }) | ({ x: { y: 1 } })
  ({ x: {} }) | ({ [S]: 1 }) | ({ length: 1, 0: 1 }) | ({ message: 'x' }) | new A() | new B() | new Got() | Object.create({ x: 1 })
  more(Object.create(null), { x: 1 }) | Object.defineProperty({}, 'x', { value: 1 }) | cycle({}) | ({ x: new Set([1]) }) | ({ x: new Set([2]) })
  [,] | [undefined] | [1, 2] | [2, 1] | [{ x: 1 }] | [{ x: 1, y: 2 }] | [new A()] | List.of(1) | more([1], { x: 1 }) | [NaN]
  new Date(0) | new Date(1) | new Date(NaN) | /x/ | /x/g | new Set() | new Set([1]) | new Set([2]) | new Set([[1], [1]]) | new Set([[1], [2]])
  more(new Set([1]), { x: 1 }) | new Map() | new Map([[1, 2]]) | new Map([[1, 3]]) | new Map([[{}, [1]]]) | new WeakMap() | Promise.resolve()
  Uint8Array.of(1) | Uint8Array.of(2) | Int8Array.of(1) | Float64Array.of(0) | Float64Array.of(-0) | Uint8Array.of(1).buffer | Uint8Array.of(2).buffer
  new DataView(Uint8Array.of(1).buffer) | new DataView(Uint8Array.of(2).buffer) | new Bag(1) | new Bag(2) | [1].values() | [2].values()`);
const VALUES = [
  ...list("undefined | null | 0 | -0 | NaN | 1 | 1n | 'x' | noop | new Number(1) | new String('x')"),
  ...OBJECTS,
  ...ERRORS.slice(0, 7),
];
const NESTED =
  list(`undefined | null | 1 | 'x' | 'xy' | noop | new Number(1) | new String('x') | 1n | S | ({}) | ({ x: 1 }) | ({ x: undefined })
  ({ x: new Set([2]) }) | new A() | new Got() | [] | [1] | [,] | [1, [2]] | [new Set([2])] | new Set([1]) | new Error('x') | 1.004 | Infinity`);
const PATTERNS = [
  ...list(
    'anything() | any(Number) | any(String) | any(Object) | any(Function) | any(Array) | any(A) | any(BigInt) | any(Symbol) | any()',
  ),
  ...list(`arrayContaining([]) | arrayContaining([1]) | arrayContaining([[2]]) | arrayContaining([undefined]) | arrayContaining(1)
    arrayContaining([new Set([1])]) | objectContaining({}) | objectContaining({ x: 1 }) | objectContaining({ x: undefined })
    objectContaining({ length: 1 }) | objectContaining({ x: new Set([1]) }) | objectContaining(1) | stringContaining('y') | stringContaining(/x/)
    stringMatching('^x$') | stringMatching(/y/g) | stringMatching(1) | closeTo(1) | closeTo(1, 3) | closeTo(Infinity) | closeTo('1') | closeTo(1, '1')`).flatMap(
    (pattern) => [pattern, `not.${pattern}`],
  ),
].map((pattern) => `expect.${pattern}`);
const THROWERS = [
  ...[...ERRORS, ...list("'x' | 1 | undefined | null | ({ message: 'x' }) | ({ x: 1 })")].map(
    (it) => `() => { throw ${it}; }`,
  ),
  ...list("noop | 1 | new Error('x')"),
];
const THROWN = [
  ...list(
    "| 'x' | '' | 'Object' | /^x$/ | Error | TypeError | Oops | ({ message: 'x' }) | ({}) | null | 1 | undefined",
  ),
  ...ERRORS,
  ...list('expect.any(Error) | expect.objectContaining({ code: 1 })'),
];
const MOCKS =
  list(`mock() | mock([]) | mock([1]) | mock([undefined]) | mock([1, undefined]) | mock([1], [[2]]) | mock(['throw'], [1])
  mock([1], ['throw']) | mock([new Set([1])]) | mock([{ x: undefined }]) | noop | undefined`);
const ARGUMENTS = ['', ...list('undefined | 1 | 1, undefined | [2] | new Set([2]) | ({}) | expect.anything()')];
const COUNTS = list("0 | 1 | 2 | -1 | 1.5 | '1' | undefined | 1n");
const NTH = COUNTS.flatMap((n) => [n, `${n}, 1`, `${n}, [2]`]);
const NONE = ['', 'undefined', '1'];
const PATHS =
  list(`'x' | 'x.y' | 'x.y', 1 | 'x', undefined | 'x', 1 | 'x', { y: 1 } | 'y[0]' | ['x', 'y'] | [] | [0] | 0 | '' | 'x.' | '.x' | 'a.b'
  'length' | 'length', 2 | 'x.length', 2 | 'toString' | [S] | 'z', undefined | 'x.y', undefined`);
const OWNERS = [
  ...OBJECTS.slice(0, 17),
  ...list(
    "({ 'a.b': 1 }) | ({ '': { x: 1 } }) | ({ x: { '': 1 } }) | ({ x: null }) | ({ x: 'a' }) | [1] | 'a' | 1 | null",
  ),
];
const HOLDERS = [
  ...PLAIN,
  ...list(
    "'x1' | [NaN] | [-0] | [ONE] | [,] | [[1]] | new Set([1]) | new Map([[1, 2]]) | ({ length: 1, 0: 1 }) | new Bag(1)",
  ),
];

/** Matchers, the values that they are given, and their arguments. */
const TRIALS = [
  ['toEqual toStrictEqual toMatchObject', VALUES, VALUES],
  ['toEqual toStrictEqual', NESTED, PATTERNS],
  [
    'toEqual toStrictEqual toMatchObject',
    ['({})', '({ x: 1 })', '({ x: undefined })'],
    PATTERNS.map((it) => `{ x: ${it} }`),
  ],
  [
    'toBe toBeCloseTo toBeGreaterThan toBeGreaterThanOrEqual toBeLessThan toBeLessThanOrEqual',
    PLAIN.slice(0, 12),
    [...PLAIN.slice(0, 12), '1, 3', '1, 0'],
  ],
  ['toBeDefined toBeUndefined toBeNull toBeNaN toBeTruthy toBeFalsy', PLAIN, NONE],
  ['toBeInstanceOf', NESTED, list('Object | Array | Number | Error | A | noop | 1')],
  [
    'toContain toContainEqual',
    HOLDERS,
    list("undefined | 0 | 1 | NaN | '1' | '' | ONE | [1] | [1, 2] | /x/ | expect.any(Number)"),
  ],
  ['toHaveLength', HOLDERS, COUNTS],
  ['toMatch', PLAIN, list("'x' | '' | '.' | /x/ | /./g | 1 | undefined")],
  ['toHaveProperty', OWNERS, PATHS],
  ['toThrow toThrowError', THROWERS, ['', ...THROWN]],
  ['toHaveBeenCalled toBeCalled toHaveReturned toReturn', MOCKS, NONE],
  ['toHaveBeenCalledTimes toBeCalledTimes toHaveReturnedTimes toReturnTimes', MOCKS, COUNTS],
  ['toHaveBeenCalledWith toBeCalledWith toHaveBeenLastCalledWith lastCalledWith', MOCKS, ARGUMENTS],
  ['toHaveReturnedWith toReturnWith toHaveLastReturnedWith lastReturnedWith', MOCKS, ARGUMENTS],
  ['toHaveBeenNthCalledWith nthCalledWith toHaveNthReturnedWith nthReturnedWith', MOCKS, NTH],
  ...['resolves', 'rejects'].map((settling) => [
    `${settling}.toThrow ${settling}.toEqual`,
    [
      ...list(
        "new Error('x') | caused('x', new Error('a')) | 'x' | ({ message: 'x' }) | undefined | () => { throw new Error('x'); }",
      ).flatMap((it) => [`Promise.resolve(${it})`, `Promise.reject(${it})`]),
      ...list("async () => 'x' | async () => { throw new Error('x'); } | 'x' | ({ then: (give) => give('x') })"),
    ],
    ['', ...list("'x' | Error | new Error('x') | caused('x', new Error('a'))")],
  ]),
].flatMap(([names, ...values]) => names.split(' ').map((name) => [name, ...values]));

/** Where Jest does not look at what a value holds, so that a wrong one passes. docs/sandbox.md lists these. */
const STRICTER = [
  /\.buffer\)?\)\.to\w*Equal\(.*\.buffer/,
  /\(new Set\(\[\[1], \[1]]\)\)\.to.*\(new Set\(\[\[1], \[2]]/,
  /new Set\(\[2.*Containing.*new Set\(\[1/,
  /toMatchObject\((\(\{ x: |more\()?(new (Set|Map|WeakMap|DataView|Number|String|Bag)|\/x|Promise|\w+Array\.|\[\d]\.values)/,
  /toMatchObject\(\(\{ x: \{} }/,
  /'a'.*toHaveProperty\('(x\.)?length', 2/,
];

/** The body of a function that gives a letter for each pair: T if the matcher holds, F if its negation does, or else E. */
const verdictsOf = (name, actuals, args) => `${SHARED}
  const [matcher, settling] = ${JSON.stringify(name.split('.').reverse())};
  async function holds(actual, args, not) {
    try {
      const value = actual();
      if (value instanceof Promise) value.catch(noop);
      const subject = settling ? expect(value)[settling] : expect(value);
      await (not ? subject.not : subject)[matcher](...args());
      return true;
    } catch (error) {
      expect(() => { throw error; }).toThrow();
      return false;
    }
  }
  let verdicts = '';
  for (const actual of [${actuals.map((it) => `() => (${it})`)}])
    for (const args of [${args.map((it) => `() => [${it}]`)}])
      verdicts += (await holds(actual, args, true)) ? 'F' : (await holds(actual, args, false)) ? 'T' : 'E';
  return verdicts;`;

/** Three letters to a character, since a test's output is cut at a few KB. */
const PACK =
  "verdicts.replace(/.{1,3}/g, (three) => String.fromCharCode(48 + [...three].reduce((n, it, i) => n + ('EFT'.indexOf(it) << 2 * i), 0)))";
const unpack = (text) =>
  [...text].flatMap((char) => [0, 2, 4].map((shift) => 'EFT'[((char.charCodeAt(0) - 48) >> shift) & 3]));

// In a process of its own, since Vitest and Jest keep their matchers in one global.
const IN_JEST = `const { expect } = require('expect');
  Error.stackTraceLimit = 0;
  const bodies = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
  const run = (body) => new (async () => {}).constructor('expect', 'jest', body)(expect, require('jest-mock'));
  Promise.all(bodies.map(run)).then((verdicts) => console.log(JSON.stringify({ verdicts, names: Object.keys(expect(0)) })));`;
const bodies = TRIALS.map((trial) => verdictsOf(...trial));
const real = JSON.parse(execFileSync(process.execPath, ['-e', IN_JEST], { input: JSON.stringify(bodies) }));

test.each(TRIALS.map((trial, n) => [...trial, n]))(
  '%s gives the verdicts of Jest 29',
  async (name, actuals, args, n) => {
    const [body, theirs] = [bodies[n], real.verdicts[n]];
    const file = `test('t', async () => { const verdicts = await (async () => { ${body} })(); console.log(${PACK}); }, 1e9);`;
    const { outcome, output } = await testOne(sandbox, testJob('jest', file, '', { fuel: 1e9 }));
    expect(outcome, output).toBe('pass');
    const ours = unpack(output);
    const cases = actuals.flatMap((actual) => args.map((given) => `expect(${actual}).${name}(${given})`));
    const isStricter = (text, i) =>
      STRICTER.some((pattern) => pattern.test(text)) && ours[i] + theirs[i] === (text.includes('.not.') ? 'TF' : 'FT');
    const differing = cases.flatMap((text, i) =>
      ours[i] === theirs[i] || isStricter(text, i) ? [] : [`${text}: ${ours[i]}, not ${theirs[i]}`],
    );
    expect(differing).toEqual([]);
  },
);

test('no matcher of Jest 29 is left out', () => {
  const tried = new Set(TRIALS.map(([name]) => name));
  const theirs = real.names.filter((name) => !['not', 'resolves', 'rejects'].includes(name));
  expect(theirs.filter((name) => !tried.has(name))).toEqual([]);
});
