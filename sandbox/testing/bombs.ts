const chain = (count, line) => Array.from({ length: count }, (_, i) => line(i + 1, i)).join('\n');
const nested = (count, open, core, close = '') => open.repeat(count) + core + close.repeat(count);
const DIGIT = "type D = '0' | '1' | '2' | '3' | '4' | '5' | '6' | '7' | '8' | '9';";

/** Small files that would keep TypeScript or the type stripper busy for minutes, or overflow a stack. */
export const TYPE_BOMBS = {
  'unions of template literals': `${DIGIT}\n${chain(80, (i) => `export type T${i} = \`${i}\${D}\${D}\${D}\${D}\` | \`x${i}\${D}\${D}\${D}\${D}\`;`)}`,
  'a literal type that doubles': `type T0 = 'ab';\n${chain(40, (i, h) => `type T${i} = \`\${T${h}}\${T${h}}\`;`)}`,
  'a template type that doubles': `type T0 = \`a\${number}b\`;\n${chain(40, (i, h) => `type T${i} = \`\${T${h}}\${T${h}}\`;`)}`,
  'an enum string that doubles': `enum E { A0 = 'ab',\n${chain(40, (i, h) => `A${i} = A${h} + A${h},`)} }`,
  instantiations: `type T0<X> = [X];\n${chain(40, (i, h) => `type T${i}<X> = T${h}<[X, 0]> | T${h}<[X, 1]>;`)}`,
  relations: `${DIGIT}
    type Left<K> = K extends string ? { a: [K]; b: 1 } : never;
    type Right<K> = K extends string ? { a: [K | 'x'] } : never;
    export const f = (x: Left<\`\${D}\${D}\${D}\${D}\`>): Right<\`\${D}\${D}\${D}\${D}\`> => x;`,
  'spreads of unions': `const c = Math.random() > 0.5;
    ${chain(60, (n) => `export const x${n} = { ${chain(15, (i) => `...(c ? { a${i}: 1, n: ${n} } : { b${i}: '', m: 1 }),`)} };`)}`,
  'control flow': `export function f(n: number) { ${chain(60, (i) => `let v${i} = null;`)}
    ${chain(60, (i) => `while (n > ${i}) { v${i} = v${(i % 60) + 1} ?? ${i};`)} ${chain(3000, (i) => `if (v${(i % 60) + 1}) n++;`)} ${'}'.repeat(60)} }`,
  'nested brackets': `export const x = ${nested(50_000, '[', '', ']')};`,
  'nested types': `export type T = ${nested(20_000, 'Array<', 'string', '>')};`,
  'a long chain of calls': `export const x = ''${'.trim()'.repeat(20_000)};`,
  'a long chain of aliases': `${chain(5000, (i, h) => `export const a${h} = () => a${i}();`)}\nconst a5000 = () => 1;`,
  'a nested regular expression': `export const x = /${nested(50_000, '(', 'a', ')')}/;`,
  'arrow functions in defaults': `export const x = ${nested(40, '(a: unknown = ', '1', ') => 0')};`,
};
