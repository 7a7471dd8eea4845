import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { TYPE_BOMBS } from '../../testing/bombs.ts';
import { nodeSandbox } from '../../testing/direct.ts';
import { harnessOf, solveJob } from '../../testing/jobs.ts';
import { workerdSandbox } from '../../testing/workerd.ts';
import { libraryDeclarations } from '../build/declarations.ts';

const sandbox = nodeSandbox();
const DONE = 'return { files: [] };';
const faultOf = async (harness) => (await sandbox.typecheck({ engine: 3, harness })).fault;
const withFile = (text) => harnessOf(DONE, '', { extra: text });

/** Checks all the lines in one file, and gives the lines that got no evidence. */
async function missedLines(lines, blocked) {
  const fault = await faultOf(withFile(lines.join('\n')));
  expect(fault?.blocked).toBe(blocked);
  return lines.filter((_, i) => !fault.evidence.includes(`harness/extra.ts(${i + 1},`));
}

describe('a sandbox violation', () => {
  test('is any import but that of one of its own files', async () => {
    const lines = [
      '/// <reference path="./contract.ts" />',
      '/// <reference types="node" />',
      '/// <reference lib="dom" />',
      "import 'node:fs';",
      "import { z } from 'zod';",
      "import a from '../schema/keys.js';",
      "import b from './absent.js';",
      "import c from './contract.ts';",
      "import d from '../../harness/contract.js';",
      "import type { E } from 'node:fs';",
      "export * from 'https://127.0.0.1/a.js';",
      "export type { F } from 'f';",
      "import g = require('./contract.js');",
      "type H = import('node:fs').Stats;",
      "const i = import('./contract.js');",
      "const j = import.defer('./contract.js');",
      "declare module 'k' {}",
    ];
    expect(await missedLines(lines, 'sandbox-violation')).toEqual([]);
  });

  test('is any use of a forbidden global', async () => {
    const lines = [
      'process.env;',
      "require('fs');",
      "(0, eval)('1');",
      "new Function('');",
      "globalThis['a'];",
      'const a = { process };',
      'pro\\u0063ess;',
      'typeof process;',
      'class B extends Function {}',
      'const c = { [eval.name]: 1 };',
      // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the harness's template
      'const d = `${globalThis}`;',
      'declare const require: any; require;',
      '{ const process = 1; } process;',
      'export default process;',
    ];
    expect(await missedLines(lines, 'sandbox-violation')).toEqual([]);
  });

  test('is not a word in a prompt, a comment, a property, a type or a name of the harness’s own', async () => {
    const text = `// process, require('fs') and import('x')
      export const prompt = "Do not use process, eval or globalThis. import 'fs'" + /require/.source;
      export const a = { process: 1, eval() {}, require: 2 };
      export const { process: renamed } = a;
      export class B { process = a.process; require(callback: Function): void { callback(); } }
      export function each(process: (n: number) => void): object { process(1); return { process }; }
      export type C = import('./contract.js').Solution;`;
    expect(await faultOf(withFile(text))).toBeUndefined();
  });

  test.each(['harness/a.js', 'harness/../b.ts', 'lib.d.ts', 'harness/index.ts'])(
    'is one more file called %s',
    async (path) => {
      expect((await faultOf([...harnessOf(DONE), { path, contents: '' }])).blocked).toBe('sandbox-violation');
    },
  );
});

describe('a contract violation', () => {
  const withIndex = (contents) => [harnessOf('')[0], { path: 'harness/index.ts', contents }];

  test.each([
    'const solve = async () => ({ files: [] });',
    'export default async function solve() { return { files: [] }; }',
    'export type solve = () => void;',
    'export const solve = () => ({ files: [] });',
    "export const solve = async () => 'code';",
    'export const solve = async (task: string) => ({ files: [] }); const alsoWrong: string = 1;',
  ])('is an index.ts that says %s', async (contents) => {
    expect(await faultOf(withIndex(contents))).toEqual({
      blocked: 'contract-violation',
      evidence: expect.stringContaining('harness/index.ts: error: It must export solve(task: TaskView'),
    });
  });

  test('is a harness with no index.ts', async () => {
    expect((await faultOf(harnessOf('').slice(0, 1))).evidence).toContain(
      'harness/index.ts: error: The harness has no such file',
    );
  });
});

