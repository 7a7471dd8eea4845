import { LRUCache } from 'lru-cache';
import type { TaskSource } from '../bench/evaluate/evaluate.ts';
import { type ObjectSource, readListedTask, readObject } from '../schema/objects.ts';
import { Bench } from '../schema/task.ts';
import type { TreeTask } from '../schema/tree-task.ts';

const FETCHES = 6;
const KEPT_CHARS = 4_000_000;

/** A bench's tasks, fetched a few at a time: all of them together may not fit in memory. */
export async function readTasks(source: ObjectSource, bench: string): Promise<TaskSource> {
  const { tasks } = await readObject(source, bench, Bench);
  const kept = new LRUCache<Bench['tasks'][number], TreeTask>({
    maxSize: KEPT_CHARS,
    sizeCalculation: (task) => JSON.stringify(task).length,
    ignoreFetchAbort: true,
    fetchMethod: (listed) => readListedTask(source, listed),
  });
  return {
    length: tasks.length,
    async at(index) {
      const wanted = tasks.slice(index, index + (index % FETCHES === 0 ? FETCHES : 1));
      return (await Promise.all(wanted.map((listed) => kept.forceFetch(listed))))[0];
    },
  };
}
