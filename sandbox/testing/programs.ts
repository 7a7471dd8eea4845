// Bodies of an async function, each with the outcome that it must have anywhere that untrusted code runs.

const deep = (wrap, use) => `let v = []; for (let i = 0; i < 1e5; i++) v = ${wrap}; ${use}`;

export const ENDLESS = [
  'while (true) {}',
  'for (;;) { try { while (true) {} } finally { continue; } }',
  'await (async () => { for (;;) await 0; })()',
  'await new Promise(() => { for (;;); })',
  "/^(a+)+$/.test('a'.repeat(50) + 'b')",
  'Array(2 ** 32 - 1).indexOf(1)',
  "const s = 'x'.repeat(4e6); for (;;) s.toUpperCase()",
  'for (;;) (7n ** 300000n).toString()',
  "for (;;) console.log('line')",
  'await new Promise(() => setInterval(() => {}, 1))',
  'await new Promise(() => { const again = () => queueMicrotask(again); again(); })',
  'const fork = (n) => n ? fork(n - 1) + fork(n - 1) : 1; fork(100)',
  'const b = new Uint8Array(8e6); for (;;) b.copyWithin(1, 0)',
  'throw { get message() { for (;;); }, __proto__: Error.prototype }',
];

export const CRASHING = [
  "'x'.repeat(2 ** 29)",
  'new Array(1e9).fill(0)',
  'const all = []; for (;;) all.push(new Array(1000).fill(0))',
  "try { 'x'.repeat(2 ** 29); } catch {}",
  'try { new ArrayBuffer(2 ** 31 - 1); } catch {}',
  'const r = () => r() + 1; r()',
  'const r = () => { try { r(); } catch {} }; r()',
  'const r = () => [1].map(r); r()',
  'const r = async () => r(); await r()',
  'function* r() { yield* r(); } [...r()]',
  'function R() { new R(); } new R()',
  'const o = { get a() { return o.a; } }; o.a',
  "JSON.parse('['.repeat(1e5))",
  "(() => {}).constructor('('.repeat(1e5))",
  "new RegExp('(?:'.repeat(1e5))",
  deep('new Proxy(v, {})', 'v.x'),
  deep('[v]', 'JSON.stringify(v)'),
  deep('[v]', 'v.flat(Infinity)'),
  deep('[v]', 'String(v)'),
  deep('[v]', 'structuredClone(v)'),
];

/** Each returns true. */
export const ORDINARY = [
  "class E extends Error { constructor() { super(); this.name = 'E'; this.message = 'm'; } } return String(new E()) === 'E: m'",
  "const counts = {}; counts['constructor'] = 1; counts.toString = 2; counts.valueOf = 3; return Object.keys(counts).length === 3",
  "function P() {} P.prototype = Object.create(Error.prototype); P.prototype.constructor = P; P.prototype.toString = () => 'p'; return new P() + '' === 'p'",
  "console.log('a', { b: [1] }); console.error(new Error('c')); console.table([]); console.assert(false); return true",
  'const a = { m: new Map([[1, new Set([new Date(5)])]]), u: Uint16Array.of(7) }; a.a = a; const b = structuredClone(a); return b !== a && b.a === b && +[...b.m.get(1)][0] === 5 && b.u[0] === 7',
  "return new TextEncoder().encode('é😀').join() === '195,169,240,159,152,128' && new TextDecoder().decode(Uint8Array.of(195, 169)) === 'é'",
  "const seen = []; setTimeout(() => seen.push('c'), 2); setTimeout(() => seen.push('b')); queueMicrotask(() => seen.push('a')); await new Promise((r) => setTimeout(r, 3)); return seen.join('') === 'abc'",
  'const start = Date.now(); await new Promise((r) => setTimeout(r, 86_400_000)); return Date.now() - start === 86_400_000',
  'let n = 0; await new Promise((r) => { const t = setInterval(() => { if (++n === 3) r(clearInterval(t)); }, 5); }); setInterval(() => n++, 1).unref(); return n === 3',
  'const depth = (n) => (n ? depth(n - 1) + 1 : 0); return depth(1000) === 1000',
  `const [a, b] = [37, 41].map((m) => Array.from({ length: 500 }, (_, i) => 'line ' + (i % m)));
   const t = Array.from({ length: 501 }, () => Array(501).fill(0));
   for (let i = 1; i <= 500; i++) for (let j = 1; j <= 500; j++) t[i][j] = a[i - 1] === b[j - 1] ? t[i - 1][j - 1] + 1 : Math.max(t[i - 1][j], t[i][j - 1]);
   return t[500][500] === 452`,
  "return [3, 1, 2].sort((a, b) => a > b).join() === '3,1,2'",
  'return Array.from({ length: 1e5 }, (_, i) => (i * 7919) % 100003).sort((a, b) => a - b)[0] === 0',
  "return new Date().toISOString() === '2026-01-01T00:00:00.000Z' && new Date(2020, 5, 1).getTimezoneOffset() === 0",
  "Error.stackTraceLimit = 50; const e = {}; Error.captureStackTrace(e); return typeof e.stack === 'string'",
  'for (let i = 0; i < 3e4; i++) { const cycle = { big: new ArrayBuffer(4096) }; cycle.self = cycle; } return true',
  'return await Promise.race([new Promise(() => {}), true])',
  'return new Uint8Array(Float64Array.of(0 / 0, Math.sqrt(-1), Infinity - Infinity).buffer).join() === Array(3).fill([0, 0, 0, 0, 0, 0, 248, 127]).join()',
];
