import type { TestJob } from '../../../api.ts';

/** Takes the common indentation off a block of Python, and leaves its backslashes as they are. */
export function py(strings: TemplateStringsArray, ...values: string[]): string {
  const lines = String.raw(strings, ...values)
    .replace(/^\n/, '')
    .trimEnd()
    .split('\n');
  const margin = lines[0]?.match(/^ */)?.[0].length ?? 0;
  return `${lines.map((line) => line.replace(new RegExp(`^ {0,${margin}}`), '')).join('\n')}\n`;
}

export const filesOf = (files: Record<string, string>) =>
  Object.entries(files).map(([path, contents]) => ({ path, contents }));

export type Solution = string | Record<string, string>;

/** The test has the solution's `f` among its globals. */
export function pythonJob(solution: Solution, test: string, task: Partial<TestJob['task']> = {}, seed = 's'): TestJob {
  const entry = task.entry ?? 'solution.py';
  const exports = [{ name: 'f', signature: 'def f(*args)' }];
  return {
    engine: 3,
    task: { format: 'python', entry, exports, starter: [], test, fuel: 3e7, ...task },
    solutions: [{ files: filesOf(typeof solution === 'string' ? { [entry]: solution } : solution), seed }],
  };
}
