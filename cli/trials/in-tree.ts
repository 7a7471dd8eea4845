// A command tree's tasks and versions, in the form that the runner and the scorer take.
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { AnyTask } from '../../bench/runners/command.ts';
import { bulkObjects } from '../../client/backups.ts';
import { StoredCommandTask } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId } from '../../schema/ids.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import { Bench, Task } from '../../schema/task.ts';
import { TextTask } from '../../schema/text-task.ts';
import { BATCH_OBJECTS } from '../../tree/audit/batched-source.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { commandHarnessOf } from '../files/command-harness.ts';
import { type StoredTask, taskFrom } from '../files/command-objects.ts';
import type { CommandEntrant } from './workshop.ts';

const KEPT_CHARS = 2 ** 28;

/** Every score reads its task's repository, so that is fetched in batches, and once. */
export function keptObjects({ client }: Pick<AuditedTree, 'client'>): ObjectSource {
  const source = bulkObjects(client.connection);
  const kept = new LRUCache<string, string>({
    maxSize: KEPT_CHARS,
    sizeCalculation: (body) => body.length,
    ignoreFetchAbort: true,
    fetchMethod: (id) => source(id),
  });
  return (id) => kept.fetch(id);
}

/** Tasks in their bench's order, each with the id of its object, by which a trial names it. */
export type TaskIds = ReadonlyMap<AnyTask, string>;

export const tasksFrom = (source: ObjectSource, stored: readonly StoredTask[]): TaskIds =>
  new Map(stored.map((task) => [taskFrom(source, task), contentId(task)]));

export async function publicTasks(tree: AuditedTree): Promise<TaskIds> {
  const source = keptObjects(tree);
  const { tasks } = await readObject(source, tree.state.settings.bench, Bench);
  const stored = await mapConcurrently(tasks, BATCH_OBJECTS, async ({ id, object }) => {
    const task = await readObject(
      source,
      object,
      z.discriminatedUnion('protocol', [Task, TextTask, StoredCommandTask]),
    );
    if (task.id === id) return task;
    throw new PetriError('integrity', `The bench lists task ${object} under another id.`);
  });
  return tasksFrom(source, stored);
}

/** A version on its tree's model, which takes the place of any that its harness.json names. */
export const entrantIn = (
  { model }: { model: string },
  files: readonly SourceFile[],
  label: string,
): CommandEntrant => ({
  harness: commandHarnessOf(files, label),
  model: model === OWN_MODEL ? undefined : model,
});
