import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { jsonLines } from '../../bench/testing/task-files.ts';
import { packagePath } from '../../cli/files/package.ts';
import { scratchCli } from '../kits/cli.ts';
import { corpusLines, corpusPath, describeCorpus } from '../kits/corpus.ts';
import { blocksOf } from '../kits/docs.ts';

describeCorpus('MultiPL-E, from import to an accepted version', () => {
  const petri = scratchCli();
  const [score, makeTree, improve, verify] = blocksOf('docs/public-benchmark.md');

  beforeAll(async () => {
    for (const name of ['tasks.jsonl', 'samples.jsonl'])
      symlinkSync(corpusPath(`multipl-e-js/${name}`), join(petri.dir, name));
    symlinkSync(packagePath('examples'), join(petri.dir, 'examples'));
    await petri.open();
  });

  it("agrees with the publisher's verdicts on 3,220 completions", async () => {
    const verdicts = corpusLines('multipl-e-js/verdicts.jsonl');
    const { results, total } = JSON.parse(/^\{.*/ms.exec((await petri.shell(`${score.trim()} --json`)).stdout)[0]);
    expect(total).toBe(3220);
    expect(results.map(({ taskId }) => taskId)).toEqual(verdicts.map(({ task_id }) => task_id));
    const agreed = verdicts.filter(({ passed }, i) => passed === (results[i].outcome === 'pass'));
    expect(agreed.length).toBeGreaterThanOrEqual(3219);
  });

  it("gives the root the publisher's counts in its five runs", async () => {
    await petri.shell(makeTree);
    expect(await petri.json(['show', 'root'])).toMatchObject({
      passed: [67, 58, 63, 71, 68],
      recordings: [{ replies: 3220 }],
    });
  });

  it('scores best-of-four from the same tape, and accepts it on the second key that is not its author', async () => {
    await petri.shell(improve);
    expect(await petri.json(['show', 'n001'])).toMatchObject({
      passed: [91, 88, 98, 92, 96],
      deltaBp: 1714,
      gained: 79,
      lost: 0,
      tokensPerTask: 339,
    });
    expect((await petri.run(['verify', 'n001'])).code).toBe(4);
    const { stdout } = await petri.shell(verify);
    expect(stdout).toMatch(/^n001 \w+ +pending.*\(1 counted.*^n001 \w+ +accepted WIN.*\(2 counted/ms);
  });

  it('leaves a new prompt unscored, and says how many replies are missing and who can record them', async () => {
    await petri.shell(
      'petri propose --parent root --area prompt --motif care --hypothesis "Care passes more." --dir be-careful',
    );
    const index = join(petri.dir, 'be-careful/harness/index.ts');
    writeFileSync(
      index,
      readFileSync(index, 'utf8').replace('content: task.prompt', "content: '// Take care.\\n' + task.prompt"),
    );
    const { status, code, reason } = await petri.json(['submit', 'be-careful']);
    expect([status, code]).toEqual(['pending', 'NOT_SCORED']);
    expect(reason).toContain('at least 805 replies are missing');
    expect(reason).toContain((await petri.json(['id', 'show'])).key.slice(0, 8));
  });
});

describeCorpus('HumanEvalPack', () => {
  const petri = scratchCli();
  beforeAll(() => petri.ok(['bench', 'import', corpusPath('humanevalpack-js/tasks.jsonl'), '--out', 'tasks']));

  it('names the references that cannot pass', async () => {
    const { code, stdout } = await petri.run(['bench', 'check', 'tasks', '--json']);
    const named = JSON.parse(stdout).problems.map(({ taskId }) => taskId);
    expect(code).toBe(1);
    expect(named).toContain('JavaScript/162');
    expect(named.length).toBeLessThanOrEqual(2);
  });

  it('fails every buggy solution', async () => {
    const records = corpusLines('humanevalpack-js/tasks.jsonl');
    petri.write({
      'buggy.jsonl': jsonLines(records.map(({ task_id, buggy_solution }) => ({ task_id, completion: buggy_solution }))),
    });
    expect(await petri.json(['bench', 'score', 'tasks', 'buggy.jsonl'])).toMatchObject({ passed: 0, total: 164 });
  });
});
