// Small programs for each isolate of each engine. A released engine gives the results in pins.ts everywhere.
import { randomUUID } from 'node:crypto';
import type { SandboxCall } from '../../client/doctor.ts';
import type { TestJob } from '../../sandbox/api.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { DEFAULT_BUDGET } from '../../schema/settings.ts';

const CONTRACT = 'export type TaskView = {}; export type HarnessContext = any; export type Solution = {};';

function harnessOf(body: string): SourceFile[] {
  const index = `import type { HarnessContext, Solution, TaskView } from './contract.js';
export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
${body}
}`;
  return [
    { path: 'harness/contract.ts', contents: CONTRACT },
    { path: 'harness/index.ts', contents: index },
  ];
}

/** The comment keeps the server from answering out of its cache of typechecks. */
const typecheck = (engine: number): SandboxCall => ({
  operation: 'typecheck',
  job: { engine, harness: harnessOf(`return [1].at(0).toFixed(); // ${randomUUID()}`) },
});

const solve = (engine: number, body: string): SandboxCall => ({
  operation: 'solve',
  job: {
    engine,
    harness: harnessOf(body),
    task: {
      taskId: 'doctor',
      prompt: 'Write f.',
      entryFile: 'solution.js',
      exportedSymbols: [{ name: 'f', signature: 'f()' }],
      starterFiles: [],
      constraints: [],
      format: 'script',
    },
    model: 'sample',
    budget: DEFAULT_BUDGET,
    replies: [],
    attempts: [{ run: 0, seed: 'doctor', empty: true }],
    fuelLeft: 1e9,
  },
});

function test(engine: number, format: TestJob['task']['format'], contents: string, source: string): SandboxCall {
  const entry = format === 'python' ? 'solution.py' : 'solution.js';
  const task = { format, entry, exports: [{ name: 'f', signature: 'f()' }], starter: [], test: source, fuel: 1e8 };
  return {
    operation: 'test',
    job: { engine, task, solutions: [{ files: [{ path: entry, contents }], seed: 'doctor' }] },
  };
}

const script = (engine: number, body: string): SandboxCall =>
  test(engine, 'script', `function f() { ${body} }`, "const got = f(); console.log(got); require('assert').ok(got);");

const jest = (engine: number, body: string): SandboxCall =>
  test(
    engine,
    'jest',
    `export function f() { ${body} }`,
    "import { f } from './solution'; test('f', () => { const got = f(); console.log(got); expect(got).toBeTruthy(); });",
  );

const SUM = 'let sum = 0; for (let i = 1; i < 500; i++) sum += Math.sin(i) * Math.random(); return sum;';

const HARNESS = `const { text } = await ctx.model.complete({ messages: [{ role: 'user', content: 'Write f.' }] });
return { files: [{ path: 'solution.js', contents: text }], notes: String(ctx.rng()) };`;

/** These run until their VM is out of memory. They write to it, since a page that is only reserved costs nothing. */
const FILL = 'const kept = []; for (;;) kept.push(new Uint8Array(1 << 20).fill(1));';
const FILL_PYTHON = 'def f():\n    kept = []\n    while True:\n        kept.append(bytearray(b"x") * (1 << 20))\n';

/** Each probe's calls, for an engine. */
export const PROBES = {
  typecheck: (engine) => [typecheck(engine)],
  javascript: (engine) => [script(engine, SUM)],
  harness: (engine) => [solve(engine, HARNESS)],
  jest: (engine) => [jest(engine, SUM)],
  python: (engine) => [
    test(engine, 'python', 'import random\ndef f():\n    return random.random()\n', 'print(f())\nassert f() < 1\n'),
  ],
  // An isolate keeps its VMs: the runner a harness's and a test's, and Python's an interpreter for each side.
  'javascript-memory': (engine) => [solve(engine, FILL), script(engine, FILL)],
  'jest-memory': (engine) => [jest(engine, FILL)],
  'python-memory': (engine) => [
    test(engine, 'python', FILL_PYTHON, 'assert f()'),
    test(engine, 'python', 'def f(): return 1', `${FILL_PYTHON.replace('f()', 'fill()')}assert f() == fill()`),
  ],
} satisfies Record<string, (engine: number) => SandboxCall[]>;

export type ProbeName = keyof typeof PROBES;