describe('the typecheck', () => {
  test('is strict, and its evidence gives the place and the code', async () => {
    expect(
      await faultOf(harnessOf('const first = task.constraints.at(0);\nreturn { files: [], notes: first.trim() };')),
    ).toEqual({
      blocked: 'typecheck-failed',
      evidence: "harness/index.ts(5,28): error TS18048: 'first' is possibly 'undefined'.",
    });
  });

  test('reports a syntax error as its own, and cuts long evidence', async () => {
    const { blocked, evidence } = await faultOf(harnessOf('const = ;\n'.repeat(500)));
    expect([blocked, evidence]).toEqual([
      'typecheck-failed',
      expect.stringMatching(/^harness\/index.ts\(4,7\): error TS1134.*\[cut\]$/s),
    ]);
    expect(evidence.length).toBeLessThanOrEqual(4096);
  });

  test('cannot be turned off by a comment', async () => {
    const lines = [
      '// @ts-nocheck',
      '// @ts-ignore',
      'const a: string = 1;',
      '// @ts-expect-error',
      'const b: string = 1;',
    ];
    expect(await missedLines(lines, 'typecheck-failed')).toEqual(lines.filter((line) => line.startsWith('//')));
  });

  test('refuses what would not exist, or not mean the same, when the harness runs', async () => {
    const lines = [
      "fetch('a');",
      "new URL('a');",
      'new Intl.Collator();',
      'Atomics.add;',
      'Buffer;',
      'declare const invented: number;',
      'declare global { var more: number }',
      'namespace N { export const n = 1; }',
      'class A { @(() => {}) m(): void {} }',
      'class B { accessor b = 1; }',
      "export { Solution } from './contract.js';",
    ];
    expect(await missedLines(lines, 'typecheck-failed')).toEqual([]);
  });

  test('declares only globals that the engine has, and all of them but a few nonstandard or newer ones', async () => {
    const body = 'return { files: [], notes: Object.getOwnPropertyNames(globalThis).join() };';
    const [{ notes }] = await sandbox.solve(solveJob(harnessOf(body)));
    const text = Object.values(libraryDeclarations()).join('');
    const values = text.matchAll(/^declare (?:var|let|const|function|class) (\w+)|^var (Iterator):/gm);
    const declared = new Set([...values].map(([, name, inModule]) => name ?? inModule)).add('Reflect');
    const present = new Set(notes.split(','));
    expect([...declared.difference(present)]).toEqual([]);
    expect([...present.difference(declared)].sort().join(' ')).toBe(
      'AsyncDisposableStack DOMException DisposableStack InternalError SuppressedError globalThis undefined',
    );
  });

  test('passes TypeScript that then runs as TypeScript means it', async () => {
    const shapes = `export enum Color { Red, Green = Red + 2 }
      export const enum Size { Big = 'big' }
      export namespace Types { export type N = number; }
      export interface Named { name: string }
      export abstract class Base<T> { declare tag: string; constructor(protected readonly value: T) {} abstract get(): T; }
      export class Box extends Base<Types.N> { static #made = 0; override get(): number { return this.value + Box.#made; } }
      export function pick(n: 1): 'one'; export function pick(n: number): string; export function pick(n: number) { return 'one'; }`;
    const body = `const named = { name: 'n' } satisfies Named; await new Promise<void>((done) => setTimeout(done, 1));
      await new Promise((done) => setTimeout(done));
      const all = [Color.Green, Color[0], Size.Big, new Box(<number>3).get(), pick(1)!, named.name, [1].values().map((n) => n).toArray()];
      return { files: [], notes: all.join() };`;
    const harness = harnessOf(body, "import { Box, Color, Named, pick, Size } from './shapes.js';", { shapes });
    expect(await faultOf(harness)).toBeUndefined();
    expect(await sandbox.solve(solveJob(harness))).toMatchObject([{ notes: '2,Red,big,3,one,n,1' }]);
  });
});

describe('a type bomb', () => {
  let workerd;
  beforeAll(async () => {
    workerd = await workerdSandbox();
  });
  afterAll(() => workerd.stop());

  test.each(Object.entries(TYPE_BOMBS))('of %s ends by a count, alike on Node and workerd', async (_, text) => {
    const job = { engine: 3, harness: withFile(text) };
    const [here, there] = await Promise.all([sandbox.typecheck(job), workerd.typecheck(job)]);
    expect(here.fault).toEqual({
      blocked: 'typecheck-failed',
      evidence: expect.stringMatching(/too (much work|deeply|complex)/),
    });
    expect(there).toEqual(here);
  });

  test('leaves the checker fit for the next harness', async () => {
    for (const each of [sandbox, workerd])
      expect(await each.typecheck({ engine: 3, harness: harnessOf(DONE) })).toEqual({});
  });
});
