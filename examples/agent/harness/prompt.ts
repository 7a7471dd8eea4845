import type { HarnessContext, TaskFormat, TaskView } from './contract.js';

export const NOTHING_WRITTEN = 'No file has changed, and only the files count. Save your solution with the write tool.';
export const STARTED_OVER = 'An earlier conversation grew too long. Its work is in the files: read them, and go on.';

const SHAPE: Record<TaskFormat, string> = {
  module: 'an ES module with named exports',
  script: 'a plain script with top-level declarations, and no import or export',
  jest: 'a module that Jest tests will import',
  python: 'a module that tests will import',
};

export function describeTask(task: TaskView, { workspace, budget }: HarnessContext): string {
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${title}:\n${items.map((item) => `- ${item}`).join('\n')}`] : [];
  const signatures = task.exportedSymbols.map(({ name, signature }) =>
    signature.includes(name) ? signature : `${name}: ${signature}`,
  );
  return [
    task.prompt.trim(),
    ...list('Define', signatures),
    ...list('Constraints', task.constraints),
    ...list('Files in the workspace', workspace.list()),
    `Write ${task.solutionFiles.join(', ')} in ${task.language}, as ${SHAPE[task.format]}.`,
    `You have ${budget.state().callsLeft} turns.`,
  ].join('\n\n');
}
