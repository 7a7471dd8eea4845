import type { HarnessContext, Solution, SourceFile, TaskView } from './contract.js';
import { writeProgram } from './loop.js';

/** Writes one file at a time. A later file's request shows the earlier ones in place of their stubs. */
export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const files: SourceFile[] = [{ path: task.entryFile, contents: await writeProgram(task, ctx) }];
  // Engine 1 gives no `solutionFiles`.
  for (const entryFile of task.solutionFiles?.slice(1) ?? []) {
    const { callsLeft, tokensLeft } = ctx.budget.state();
    if (callsLeft === 0 || tokensLeft === 0) break;
    const stubs = task.starterFiles.filter(({ path }) => !files.some((file) => file.path === path));
    const next = { ...task, entryFile, exportedSymbols: [], starterFiles: [...files, ...stubs] };
    files.push({ path: entryFile, contents: await writeProgram(next, ctx) });
  }
  return { files };
}
