import { expect, test } from 'vitest';
import { corpusLines, describeCorpus } from '../tests/kits/corpus.ts';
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
  test('gives the publisher’s verdict on all but three of MultiPL-E’s 3,220', async () => {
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
    expect(differences).toEqual([
      'HumanEval_75_is_multiply_prime 17: The code ran out of fuel.',
      "HumanEval_162_string_to_md5 17: Error: Cannot require 'crypto': a solution may not load modules.",
      "HumanEval_162_string_to_md5 19: Error: Cannot require 'crypto': a solution may not load modules.",
    ]);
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
