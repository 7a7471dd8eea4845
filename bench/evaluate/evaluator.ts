import type { ReplySource } from '../../model/tape.ts';
import type { Sandbox } from '../../sandbox/api.ts';
import { engineNumbered } from '../../sandbox/engines.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { Task } from '../../schema/task.ts';

export type EvaluatorSettings = Pick<
  TreeCreated,
  | 'tree'
  | 'format'
  | 'model'
  | 'models'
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

/** What a harness is set to solve. Outside a tree it may have no tests. */
export type PosedTask = Omit<Task, 'protocol' | 'title' | 'test' | 'fuel'> & Partial<Pick<Task, 'test' | 'fuel'>>;
