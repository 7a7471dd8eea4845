// Three tasks and a harness with one tool, small enough for a tiny model on one core.
import type { SourceFile } from '../../schema/fields.ts';

const TASKS = [
  ['double', 'twice x', 4, 8],
  ['square', 'x times x', 3, 9],
  ['last', 'the last item of the array x', [1, 2, 3], 3],
] as const;

/** About 2,000 tokens. */
export const LONG_PREFACE: string = Array.from({ length: 200 }, (_, n) => `Rule ${n} is not in force.\n`).join('');

export const taskFiles = (preface: string): SourceFile[] =>
  TASKS.flatMap(([id, gives, input, output]) =>
    Object.entries({
      'task.json': JSON.stringify({
        id,
        title: id,
        format: 'script',
        exports: [id],
        signatures: [`${id}(x)`],
        feedback: 2,
      }),
      'PROMPT.md': `${preface}Write ${id}(x), which returns ${gives}.\n`,
      'test.js': `require('node:assert').strictEqual(${id}(${JSON.stringify(input)}), ${output});\n`,
    }).map(([name, contents]) => ({ path: `tasks/${id}/${name}`, contents })),
  );

/** A tiny model calls a tool only after it has seen one called. `result` is the code that answers its call. */
const harness = (result: string): string => `import type { Solve, ToolResult, Turn } from './contract.js';

const inputSchema = { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] };
const tools = [{ name: 'write', description: 'Saves the solution.', inputSchema }];
const example = { id: 'example01', name: 'write', input: { code: 'function negate(x) { return -x; }' } };
const history: Turn[] = [
  { role: 'user', content: 'Write negate(x), which returns -x.' },
  { role: 'assistant', content: '', toolCalls: [example] },
  { role: 'user', content: [{ id: example.id, content: 'Saved.' }] },
  { role: 'assistant', content: 'Done.' },
];

export const solve: Solve = async (task, { model, workspace }) => {
  const chat = model.chat({ system: 'Save JavaScript with the write tool.', tools, history, maxTokens: 80, temperature: 0 });
  let turn: string | ToolResult[] = task.prompt.trim();
  for (let turns = 0; turns < 2 && turn.length > 0; turns++) {
    const { toolCalls } = await chat.send(turn);
    const results: ToolResult[] = [];
    for (const { id, input } of toolCalls.slice(0, 1)) {
      workspace.write(task.entryFile, String(Object(input).code));
      results.push({ id, content: ${result} });
    }
    turn = [...results, ...toolCalls.slice(1).map(({ id }) => ({ id, content: 'One call a turn.', isError: true }))];
  }
  return { files: workspace.files() };
};
`;

export const ROOT_HARNESS: string = harness("'Saved.'");
export const CHILD_HARNESS: string = harness("'Saved. Tests: ' + (await workspace.test()).outcome");
