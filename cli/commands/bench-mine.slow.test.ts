import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { corpusPath, describeCorpus } from '../../tests/kits/corpus.ts';

describeCorpus('mining more-itertools', () => {
  const cli = scratchCli();

  // All of the last 100 commits take too long for every run. docs/commands.md has their figures.
  test('gives a task for each of the three fixes among twelve commits, with none of the fix in its prompt', async () => {
    const { mined, leftOut } = await cli.json([
      ...['bench', 'mine', corpusPath('more-itertools.bundle'), '--test', 'python3 -m unittest {tests}'],
      ...['--from', 'f02d54f', '--commits', '12', '--runs', '2', '--out', 'tasks'],
    ]);
    expect(mined.map(({ task }) => task)).toEqual(['a770bfd88a', 'ec414b3d8f', 'cd04cef6b0']);
    expect(new Set(leftOut.map(({ reason }) => reason))).toEqual(
      new Set(['merge', 'no-test-change', 'no-source-change']),
    );

    // Its message says to make a tuple of the iterable.
    const prompt = readFileSync(join(cli.dir, 'tasks/cd04cef6b0/PROMPT.md'), 'utf8');
    expect(prompt).toMatch(/mi\.iter_index.*Indices for islice\(\) must be None/s);
    expect(prompt).not.toMatch(/tuple|materialize/);
    expect(await cli.json(['bench', 'check', 'tasks'])).toMatchObject({ ok: true, tasks: 3, noReference: [] });
  });
});
