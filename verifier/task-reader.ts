import { LRUCache } from 'lru-cache';
import { mapConcurrently } from '../schema/concurrent.ts';
import { type ObjectSource, readListedTask, readObject } from '../schema/objects.ts';
import { Bench, type Task } from '../schema/task.ts';
import type { TaskSource } from './sides.ts';

const FETCHES = 6;
const KEPT_CHARS = 4_000_000;

/** A bench's tasks, fetched a few at a time: all of them together may not fit in memory. */
export async function readTasks(source: ObjectSource, bench: string): Promise<TaskSource> {
  const { tasks } = await readObject(source, bench, Bench);
  const kept = new LRUCache<Bench['tasks'][number], Task>({
    maxSize: KEPT_CHARS,
    sizeCalculation: (task) => JSON.stringify(task).length,
    ignoreFetchAbort: true,
    fetchMethod: (listed) => readListedTask(source, listed),
  });
  return {
    count: tasks.length,
    async *from(first) {
      for (let i = first; i < tasks.length; i += FETCHES)
        yield* await mapConcurrently(tasks.slice(i, i + FETCHES), FETCHES, (listed) => kept.forceFetch(listed));
    },
  };
}
