// Public benchmarks end their prompt inside the function, and a model may reply with only the rest of it.
import type { TaskView } from './contract.js';
import { syntaxOf } from './syntax.js';

export function endsInsideFunction(task: TaskView): boolean {
  if (task.format !== 'python') return task.format === 'script' && /\{\s*$/.test(task.prompt);
  const { literal, start } = syntaxOf(task);
  const topLevel = task.prompt.replace(literal, '').match(/^[^\s)\]}].*/gm) ?? [];
  return topLevel.every((line) => start.test(line)) && /^(async +)?def /.test(topLevel.at(-1) ?? '');
}

export function continuePrompt(rest: string, { format, prompt, exportedSymbols }: TaskView): string {
  if (format !== 'python')
    return exportedSymbols.some(({ name }) => rest.includes(`function ${name}`)) ? rest : prompt + rest;
  return `${prompt.trimEnd()}\n${/^\n*[ \t]/.test(rest) ? rest : rest.replace(/^/gm, '    ')}`;
}

/** A model that writes a Python function again often leaves out the imports and helpers that came before it. */
export function withPreamble(code: string, task: TaskView): string {
  if (task.format !== 'python' || !endsInsideFunction(task) || code.includes('from __future__')) return code;
  const last = [...task.prompt.matchAll(/^(@.*\n)*(async +)?def /gm)].at(-1);
  return task.prompt.slice(0, last?.index) + code;
}
