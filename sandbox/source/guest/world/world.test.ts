import crypto from 'node:crypto';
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

/** Where the engine does not throw that it cannot, it must give Node's text. Gives the share that it formats. */
async function formatsAsNode(sampled, format) {
  const cases = await sampled;
  const body = (some) =>
    `return ${json(some)}.map((x) => { try { return ${format}; } catch (error) { return error.message.startsWith('The engine cannot') ? 0 : error.name; } })`;
  let formatted = 0;
  for (let at = 0; at < cases.length; at += 50) {
    const some = cases.slice(at, at + 50);
    const ours = JSON.parse(await inEngine(body(some)));
    const nodes = JSON.parse(await inNode(body(some)));
    const shown = (texts) => some.flatMap((it, i) => (ours[i] === 0 ? [] : [`${json(it)} ${texts[i]}`]));
    expect(shown(ours)).toEqual(shown(nodes));
    formatted += shown(ours).length;
  }
  return formatted / cases.length;
}

const maybe = (...values) => fc.constantFrom(...values);
const locale = maybe('en-US', 'en-US', 'en', 'en-GB', 'nl-NL', 'de-DE', 'fr');
const some = (options) => fc.record(options, { requiredKeys: [] });
const SAMPLING = { numRuns: 600, seed: 1 };

test('a date is formatted as Node formats it, or not at all', async () => {
  const digits = maybe('numeric', '2-digit');
  const day = some({
    weekday: maybe('long', 'short'),
    year: digits,
    month: maybe('numeric', '2-digit', 'long', 'short'),
    day: digits,
  });
  const clock = some({ hour: digits, minute: digits, second: digits, hour12: fc.boolean() });
  const options = fc.oneof(
    fc.constant({}),
    day,
    fc
      .subarray([0, 1])
      .chain((parts) => fc.tuple(...parts.map((i) => [day, clock][i])))
      .map((parts) => Object.assign({}, ...parts)),
    fc.tuple(fc.record({ year: digits, month: digits, day: digits })).map(([it]) => it),
    some({ dateStyle: maybe('full', 'long', 'medium', 'short'), timeStyle: maybe('medium', 'short') }),
  );
  const time = fc.noBias(fc.nat(4e6)).map((n) => n * 1_003_000);
  const cases = fc.sample(fc.tuple(time, maybe('', 'Date', 'Time'), locale, options), SAMPLING);
  const format = "new Date(x[0])['toLocale' + x[1] + 'String'](x[2], { ...x[3], timeZone: 'UTC' })";
  expect(await formatsAsNode(cases, format)).toBeGreaterThan(0.4);
});

test('a number is formatted as Node formats it, or not at all', async () => {
  const options = some({
    style: maybe('decimal', 'currency', 'currency', 'percent'),
    currency: maybe('USD', 'EUR', 'GBP', 'JPY', 'INR', 'usd'),
    currencyDisplay: maybe('symbol', 'narrowSymbol'),
    currencySign: maybe('standard', 'accounting'),
    minimumIntegerDigits: maybe(1, 2, 5),
    minimumFractionDigits: fc.nat(3),
    maximumFractionDigits: fc.nat(4),
    useGrouping: fc.boolean(),
  });
  const number = fc.oneof(
    fc.integer(),
    fc.integer({ min: -2e4, max: 2e4 }).map((n) => n / 2000),
  );
  const cases = fc.sample(fc.tuple(number, locale, options), SAMPLING);
  expect(await formatsAsNode(cases, 'new Intl.NumberFormat(x[1], x[2]).format(x[0])')).toBeGreaterThan(0.7);
});

test('the usual English formats need no options, and what is not known throws', async () => {
  const texts = await inEngine(`const date = new Date(1e12);
    const refused = [() => date.toLocaleDateString('ja'), () => date.toLocaleString('en', { timeZone: 'Asia/Tokyo' }), () => (1).toLocaleString('en', { notation: 'compact' })];
    for (const format of refused) { try { return format(); } catch (error) { assert.match(error.message, /cannot format/); } }
    return [date.toLocaleDateString('en-US'), date.toLocaleDateString('en-US', { weekday: 'long' }), date.toLocaleString(),
      new Intl.DateTimeFormat().format(date), [-1234.5, null].toLocaleString('en-US', { style: 'currency', currency: 'USD' })];`);
  expect(JSON.parse(texts)).toEqual(['9/9/2001', 'Sunday', '9/9/2001, 1:46:40 AM', '9/9/2001', '-$1,234.50,']);
});

