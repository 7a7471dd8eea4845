import type { TaskView } from './contract.js';

/** The fence is longer than any run of backticks in the code, so that the code cannot close it. */
function fenced(code: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${code.trimEnd()}\n${fence}`;
}

/** What the model is shown beside the prompt: every signature, constraint and starter file, in full. */
export function gatherContext(task: TaskView): string[] {
  const signatures = task.exportedSymbols.map(({ name, signature }) =>
    signature.includes(name) ? signature : `${name}: ${signature}`,
  );
  const sections = signatures.length > 0 ? [`Signatures:\n${fenced(signatures.join('\n'))}`] : [];
  if (task.constraints.length > 0) {
    sections.push(`Constraints:\n${task.constraints.map((constraint) => `- ${constraint}`).join('\n')}`);
  }
  for (const { path, contents } of task.starterFiles) sections.push(`Starter file ${path}:\n${fenced(contents)}`);
  return sections;
}
