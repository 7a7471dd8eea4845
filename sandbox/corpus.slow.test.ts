import { expect, test } from 'vitest';
import { loadDraft } from '../bench/files/import/draft.ts';
import { readBenchmark } from '../cli/files/benchmark.ts';
import { corpusLines, corpusPath, describeCorpus } from '../tests/kits/corpus.ts';
import { nodeSandbox } from './testing/direct.ts';
import { testJob } from './testing/jobs.ts';

const sandbox = nodeSandbox();

function jobOf(prompt, checks, completions) {
  const names = [...prompt.matchAll(/^(?:function|const|let|var)\s+([\w$]+)/gm)].map(([, name]) => name);
  return testJob(
    'script',
    checks,
    completions.map((completion) => prompt + completion),
    { names },
  );
}

describeCorpus('the engine on public programs', () => {
  test('gives the publisher’s verdict on all but one of MultiPL-E’s 3,220', async () => {
    const tasks = corpusLines('multipl-e-js/tasks.jsonl');
    const verdicts = corpusLines('multipl-e-js/verdicts.jsonl');
    const samples = corpusLines('multipl-e-js/samples.jsonl').map((sample, i) => ({ ...sample, ...verdicts[i] }));
    const groups = tasks.map(({ name }) => samples.filter(({ task_id }) => task_id === name));
    const jobs = tasks.map(({ prompt, tests }, i) =>
      jobOf(
        prompt,
        tests,
        groups[i].map(({ completion }) => completion),
      ),
    );

    const results = (await sandbox.test(jobs)).flat();
    const differences = groups
      .flat()
      .flatMap(({ task_id, sample, passed }, i) =>
        passed === (results[i].outcome === 'pass') ? [] : [`${task_id} ${sample}: ${results[i].output.split('\n')[0]}`],
      );
    expect(results).toHaveLength(3220);
    expect(differences).toEqual(['HumanEval_75_is_multiply_prime 17: The code ran out of fuel.']);
  });

  test('passes every HumanEvalPack reference that needs no package, and no buggy solution', async () => {
    const tasks = corpusLines('humanevalpack-js/tasks.jsonl');
    const results = await sandbox.test(
      tasks.map((task) => jobOf(task.prompt, task.test, [task.canonical_solution, task.buggy_solution])),
    );
    const passing = (which) =>
      tasks.filter((_, i) => results[i][which].outcome === 'pass').map(({ task_id }) => task_id);
    expect(passing(0)).toHaveLength(163);
    expect(passing(0)).not.toContain('JavaScript/162');
    expect(passing(1)).toEqual([]);
  });
});

/** These get the most fuel that a task may have. The references that run out of the default run out of that too. */
const HEAVY = ['knapsack', 'perfect-numbers', 'robot-name'];

async function exercisesOf(folder) {
  const exercises = (await readBenchmark(corpusPath(folder))).drafts.map(loadDraft);
  const jobOf = ({ task, reference }, more) => ({
    engine: 3,
    task: { ...task, ...more },
    solutions: [reference, []].map((files) => ({ files, seed: task.id })),
  });
  const verdicts = { total: exercises.length, failing: {}, stubsPassing: [] };
  for (const exercise of exercises) {
    const name = exercise.task.id.split('/')[1];
    const [[reference, stub]] = await sandbox.test([jobOf(exercise, HEAVY.includes(name) && { fuel: 2e9 })]);
    if (reference.outcome !== 'pass')
      verdicts.failing[name] = reference.unsupported ?? reference.output.split(/:? (?:in|a) /)[0];
    if (stub.outcome === 'pass') verdicts.stubsPassing.push(name);
  }
  return verdicts;
}

describeCorpus('the engine on Exercism', () => {
  test('passes 46 of Aider’s 49 JavaScript references, and only the stub that is there to be refactored', async () => {
    expect(await exercisesOf('aider-polyglot/javascript')).toEqual({
      total: 49,
      failing: {
        alphametics: 'The code ran out of fuel',
        grep: 'child_process',
        'parallel-letter-frequency': "Error: Cannot require 'node:worker_threads'",
      },
      stubsPassing: ['ledger'],
    });
  });

  test('passes 26 of 28 TypeScript references, and no stub', async () => {
    expect(await exercisesOf('exercism-typescript')).toEqual({
      total: 28,
      failing: { alphametics: 'The code ran out of fuel', 'pythagorean-triplet': 'The code ran out of fuel' },
      stubsPassing: [],
    });
  });
});
