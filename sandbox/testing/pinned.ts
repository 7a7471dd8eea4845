import { ENGINE_NUMBERS, engineNumbered } from '../engines.ts';
import { pythonJob } from '../source/python/testing/jobs.ts';
import { nodeSandbox } from './direct.ts';
import { eitherJob, FORMATS, harnessOf, solveJob } from './jobs.ts';

const SOURCES = [
  'const f = (n) => [n, new Map([[{}, n]])]',
  'function f(n) { console.log(Math.random(), Date.now(), new Set([f])); return n.missing.field; }',
  'const f = () => f() + 1',
  'function f() { for (;;); }',
];

const PYTHON_SOURCES = [
  'def f(n): return [n, {}]',
  "import random, time\ndef f(n): print(random.random(), time.time(), {'a', 'b', 'c'}); return n.missing",
  'def f(n): return f(n) + 1',
  'def f(n):\n  while True: pass',
];

/** From engine 3 on, this runs twice. */
const DEEP = 'import sys\ndef f(n): return 1 + max(f(m) for m in [n - 1]) if n else sys.maxsize';

/** Its own copy of the contract, since a tree keeps the one that its root shipped. */
const contract =
  'export type TaskView = { entryFile: string }; export type HarnessContext = any; export type Solution = {};';
const HARNESS = `const { text } = await ctx.model.complete({ messages: [{ role: 'user', content: 'Write f.' }] });
  const files = [{ path: task.entryFile, contents: text }];
  const { output } = await ctx.sandbox.run({ files, test: "import { f } from './solution.mjs';" });
  return { files, notes: output + ctx.rng() };`;

/** What a sandbox gives for a few fixed programs. */
export async function pinnedResults(sandbox, engine) {
  const jobs = FORMATS.filter((format) => engineNumbered(engine).testers[format]).flatMap((format) =>
    SOURCES.map((source) => eitherJob(format, source, 'assert.deepEqual(f(1), [1, new Map()])', { fuel: 1e6, engine })),
  );
  if (engineNumbered(engine).testers.python)
    jobs.push(
      ...PYTHON_SOURCES.map((source) => ({ ...pythonJob(source, 'assert f(1) == [1, {}]', { fuel: 3e6 }), engine })),
    );
  if (engine > 2) jobs.push({ ...pythonJob(DEEP, 'assert f(490) == 490 + 2**63 - 1'), engine });
  const attempts = [false, true].map((empty) => ({ run: 0, seed: 'pinned', empty }));
  return {
    test: (await sandbox.test(jobs)).flat(),
    // The name of a stopped run is random.
    solve: (await sandbox.solve(solveJob(harnessOf(HARNESS, '', { contract }), { attempts, engine }))).map(
      ({ resume: _, ...result }) => result,
    ),
    check: await sandbox.typecheck({ engine, harness: harnessOf('return [1].at(0).toFixed();', '', { contract }) }),
  };
}

// Run as a program, it prints them. That is how Deno is asked.
if (import.meta.main)
  console.log(JSON.stringify(await Promise.all(ENGINE_NUMBERS.map((engine) => pinnedResults(nodeSandbox(), engine)))));
