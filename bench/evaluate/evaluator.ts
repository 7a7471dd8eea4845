import type { ReplySource } from '../../model/tape.ts';
import type { Sandbox } from '../../sandbox/api.ts';
import { engineNumbered } from '../../sandbox/engines.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { Task } from '../../schema/task.ts';
import type { TextTask } from '../../schema/text-task.ts';

export type EvaluatorSettings = Pick<
  TreeCreated,
  | 'tree'
  | 'format'
  | 'model'
  | 'models'
  | 'judge'
  | 'prices'
  | 'engine'
  | 'runs'
  | 'budget'
  | 'policy'
  | 'sealed'
  | 'predecessor'
  | 'commands'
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

/** Outside a tree a code task may have no tests. */
export type PosedCode = Omit<Task, 'protocol' | 'title' | 'test' | 'fuel'> & Partial<Pick<Task, 'test' | 'fuel'>>;

/** What a harness is set to solve. Engines 1 and 2 take only code. */
export type PosedTask = PosedCode | TextTask;
