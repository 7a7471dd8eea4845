import type { HarnessContext, TaskView, ToolResult } from './contract.js';
import { describeTask, NOTHING_WRITTEN, STARTED_OVER } from './prompt.js';
import system from './prompts/system.md';
import { runTools, toolsFor } from './tools.js';

const isNamed = (error: unknown, name: string): boolean => error instanceof Error && error.name === name;

function hasWritten({ solutionFiles, starterFiles }: TaskView, { workspace }: HarnessContext): boolean {
  return solutionFiles.some(
    (path) => workspace.read(path) !== starterFiles.find((file) => file.path === path)?.contents,
  );
}

/** Lets the model call tools until it stops. Gives the reason that it ended. */
export async function work(task: TaskView, ctx: HarnessContext): Promise<string> {
  const tools = toolsFor(task, ctx);
  const options = { system, tools: tools.map(({ tool }) => tool) };
  let chat = ctx.model.chat(options);
  let turn: string | ToolResult[] = describeTask(task, ctx);
  let reminded = false;

  while (true) {
    try {
      const { text, toolCalls } = await chat.send(turn);
      if (toolCalls.length > 0) {
        turn = await runTools(tools, toolCalls);
      } else if (!hasWritten(task, ctx) && !reminded) {
        turn = NOTHING_WRITTEN;
        reminded = true;
      } else {
        return text;
      }
    } catch (error) {
      if (isNamed(error, 'BudgetExceededError')) return 'The budget ran out.';
      if (!isNamed(error, 'RequestTooLongError')) throw error;
      if (chat.turns.length === 0) return 'The task alone is too long for the model.';
      // The work so far is in the files, so a new chat can go on from them.
      chat = ctx.model.chat(options);
      turn = `${describeTask(task, ctx)}\n\n${STARTED_OVER}`;
    }
  }
}
