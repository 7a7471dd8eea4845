import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inEngine, inNode } from '../../../testing/compare.ts';

// Values are written as source text, so that each side builds its own. Few leaves make near misses common.
const LEAVES =
  `0|-0|1|NaN|1n|''|'1'|true|false|null|undefined|Symbol.for('a')|Math.abs|new Date(0)|new Date(1)|/a/|/a/g|Object(1)|Object('1')
  |Object(true)|new Error('a')|new Error('b')|new TypeError('a')|new Error('a', { cause: 1 })|Uint8Array.of(1)|Int8Array.of(1)|Uint8Array.of(2)
  |Float64Array.of(0)|Float64Array.of(-0)|Float64Array.of(NaN)|Uint8Array.of(1).buffer|new ArrayBuffer(1)|new DataView(new ArrayBuffer(1))
  |new WeakSet()|[]|[,]|[undefined]|({})|new A()|Object.create(null)`
    .split('|')
    .map((leaf) => leaf.trim());

const SHAPES = [
  (a, b) => `[${a}, ${b}]`,
  (a, b) => `({ a: ${a}, b: ${b} })`,
  (a, b) => `({ b: ${b}, a: ${a} })`,
  (a, b) => `({ a: ${a}, [Symbol.for('b')]: ${b} })`,
  (a, b) => `Object.assign(new A(), { a: ${a}, b: ${b} })`,
  (a, b) => `Object.assign([${a}], { b: ${b} })`,
  (a, b) => `new Set([${a}, ${b}])`,
  (a, b) => `new Set([${b}, ${a}])`,
  (a, b) => `new Map([[${a}, ${b}]])`,
  (a, b) => `new Map([['a', ${a}], [{}, ${b}]])`,
  (a, b) => `cyclic({ a: ${a}, b: ${b} })`,
];

/** Two values built alike, but for a leaf or a shape here and there. */
const { pair } = fc.letrec((tie) => {
  const mostlySame = (choices) => {
    const one = fc.constantFrom(...choices);
    return fc.oneof({ weight: 3, arbitrary: one.map((it) => [it, it]) }, fc.tuple(one, one));
  };
  const nested = fc
    .tuple(mostlySame(SHAPES), tie('pair'), tie('pair'))
    .map(([shapes, a, b]) => [0, 1].map((side) => shapes[side](a[side], b[side])));
  return { pair: fc.oneof({ maxDepth: 2 }, mostlySame(LEAVES), nested) };
});

const verdicts = (method, pairs) => `class A {}
  const cyclic = (value) => Object.assign(value, { self: value });
  return [${pairs.map(([a, b]) => `() => assert.${method}(${a}, ${b})`)}].map((check) => { try { check(); return 1; } catch { return 0; } });`;

async function disagreements(method, pairs) {
  const [engine, node] = (await Promise.all([inEngine, inNode].map((run) => run(verdicts(method, pairs))))).map((it) =>
    JSON.parse(it),
  );
  expect(new Set(node)).toEqual(new Set([0, 1]));
  return pairs.filter((_, i) => engine[i] !== node[i]);
}

test.each(['deepEqual', 'deepStrictEqual'])('%s agrees with Node on nested values', async (method) => {
  const agrees = async (pairs) => {
    // Node 24.16's loose comparison lets anything match an array element that is expected to be null.
    const sound = pairs.filter(([, expected]) => method !== 'deepEqual' || !/\[null\b|, null\]/.test(expected));
    expect(await disagreements(method, sound)).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(fc.array(pair, { minLength: 200, maxLength: 200 }), agrees), {
    numRuns: 8,
    endOnFailure: true,
  });
});

test.each(['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual', 'notEqual'])(
  '%s agrees with Node on every two leaves',
  async (method) => {
    expect(
      await disagreements(
        method,
        LEAVES.flatMap((a) => LEAVES.map((b) => [a, b])),
      ),
    ).toEqual([]);
  },
);

test('partialDeepStrictEqual agrees with Node', async () => {
  const values = [
    '{ a: 1 }',
    '{ a: 1, b: { c: 2, d: 3 } }',
    '{ b: { c: 2 } }',
    '{}',
    '[1, 2, 3]',
    '[1, 3]',
    '[3, 1]',
    '[{ a: 1, b: 2 }]',
    '[{ a: 1 }]',
    'new Set([1, {}])',
    'new Set([{}])',
    'new Map([[1, 2], [3, 4]])',
    'new Map([[3, 4]])',
    '1',
    "'1'",
  ];
  expect(
    await disagreements(
      'partialDeepStrictEqual',
      values.flatMap((a) => values.map((b) => [a, b])),
    ),
  ).toEqual([]);
});

test('loosely, only null and undefined match an element that is expected to be null', async () => {
  expect(
    await inEngine(
      verdicts(
        'deepEqual',
        ['[1]', '[{}]', '[undefined]'].map((actual) => [actual, '[null]']),
      ),
    ),
  ).toBe('[0,0,1]');
});
