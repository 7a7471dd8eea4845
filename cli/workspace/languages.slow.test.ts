// The built-in harnesses in the engine, on published tasks, with a stand-in model that knows each task's reference.
import { expect, it } from 'vitest';
import { outcomeOf, runTask } from '../../bench/evaluate/solve.ts';
import { loadDraft } from '../../bench/files/import/draft.ts';
import { treeSettings } from '../../client/owner.ts';
import { nodeSandbox } from '../../sandbox/testing/direct.ts';
import { corpusPath, describeCorpus } from '../../tests/kits/corpus.ts';
import { addTask } from '../../tests/kits/host.ts';
import { readBenchmark } from '../files/benchmark.ts';
import { baselineHarness, referenceAgent } from './contract.ts';

const sandbox = nodeSandbox();
const call = (name, input, i) => ({ id: `${name}-${i}`, name, arguments: JSON.stringify(input) });

function answer({ tools, messages }, files, code) {
  if (!tools) {
    const blocks = files.map(
      ({ path, contents }) => `${path}:\n\n\`\`\`${path.split('.').at(-1)}\n${contents}\n\`\`\``,
    );
    return { text: `Here is my solution.\n\n${blocks.join('\n\n')}\n\nIt follows the task.` };
  }
  const tests = [{}, ...(code ? [{ code }] : [])].map((input, i) => call('test', input, i));
  return messages.length > 1 ? {} : { toolCalls: [...files.map((file, i) => call('write', file, i)), ...tests] };
}

/** `code` is a test of the model's own. */
async function expectBothPass(given, files, code) {
  const task = { ...given, feedback: 1 };
  const settings = treeSettings({ tree: 'languages', tasks: [task] }, 'a'.repeat(64));
  const replies = async (missing) =>
    missing.map(({ call, request, run, repeat }) => ({
      ...{ request, run, repeat, text: '', stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 },
      ...answer(call, files, code),
    }));
  for (const harness of [await baselineHarness(2), await referenceAgent()]) {
    const [ran] = (await runTask({ sandbox, settings, replies }, harness, task, [{ run: 0 }])).attempts;
    expect(outcomeOf(ran), `${task.id}: ${ran.test?.output ?? ran.solve.error}`).toBe('pass');
    for (const { content } of ran.solve.events.flatMap((event) => event.results ?? []))
      expect(content).toMatch(/^(Saved|pass)/);
  }
}

const JEST = "import { add } from './main';\ntest('adds', () => expect(add(1)).toBe(3));";

it.each([
  ['js', 'jest', "import { STEP } from './step';\nexport const add = (x) => x + STEP;", 'export const STEP = 2;', JEST],
  [
    'ts',
    'jest',
    "import { STEP } from './step';\nexport const add = (x: number): number => x + STEP;",
    'export const STEP: number = 2;',
    JEST,
  ],
  [
    'py',
    'python',
    'from step import STEP\n\ndef add(x):\n    return x + STEP',
    'STEP = 2',
    'from main import add\nassert add(1) == 3',
  ],
])(
  'both harnesses solve a task of two .%s files, with a stub and no exports',
  async (ending, format, main, step, test) => {
    const files = [
      { path: `main.${ending}`, contents: main },
      { path: `step.${ending}`, contents: step },
    ];
    const starter = [{ ...files[0], contents: main.replace('x + STEP', '0') }];
    const solutionFiles = files.map(({ path }) => path);
    const task = {
      ...addTask(2),
      format,
      entry: solutionFiles[0],
      solutionFiles,
      exports: [],
      starter,
      test,
      fuel: 1e8,
    };
    await expectBothPass(task, files, test);
  },
);

describeCorpus('published exercises', () => {
  it.each([
    'aider-polyglot/javascript/exercises/practice/bowling',
    'aider-polyglot/python/exercises/practice/bowling',
    'exercism-typescript/exercises/practice/accumulate',
  ])('both harnesses solve %s', async (path) => {
    const [{ task, reference }] = (await readBenchmark(corpusPath(path))).drafts.map(loadDraft);
    await expectBothPass(task, reference);
  });
});
