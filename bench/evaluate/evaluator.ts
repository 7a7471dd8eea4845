import type { MissingReply, PosedView, Sandbox, TestJob } from '../../sandbox/api.ts';
import { engineNumbered } from '../../sandbox/engines.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { languageOf } from '../../schema/task.ts';

/**
 * Gives what replies it can for slots that a harness reached. A tape may add other replies to the same requests, which
 * saves asking again. A live model answers exactly the slots.
 */
export type ReplySource = (missing: MissingReply[]) => Promise<Reply[]>;

export type EvaluatorSettings = Pick<
  TreeCreated,
  'tree' | 'model' | 'models' | 'prices' | 'engine' | 'runs' | 'budget' | 'policy' | 'sealed' | 'predecessor'
>;

/** All that a harness's result depends on, besides its own files and the tasks. */
export interface Evaluator {
  sandbox: Sandbox;
  replies: ReplySource;
  settings: EvaluatorSettings;
  /** Its tasks are sealed, so no error may quote a request. */
  confidential?: boolean;
}

export function requireEngine({ tree, engine }: Pick<TreeCreated, 'tree' | 'engine'>): void {
  engineNumbered(engine, `Tree ${tree}`);
}

/** What a harness is set to solve. Outside a tree it may have no tests. */
export type PosedTask = Omit<Task, 'protocol' | 'title' | 'test' | 'fuel'> & Partial<Pick<Task, 'test' | 'fuel'>>;

export function viewOf(task: PosedTask): PosedView {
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
