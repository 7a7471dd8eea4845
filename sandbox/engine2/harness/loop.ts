import type { HarnessContext, TaskView } from './contract.js';
import { buildRequest } from './prompt.js';
import { extractProgram } from './recovery.js';

/** Asks once and trusts the reply. */
export async function writeProgram(task: TaskView, ctx: HarnessContext): Promise<string> {
  const reply = await ctx.model.complete(buildRequest(task));
  return extractProgram(reply.text, task);
}
