import { readFileSync } from 'node:fs';
import { DEFAULT_BUDGET } from '../../schema/settings.ts';
import { NEWEST_ENGINE } from '../engines.ts';

export const FORMATS = ['module', 'script', 'jest'];

const entryOf = (format) => (format === 'module' ? 'solution.mjs' : 'solution.js');

/** One job that runs each source, as the entry file, against a test. */
export function testJob(format, test, sources, { names = ['f'], engine = NEWEST_ENGINE, ...task } = {}) {
  const entry = entryOf(format);
  return {
    engine,
    task: {
      format,
      entry,
      exports: names.map((name) => ({ name, signature: '' })),
      starter: [],
      test,
      fuel: 1e8,
      ...task,
    },
    solutions: [sources].flat().map((contents, i) => ({ files: [{ path: entry, contents }], seed: `seed ${i}` })),
  };
}

/** The same code in any format: `source` declares `f`, and `checks` uses `f` and a strict `assert`. */
export function eitherJob(format, source, checks, task) {
  if (format === 'script') {
    return testJob(
      format,
      `const assert = require('node:assert/strict');\n(async () => { ${checks} })();`,
      source,
      task,
    );
  }
  if (format === 'jest') {
    const head = "import assert from 'node:assert/strict'; import { f } from './solution';";
    return testJob(
      format,
      `${head}\ntest('it works', async () => { ${checks} }, 1e9);`,
      `${source}\nexport { f };`,
      task,
    );
  }
  const head =
    "import assert from 'node:assert/strict'; import test from 'node:test'; import { f } from './solution.mjs';";
  return testJob(format, `${head}\ntest('it works', async () => { ${checks} });`, `${source}\nexport { f };`, task);
}

export const testOne = async (sandbox, job) => (await sandbox.test([job]))[0][0];

const contract = readFileSync(new URL('../../harness/contract.ts', import.meta.url), 'utf8');

/** A harness whose `solve` has this body. `top` goes on the line before it, and `more` are other files by name. */
export function harnessOf(body, top = '', more = {}) {
  const index = `import type { HarnessContext, Solution, TaskView } from './contract.js';
${top}
export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
${body}
}`;
  return Object.entries({ contract, index, ...more }).map(([name, contents]) => ({
    path: `harness/${name}.ts`,
    contents,
  }));
}

export function solveJob(harness, { format = 'module', ...job } = {}) {
  return {
    engine: NEWEST_ENGINE,
    harness,
    task: {
      taskId: 'double',
      prompt: 'Double a number.',
      entryFile: entryOf(format),
      exportedSymbols: [{ name: 'f', signature: 'f(n)' }],
      starterFiles: [],
      constraints: [],
      format,
    },
    model: 'sample',
    budget: DEFAULT_BUDGET,
    replies: [],
    attempts: [{ run: 0, seed: 'seed' }],
    fuelLeft: 1e12,
    ...job,
  };
}
