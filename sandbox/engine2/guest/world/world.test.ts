import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inEngine, inNode } from '../../../testing/compare.ts';

const agrees = async (body) => {
  expect(await inEngine(body)).toBe(await inNode(body));
};
const json = JSON.stringify;

/** Checks that an expression of `x` gives what Node gives, for batches of generated values. */
function agreesOn(values, expression, numRuns = 5) {
  const batch = fc.array(values, { minLength: 40, maxLength: 40 });
  return fc.assert(
    fc.asyncProperty(batch, (all) => agrees(`return ${json(all)}.map((x) => ${expression})`)),
    { numRuns, endOnFailure: true },
  );
}

const DIGEST = '.reduce((hash, it) => (hash * 31 + it) % 1000003, 7)';
const COMPARATORS = [
  'a > b',
  'a < b ? -1 : 0',
  'a % 7 - b % 7',
  '-1',
  '1',
  'NaN',
  '(a * b) % 3 - 1',
  'calls % 11 ? a - b : b - a',
  'calls % 400 < 200 ? -1 : 1',
];

test.each(COMPARATORS)('sort makes Node’s comparisons and gives its order, for (a, b) => %s', async (comparator) => {
  // Stretches that rise and fall make long runs, which is what merging gallops over.
  const stretch = fc.tuple(fc.nat(300), fc.nat(120), fc.integer({ min: -3, max: 3 }), fc.constantFrom(1, 1, 50));
  await fc.assert(
    fc.asyncProperty(
      fc.array(stretch, { maxLength: 14, size: 'max' }),
      fc.constantFrom('Array', 'Array', 'Int32Array'),
      (stretches, type) =>
        agrees(`const items = ${type}.from(${json(stretches)}.flatMap(([from, length, step, noise]) => Array.from({ length }, (_, i) => from + i * step + (i * i * 7) % noise)));
        let calls = 0; const seen = [];
        items.sort((a, b) => { calls++; seen.push(a, b); return ${comparator}; });
        return [calls, seen${DIGEST}, items${DIGEST}];`),
    ),
    { numRuns: 12 },
  );
});

test.each([
  'const a = [3, undefined, , 1, , 2]; a.sort((x, y) => x - y); return [a, Object.keys(a)]',
  "return [[10, 9, 1].sort(), [3, , 1].toSorted((a, b) => a - b), Array.prototype.sort.call({ 0: 'b', 1: 'a', length: 2 }, (a, b) => (a < b ? -1 : 1))]",
  'try { [2n, 1n].sort((a, b) => a - b); } catch (error) { return error.name; }',
  'try { [].sort(1); } catch (error) { return error.name; }',
  ...[
    '(a, b) => a - b',
    '(a,b)=>b-a',
    'function (x, y) {\n return y - x;\n}',
    'function (a, b) { return\na - b }',
    '(a, b) => a - a',
  ].flatMap((compare) =>
    ['i', 'i % 2 ? 0 : -0', 'i === 9 ? NaN : i', 'i % 2 ? i : String(i)'].map(
      (item) =>
        `return Array.from({ length: 40 }, (_, n) => { const i = (n * 17) % 23; return ${item}; }).sort(${compare}).map((x) => (Object.is(x, -0) ? '-0' : x))`,
    ),
  ),
])('sort agrees with Node on %s', agrees);

test('localeCompare orders Latin text as Node does', async () => {
  const word = fc.string({ unit: fc.constantFrom(...'aAbBzZeéÉèñn019 _-.,!$'), maxLength: 4 });
  const options = fc.constantFrom(
    undefined,
    { numeric: true },
    { sensitivity: 'base' },
    { sensitivity: 'accent' },
    { caseFirst: 'upper' },
  );
  await agreesOn(fc.tuple(word, word, options), "x[0].localeCompare(x[1], 'en', x[2] ?? undefined)", 20);
  await agrees(
    "return Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i)).sort((a, b) => a.localeCompare(b, 'en'))",
  );
});

test('toLocaleString groups and rounds as Node does', async () => {
  const number = fc.oneof(
    fc.integer(),
    fc.integer().map((n) => n / 2000),
    fc.double({ min: -1e22, max: 1e22, noNaN: true }),
  );
  await agreesOn(
    number,
    "[x.toLocaleString('en-US'), x.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 })].join(' ').slice(0, 80)",
  );
});

// Compilers for other processors fuse multiplications, and so move Node's own last bit.
test.runIf(process.arch === 'x64')('log, log10 and hypot round as Node’s do', async () => {
  const number = fc.oneof(
    fc.nat(10_000),
    fc.double({ min: 1e-300, max: 1e300, noNaN: true }),
    fc.nat(1000).map((n) => 1 + n / 1e9),
  );
  await agreesOn(number, '[Math.log(x), Math.log10(x), Math.hypot(x, 7, 0.1)]', 20);
  await agrees(
    'return [Array.from({ length: 23 }, (_, i) => Math.log10(Number("1e" + i))), Math.log(-1), Math.hypot(), Math.hypot(NaN, 1)]',
  );
});

test('TextDecoder reads any bytes as Node does, whole or in pieces', async () => {
  const bytes = fc.array(
    fc.constantFrom(0x41, 0x80, 0x9f, 0xa0, 0xbb, 0xbf, 0xc0, 0xc3, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xff),
    { maxLength: 6 },
  );
  const pieces =
    '((d) => x.map((byte) => d.decode(Uint8Array.of(byte), { stream: true })).join("") + d.decode())(new TextDecoder())';
  await agreesOn(bytes, `[new TextDecoder().decode(Uint8Array.from(x)), ${pieces}]`, 10);
  await agreesOn(fc.string({ unit: 'binary', maxLength: 4 }), "[...new TextEncoder().encode(x + '\\ud800')]");
});

test.each([
  'const copy = structuredClone({ a: [1, , 3], b: new (class A { x = 1; })(), c: /a/g, e: new RangeError("m", { cause: 2 }) }); return [copy, Object.keys(copy.a), String(copy.c), copy.e instanceof RangeError, copy.e.cause]',
  'const bytes = Uint8Array.of(1, 2, 3); const [a, b] = structuredClone([bytes, bytes.subarray(1)]); a[1] = 9; return [...b, ...bytes]',
  'return [() => {}, Symbol(), new WeakMap(), Promise.resolve()].map((it) => { try { structuredClone({ it }); } catch (error) { return error.name; } })',
])('structuredClone agrees with Node on %s', agrees);
