import type { TaskView } from '../../harness/contract.ts';
import { ENGINE, type MissingReply, type Sandbox } from '../../sandbox/api.ts';
import { PetriError } from '../../schema/errors.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';

/**
 * Gives what replies it can for slots that a harness reached. A tape may add other replies to the same requests, which
 * saves asking again. A live model answers exactly the slots.
 */
export type ReplySource = (missing: MissingReply[]) => Promise<Reply[]>;

export type LabSettings = Pick<TreeCreated, 'tree' | 'model' | 'engine' | 'runs' | 'budget' | 'policy'>;

/** All that a harness's result depends on, besides its own files and the tasks. */
export interface Lab {
  sandbox: Sandbox;
  replies: ReplySource;
  settings: LabSettings;
}

export function requireEngine({ tree, engine }: Pick<TreeCreated, 'tree' | 'engine'>): void {
  if (engine === ENGINE) return;
  throw new PetriError(
    'unknown-engine',
    `Tree ${tree} needs engine ${engine}, and this build has engine ${ENGINE}. Upgrade Petri.`,
  );
}

/** The part of a task that a harness sees. */
export type PosedTask = Pick<Task, 'id' | 'prompt' | 'entry' | 'exports' | 'starter' | 'constraints' | 'format'>;

export function viewOf(task: PosedTask): TaskView {
  return {
    taskId: task.id,
    prompt: task.prompt,
    entryFile: task.entry,
    exportedSymbols: task.exports,
    starterFiles: task.starter,
    constraints: task.constraints,
    format: task.format,
  };
}

/** Never the version's id, which an author could grind for a lucky seed. */
export const seedOf = (tree: string, task: string, run: number): string => JSON.stringify([tree, task, run]);
