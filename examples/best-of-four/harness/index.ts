import type { HarnessContext, Solution, TaskView } from './contract.js';
import { exampleTest } from './examples.js';

const DRAFTS = 4;

async function draw(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const reply = await ctx.model.complete({ messages: [{ role: 'user', content: task.prompt }] });
  return { files: [{ path: task.entryFile, contents: task.prompt + reply.text }] };
}

/** Keeps the first draft that passes the examples in the prompt, or else the first draft. */
export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const test = exampleTest(task);
  const first = await draw(task, ctx);
  for (let n = 0; n < DRAFTS; n++) {
    const draft = n === 0 ? first : await draw(task, ctx);
    const { outcome } = await ctx.sandbox.run({ files: draft.files, test });
    if (outcome === 'pass') return draft;
  }
  return first;
}