test('URL parses and resolves as Node does', async () => {
  const from = (...pieces) => fc.array(maybe(...pieces), { maxLength: 3 }).map((it) => it.join(''));
  const url = fc
    .tuple(
      maybe('http://', 'HTTPS://', 'https:', 'file://', 'git://', 'mailto:', '', '', '//', ' ws:\\\\'),
      maybe('', '', 'u@', 'u:p w@'),
      maybe('a.b', 'A.com', '127.1', '0x7f.0.0.1', '1.2.3.999', '[0:0::1]', '[1:0:0:2:0:0:0:3]', 'a b', ''),
      maybe('', '', ':80', ':0443', ':', ':x', ':70000'),
      from('/', '/a', '/..', '/.', '/%2E', '/é x', '\\', '{'),
      from('?', '?a=1', "&b='+%zz", '#', '#é`'),
    )
    .map((parts) => parts.join(''));
  const base = maybe(null, 'https://h:1/a/b?q#f', 'git://h/a/b');
  const read = '((u) => u && [u.href, u.origin, u.host, u.pathname, u.search, u.hash, [...u.searchParams]].join(" "))';
  expect(
    await formatsAsNode(fc.sample(fc.tuple(url, base), SAMPLING), `${read}(URL.parse(x[0], x[1] ?? undefined))`),
  ).toBe(1);
});

test('Buffer reads and writes every encoding as Node does', async () => {
  const encoding = maybe('utf8', 'UTF-8', 'hex', 'base64', 'base64url', 'latin1', 'ascii', 'utf16le');
  const text = fc.string({ unit: maybe(...'aF09+/-_ é'), maxLength: 7 });
  const cases = fc.sample(fc.tuple(text, encoding, encoding), SAMPLING);
  expect(await formatsAsNode(cases, 'Buffer.from(x[0], x[1]).toString(x[2])')).toBe(1);
});

test.each([
  "const u = new URL('http://a.b/c?d=1'); u.searchParams.append('e f', 'é&'); u.port = 81; u.pathname = 'x y'; u.hash = 'h'; u.protocol = 'https'; u.username = 'm@'; const first = u.href; u.search = 'z=1'; u.host = 'c:443'; return [first, u, u.searchParams.get('z')]",
  "const p = new URLSearchParams({ b: 1, a: 2 }); p.append('b', 3); p.sort(); const all = p.getAll('b'); p.set('b', 4); p.delete('a'); return [all, p + '', p.size, p.has('b', '4'), p.get('a')]",
  "try { new URL('nowhere'); } catch (error) { return [error.name, error.code]; }",
  "assert.notDeepStrictEqual(new URL('a:b'), new URL('a:c')); assert.deepStrictEqual(new URL('a:b'), new URL('a:b')); return 1",
  "const b = Buffer.alloc(8, 'ab'); b.writeUInt16BE(258, 1); b.slice(6)[0] = 0; b.write('é', 7); return [b, b.readInt32LE(), b.indexOf('ba'), Buffer.concat([b, b], 9), Buffer.byteLength('é'), b.equals(Buffer.from(b)), Buffer.compare(b, b.subarray(1))]",
  "/(\\d+)-(x)?/.test('a 12- b'); const seen = [RegExp.$1, RegExp.$2, RegExp.lastMatch, RegExp.leftContext, RegExp[\"$'\"]]; /(z)/.test('a'); seen.push(RegExp.$1); 'ab'.replace(/(.)/g, '$1'); seen.push(RegExp.$1); 'cd'.match(new RegExp('(c)')); return [...seen, RegExp.$1]",
])('the engine agrees with Node on %s', agrees);

test.each(['md5', 'sha1', 'sha256', 'SHA512'])('the hash %s and its HMAC are Node’s', async (name) => {
  const digests = (crypto, name) => [
    crypto.createHash(name).update('é'.repeat(99)).update(Uint8Array.of(1)).update('ff', 'hex').digest('hex'),
    crypto.createHmac(name, 'key').update('').digest('base64'),
    crypto.createHash(name).digest().length,
  ];
  expect(await inEngine(`return (${digests})(require('crypto'), '${name}')`)).toBe(json(digests(crypto, name)));
});
