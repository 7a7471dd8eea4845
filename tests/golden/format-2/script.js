// The golden trees' tasks, harness files and model. All of it is model-written, and no reply is a real model's.
import { failure } from '../../../model/testing/messages-api.ts';
import { addTask, indexFile } from '../../kits/host.ts';

const IN_OTHER_FORMATS = {
  5: {
    format: 'module',
    entry: 'solution.mjs',
    test: "import assert from 'node:assert';\nimport { add } from './solution.mjs';\nassert.equal(add(1), 6);\n",
  },
  6: {
    format: 'jest',
    entry: 'add.ts',
    test: "import { add } from './add';\nxtest('adds', () => expect({ sum: add(1) }).toEqual({ sum: 7 }));\n",
    runSkipped: true,
  },
  7: { format: 'python', entry: 'solution.py', test: 'def test_add():\n    assert add(1) == 8\n' },
};

export const TASKS = Array.from({ length: 8 }, (_, n) => ({ ...addTask(n), feedback: 2, ...IN_OTHER_FORMATS[n] }));

const program = (n, added) =>
  ({
    5: `export const add = (x) => x + ${added};\n`,
    6: `export const add = (x: number): number => x + ${added};\n`,
    7: `def add(x):\n    return x + ${added}\n`,
  })[n] ?? `function add(x) { return x + ${added}; }\n`;

/** It is right on the first two tasks, when it is asked nicely, and once a test has failed, apart from task 4. */
export function answer({ body, prompt, results }) {
  const n = Number(/x \+ (\d+)/.exec(JSON.stringify(body.messages[0]))[1]);
  if (prompt.startsWith('Long')) return failure(400, 'invalid_request_error', 'prompt is too long');
  if (!body.tools) return program(n, n < 2 || prompt.startsWith('Please') ? n : 0);
  if (body.messages.length > 3) return 'Done.';
  const input = { contents: program(n, results.length > 0 && n !== 4 ? n : 0) };
  return { thinking: 'Write it and test it.', toolCalls: [{ name: 'write', input }] };
}

export const AGENT_FILES = [
  { path: 'harness/prompts/system.md', contents: 'Write the file until its tests pass.\n' },
  {
    path: 'harness/lib/agent.ts',
    contents: `import type { HarnessContext, Solution, TaskView } from '../contract.js';
import system from '../prompts/system.md';

const tools = [{ name: 'write', description: 'Writes the file and tests it.', inputSchema: { type: 'object' } }];

export async function agent(task: TaskView, { model, workspace }: HarnessContext): Promise<Solution> {
  const chat = model.chat({ system, tools });
  let reply = await chat.send(task.prompt);
  for (let call = reply.toolCalls[0]; call; call = reply.toolCalls[0]) {
    workspace.write(task.entryFile, (call.input as { contents: string }).contents);
    const { outcome, output } = await workspace.test();
    reply = await chat.send([{ id: call.id, content: outcome + output, isError: outcome !== 'pass' }]);
  }
  return { files: workspace.files() };
}
`,
  },
];

/** An index.ts that asks nicely for the tasks in `nicely`, and gives those in `byAgent` to the agent. */
export function index({ first = '', nicely = 'x', role = 'undefined', byAgent } = {}) {
  const file = indexFile(`${first}
  const messages = [{ role: 'user' as const, content: 'Please: ' + task.prompt }];
  if (/-(${nicely})$/.test(task.taskId)) return done((await ctx.model.complete({ messages, model: ${role} })).text);

  ${byAgent ? `if (/-(${byAgent})$/.test(task.taskId)) return agent(task, ctx);` : '// No agent.'}

  return done(await ask());`);
  return byAgent ? { ...file, contents: `import { agent } from './lib/agent.js';\n${file.contents}` } : file;
}
