import type { ModelRequest, TaskFormat, TaskView } from './contract.js';
import { gatherContext } from './retrieval.js';

const PLAIN = 'Use the language alone: no packages, no Node.js modules and no I/O.';
const STANDARD = 'Use the language and its standard library alone: no packages.';

function systemText({ format, language }: TaskView): string {
  const name =
    format === 'python' ? 'Python' : format === 'jest' && language === 'typescript' ? 'TypeScript' : 'JavaScript';
  return [
    `You write correct ${name}. Hidden unit tests will check every rule and edge case that the task states.`,
    format === 'module' || format === 'script' ? PLAIN : STANDARD,
    'Reply with the whole file in one fenced code block, with no tests and no example calls.',
  ].join('\n');
}

const SHAPE: Record<TaskFormat, string> = {
  module: 'an ES module with a named export for each signature',
  script: 'a plain script, with no import or export, that declares each signature at its top level',
  jest: 'a module that exports each signature',
  python: 'a Python module that defines each signature at its top level',
};

function instruction({ entryFile, format, exportedSymbols, starterFiles }: TaskView): string {
  if (exportedSymbols.length > 0) return `Write ${entryFile} as ${SHAPE[format]}.`;
  const hasStub = starterFiles.some(({ path }) => path === entryFile);
  return `Write the whole of ${entryFile}${hasStub ? ', and keep the names and exports of its starter file' : ''}.`;
}

/** Sets no temperature, because some models refuse any but their own. */
export function buildRequest(task: TaskView): ModelRequest {
  const parts = [task.prompt.trim(), ...gatherContext(task), instruction(task)];
  return { system: systemText(task), messages: [{ role: 'user', content: parts.join('\n\n') }], label: 'draft' };
}
