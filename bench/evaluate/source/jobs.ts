// What the sandbox is told of a task and a run.
import type { PosedView, TestJob } from '../../../sandbox/api.ts';
import { languageOf } from '../../../schema/derived.ts';
import type { TreeCreated } from '../../../schema/messages.ts';
import type { EvaluatorSettings, PosedCode } from '../evaluator.ts';

export function viewOf(task: PosedCode): PosedView {
  return {
    taskId: task.id,
    prompt: task.prompt,
    entryFile: task.entry,
    exportedSymbols: task.exports,
    starterFiles: task.starter,
    constraints: task.constraints,
    format: task.format,
    language: languageOf(task),
    solutionFiles: [...new Set([task.entry, ...(task.solutionFiles ?? [])])],
    feedback: task.feedback ?? 0,
  };
}

/** Leaves out all that cannot change a test's outcome. */
export function testedPart(task: TestJob['task']): TestJob['task'] {
  const { format, entry, exports, starter, test, fuel, testFile, moreTests, support, runSkipped } = task;
  const part = { format, entry, exports, starter, test, fuel, testFile, moreTests, support, runSkipped };
  return part satisfies Record<keyof TestJob['task'], unknown>;
}

/** A successor keeps its predecessor's, so that the replies which it carries over still answer. */
export const seedName = ({ tree, predecessor }: Pick<TreeCreated, 'tree' | 'predecessor'>): string =>
  predecessor?.seed ?? tree;

/** Never the version's id, which an author could grind for a lucky seed. */
export const seedOf = (settings: EvaluatorSettings, task: string, run: number): string =>
  JSON.stringify([seedName(settings), task, run]);
