import { expect, it } from 'vitest';
import { tryDrafts } from './try-import.ts';

/** Passes the reference alone, with the fuel that its text names, if the task has that much. */
const sandbox = {
  test: async (jobs) =>
    jobs.map(({ task, solutions }) =>
      solutions.map(({ files }) => {
        const fuel = Number(files[0].contents);
        return { outcome: fuel > task.fuel ? 'timeout' : fuel ? 'pass' : 'fail', output: '', fuel, tests: 1 };
      }),
    ),
};

it.each([
  ['python', 2e7, undefined],
  ['python', 6e7, 3e8],
  ['python', 15e8, 2e9],
  ['python', 3e9, undefined],
  ['script', 9e7, undefined],
  ['script', 2e8, 8e8],
  ['script', 5e8, 1e9],
])('gives a %s task whose reference uses %d the fuel %s', async (format, used, fuel) => {
  const extension = format === 'python' ? 'py' : 'js';
  const files = Object.entries({ 'PROMPT.md': 'x', [`test.${extension}`]: 'x', [`solution.${extension}`]: `${used}` });
  const draft = {
    manifest: { id: 'a', title: 'a', format, exports: ['f'], signatures: ['f()'] },
    files: files.map(([path, contents]) => ({ path, contents })),
  };
  const [tried] = await tryDrafts(sandbox, [draft]);
  expect(tried.draft.manifest.fuel).toBe(fuel);
  expect(tried.problem?.code).toBe(used > 2e9 ? 'reference-fails' : undefined);
});
