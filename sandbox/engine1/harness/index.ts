import type { HarnessContext, Solution, TaskView } from './contract.js';
import { writeProgram } from './loop.js';

export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const program = await writeProgram(task, ctx);
  return { files: [{ path: task.entryFile, contents: program }] };
}
