// The kinds of task that a tree's bench may list.
import { z } from 'zod';
import { StoredCommandTask } from './command-task.ts';
import { PetriError } from './errors.ts';
import { Task } from './task.ts';
import { TextTask } from './text-task.ts';

export const TreeTask = z.discriminatedUnion('protocol', [Task, TextTask, StoredCommandTask]);
export type TreeTask = z.infer<typeof TreeTask>;

/** A task that an engine can score, and so a host: code with its tests, or text with its scorer. */
export type EngineTask = Task | TextTask;

export const isCode = (task: { format: string; protocol?: string }): task is Task => task.protocol === 'petri/task/1';

/** For work that an engine does. Only a command tree may hold any other task. */
export function engineTask(task: TreeTask): EngineTask {
  if (task.format !== 'command') return task;
  throw new PetriError('refused', 'This runs a prompt or a wasm harness, and neither can take a command task.');
}
