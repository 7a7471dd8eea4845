import { expect, test } from 'vitest';
import { loadDraft } from '../../../bench/files/import/draft.ts';
import { readBenchmark } from '../../../cli/files/benchmark.ts';
import { corpusLines, corpusPath, describeCorpus } from '../../../tests/kits/corpus.ts';
import { sandbox } from './testing/run.ts';

const tasksIn = async (path) => (await readBenchmark(corpusPath(path))).drafts.map(loadDraft);

async function resultsOf(task, solutions) {
  const [results] = await sandbox.test([
    { engine: 3, task, solutions: solutions.map((files) => ({ files, seed: '' })) },
  ]);
  return results;
}

/** The references that do not pass, each with the start of its output, and the tasks that pass with no solution. */
async function surprises(tasks) {
  const found = { failing: {}, needless: [] };
  for (const { task, reference } of tasks) {
    const empty = task.starter.length > 0 ? [] : [{ path: task.entry, contents: '' }];
    const [right, stub] = await resultsOf(task, [reference, empty]);
    if (right.outcome !== 'pass') found.failing[task.id] = right.output.split('\n')[0];
    if (stub.outcome === 'pass') found.needless.push(task.id);
  }
  return found;
}

const AGREEABLE = `class Yes:
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
`;

describeCorpus('Python on public programs', () => {
  test("33 of the 34 references of Aider's exercises pass, and no stub", async () => {
    const tasks = await tasksIn('aider-polyglot/python');
    expect(tasks).toHaveLength(34);
    // Its mock looks for the solution's `__init__` among the frames of the test's own stack.
    const failing = { 'python/paasio': 'FAIL PaasioTest.test_meteredfile_context_manager' };
    expect(await surprises(tasks)).toEqual({ failing, needless: [] });
  });

  test('every HumanEval reference passes, and an object that equals everything passes no task', async () => {
    const tasks = await tasksIn('humaneval-py/HumanEval.jsonl.gz');
    expect(tasks).toHaveLength(164);
    expect(await surprises(tasks)).toEqual({ failing: {}, needless: [] });
    for (const { task } of tasks) {
      const contents = AGREEABLE + task.exports.map(({ name }) => `def ${name}(*args): return Yes()\n`).join('');
      const [{ outcome }] = await resultsOf(task, [[{ path: task.entry, contents }]]);
      expect(outcome, task.id).toBe('fail');
    }
  });

  test('all but one of the 974 MBPP references pass', async () => {
    const tasks = await tasksIn('mbpp/mbpp.jsonl');
    expect(tasks).toHaveLength(974);
    expect(await surprises(tasks)).toEqual({ failing: { 123: 'The code ran out of fuel.' }, needless: [] });
  });

  test("MultiPL-E's completions get the publisher's verdict, to within one in 200", async () => {
    const verdicts = corpusLines('multipl-e-py/verdicts.jsonl');
    const samples = Map.groupBy(
      corpusLines('multipl-e-py/samples.jsonl').map((sample, i) => ({ ...sample, verdict: verdicts[i] })),
      ({ task_id }) => task_id,
    );
    const differences = [];
    let count = 0;
    for (const { task } of await tasksIn('multipl-e-py/tasks.jsonl')) {
      const own = samples.get(task.id);
      const results = await resultsOf(
        task,
        own.map(({ completion }) => [{ path: task.entry, contents: task.prompt + completion }]),
      );
      count += results.length;
      for (const [i, { outcome, output }] of results.entries()) {
        if (own[i].verdict.passed !== (outcome === 'pass'))
          differences.push(`${task.id} ${i}: ${output.split('\n')[0]}`);
      }
    }
    expect(count).toBeGreaterThanOrEqual(200);
    expect(differences.length, differences.join('\n')).toBeLessThanOrEqual(count / 200);
  });
});
