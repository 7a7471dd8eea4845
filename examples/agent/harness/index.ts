import type { HarnessContext, Solution, TaskView } from './contract.js';
import { work } from './loop.js';

/** Whatever ends the loop, the workspace is the answer. */
export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const notes = await work(task, ctx);
  return { files: ctx.workspace.files(), notes };
}
