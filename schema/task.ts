import { z } from 'zod';
import { Id, line, list, SourceFile, TaskId, Text } from './fields.ts';
import { LIMITS } from './limits.ts';

export const TaskFormat = z.enum(['module', 'script']);

/** Everything about a task that can change a score. Its reference solution is never stored. */
export const Task = z.strictObject({
  protocol: z.literal('petri/task/1'),
  id: TaskId,
  title: line(1, 200),
  prompt: Text,
  format: TaskFormat,
  entry: line(1, 200),
  exports: list(z.strictObject({ name: line(1, 200), signature: Text })).min(1),
  constraints: list(Text),
  starter: list(SourceFile),
  test: Text,
  fuel: z.int().min(1).max(LIMITS.maxTestFuel),
});

export const Bench = z.strictObject({
  protocol: z.literal('petri/bench/1'),
  tasks: z
    .array(z.strictObject({ id: TaskId, object: Id }))
    .min(1, 'a bench needs at least one task')
    .max(LIMITS.benchTasks, `a bench holds at most ${LIMITS.benchTasks} tasks`)
    .refine((tasks) => new Set(tasks.map((task) => task.id)).size === tasks.length, 'task ids must differ'),
});

export type TaskFormat = z.infer<typeof TaskFormat>;
export type Task = z.infer<typeof Task>;
export type Bench = z.infer<typeof Bench>;
