import type { HarnessContext, TaskFormat, TaskView, Tool, ToolCall, ToolResult } from './contract.js';

/** `run` gets the call's arguments by name. What it throws goes back to the model as an error. */
export interface AgentTool {
  tool: Tool;
  run(argument: (name: string, fallback?: string) => string): string | Promise<string>;
}

const TEST_STYLE: Record<TaskFormat, string> = {
  module: "an ES module that imports the solution by its path, and 'node:assert'",
  script: "a script that runs after the solution, and may require('node:assert')",
  jest: 'a Jest file that imports the solution by its path',
  python: 'a Python file that imports the solution and asserts',
};

function tool(name: string, description: string, required: string[], optional: string[] = []): Tool {
  const properties = Object.fromEntries([...required, ...optional].map((key) => [key, { type: 'string' }]));
  return { name, description, inputSchema: { type: 'object', properties, required } };
}

export function toolsFor(task: TaskView, { workspace, sandbox, budget }: HarnessContext): AgentTool[] {
  function read(path: string): string {
    const contents = workspace.read(path);
    if (contents === undefined)
      throw new Error(`There is no ${path}. Files: ${workspace.list().join(', ') || 'none'}.`);
    return contents;
  }

  function write(path: string, contents: string): string {
    if (!task.solutionFiles.includes(path.replace(/^\.\//, '')))
      throw new Error(`You may write only ${task.solutionFiles.join(', ')}.`);
    workspace.write(path, contents);
    return `Saved ${path}.`;
  }

  function edit(path: string, old: string, replacement: string): string {
    const parts = read(path).split(old);
    if (old === '' || parts.length !== 2)
      throw new Error(`"old" must match one place in ${path} exactly. Read the file, and quote more of it.`);
    return write(path, parts.join(replacement));
  }

  async function test(code: string): Promise<string> {
    if (!code && task.feedback === 0) throw new Error('The tests of this task are hidden. Give your own as "code".');
    const { outcome, output } = await (code ? sandbox.run({ files: workspace.files(), test: code }) : workspace.test());
    return `${outcome}\n${output}`.trim();
  }

  const ownTest = `Runs "code" against the files. It is ${TEST_STYLE[task.format]}.`;
  const testTool =
    task.feedback > 0
      ? tool('test', `${ownTest} Without "code", runs the task's own tests (limit: ${task.feedback}).`, [], ['code'])
      : tool('test', ownTest, ['code']);
  const canTest = task.feedback > 0 || budget.state().sandboxRunsLeft > 0;

  return [
    { tool: tool('list', 'Lists the files.', []), run: () => workspace.list().join('\n') || 'There are no files.' },
    { tool: tool('read', "Gives a file's text.", ['path']), run: (get) => read(get('path')) || 'The file is empty.' },
    {
      tool: tool('write', 'Writes a whole file.', ['path', 'contents']),
      run: (get) => write(get('path'), get('contents')),
    },
    {
      tool: tool('edit', 'Replaces the one place in a file that holds "old" with "new".', ['path', 'old', 'new']),
      run: (get) => edit(get('path'), get('old'), get('new')),
    },
    ...(canTest ? [{ tool: testTool, run: (get) => test(get('code', '')) } satisfies AgentTool] : []),
  ];
}

async function runTool(tools: AgentTool[], { name, input, malformed }: ToolCall): Promise<string> {
  const found = tools.find(({ tool }) => tool.name === name);
  if (!found) throw new Error(`There is no tool ${name}. Use ${tools.map(({ tool }) => tool.name).join(', ')}.`);
  // Some servers send no text at all for a call with no arguments.
  if (malformed?.trim()) throw new Error('The arguments are not valid JSON, or were cut short. Send the call again.');
  return found.run((key, fallback) => {
    const value: unknown = Reflect.get(Object(input), key) ?? fallback;
    if (typeof value !== 'string') throw new Error(`${name} needs "${key}", as a string.`);
    return value;
  });
}

/** In order, since a call may depend on the one before it. */
export async function runTools(tools: AgentTool[], calls: readonly ToolCall[]): Promise<ToolResult[]> {
  const results: ToolResult[] = [];
  for (const call of calls) {
    try {
      results.push({ id: call.id, content: await runTool(tools, call) });
    } catch (error) {
      results.push({ id: call.id, content: error instanceof Error ? error.message : String(error), isError: true });
    }
  }
  return results;
}
