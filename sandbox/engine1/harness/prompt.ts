import type { ModelRequest, TaskFormat, TaskView } from './contract.js';
import { gatherContext } from './retrieval.js';

const SYSTEM = [
  'You write correct JavaScript. Hidden unit tests will check every rule and edge case that the task states.',
  'Use the language alone: no packages, no Node.js modules and no I/O.',
  'Reply with the whole file in one fenced code block, with no tests and no example calls.',
].join('\n');

const SHAPE: Record<TaskFormat, string> = {
  module: 'an ES module with a named export for each signature',
  script: 'a plain script, with no import or export, that declares each signature at its top level',
};

/** Sets no temperature, because some models refuse any but their own. */
export function buildRequest(task: TaskView): ModelRequest {
  const parts = [task.prompt.trim(), ...gatherContext(task), `Write ${task.entryFile} as ${SHAPE[task.format]}.`];
  return { system: SYSTEM, messages: [{ role: 'user', content: parts.join('\n\n') }], label: 'draft' };
}
