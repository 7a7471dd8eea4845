import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { jsonLines } from '../../bench/testing/task-files.ts';
import { corpusLines, corpusPath, describeCorpus } from '../../scripts/testing/corpus.ts';
import { packagePath } from '../files/package.ts';
import { desk } from '../testing/cli.ts';

describeCorpus('MultiPL-E, from import to an accepted version', () => {
  const petri = desk();
  const propose = (area, motif) =>
    petri.ok([
      'propose',
      '--parent',
      'root',
      '--area',
      area,
      '--motif',
      motif,
      '--hypothesis',
      'This passes more tasks.',
      '--dir',
      motif,
    ]);

  beforeAll(async () => {
    await petri.ok(['bench', 'import', corpusPath('multipl-e-js/tasks.jsonl'), '--out', 'tasks']);
    await petri.serve();
  });

  it("agrees with the publisher's verdicts on 3,220 completions", async () => {
    const verdicts = corpusLines('multipl-e-js/verdicts.jsonl');
    const { results, total } = await petri.json(['bench', 'score', 'tasks', corpusPath('multipl-e-js/samples.jsonl')]);
    expect(total).toBe(3220);
    expect(results.map(({ taskId }) => taskId)).toEqual(verdicts.map(({ task_id }) => task_id));
    const agreed = verdicts.filter(({ passed }, i) => passed === (results[i].outcome === 'pass'));
    expect(agreed.length).toBeGreaterThanOrEqual(3216);
  });

  it("gives the root the publisher's counts in its five runs", async () => {
    await petri.ok([
      'init',
      'humaneval',
      '--bench',
      'tasks',
      '--harness',
      packagePath('examples/complete'),
      '--model',
      'davinci',
    ]);
    const { added, version } = await petri.json(['tape', 'import', corpusPath('multipl-e-js/samples.jsonl')]);
    expect(added).toBe(3220);
    expect(version.passed).toEqual([67, 58, 63, 71, 68]);
  });

  it('scores best-of-four from the same tape, and accepts it on the second key that is not its author', async () => {
    await propose('verification', 'best-of-four');
    cpSync(packagePath('examples/best-of-four/harness'), join(petri.dir, 'best-of-four/harness'), { recursive: true });
    const { id, passed, deltaBp } = await petri.json(['submit', 'best-of-four']);
    expect({ passed, deltaBp }).toEqual({ passed: [91, 88, 97, 92, 95], deltaBp: 1677 });

    expect(await petri.json(['verify', id], { as: 'first' })).toMatchObject({ status: 'pending', counted: 1 });
    expect((await petri.run(['verify', id])).code).toBe(4);
    expect(await petri.json(['verify', id], { as: 'second' })).toMatchObject({ status: 'accepted', code: 'WIN' });
  });

  it('leaves a new prompt unscored, and says how many replies are missing and who can record them', async () => {
    await propose('prompt', 'be-careful');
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
  const petri = desk();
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
