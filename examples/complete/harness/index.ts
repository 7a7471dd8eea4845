import type { HarnessContext, Solution, TaskView } from './contract.js';

/** For prompts that end inside a function: the reply is the rest of the program. */
export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const reply = await ctx.model.complete({ messages: [{ role: 'user', content: task.prompt }] });
  return { files: [{ path: task.entryFile, contents: task.prompt + reply.text }] };
}
