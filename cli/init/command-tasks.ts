// A new tree's command tasks: their files as objects, the checks that need their references, and which give others away.
import type { AnyTask } from '../../bench/runners/command.ts';
import { canonical } from '../../schema/canonical.ts';
import { Blob, type CommandTask, Folder } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { namedByObject, type ObjectSource, readObject } from '../../schema/objects.ts';
import { oneLine } from '../../schema/text.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import { plural } from '../../schema/words.ts';
import { storeTask, taskFrom } from '../files/command-objects.ts';
import { note } from '../print/output.ts';
import { type Workshop, withSealedWorkshop } from '../trials/workshop.ts';
import type { KnownTree } from './known-tasks.ts';
import { earlierThan, givenAwayBy } from './leaks.ts';

export class TaskFiles {
  /** The folders and blobs of the tasks that were read from a disk. */
  readonly objects = new Map<string, Folder | Blob>();
  /** Where the others have theirs: in the tree that they come from. */
  readonly inherited: ObjectSource[] = [];
  readonly #read = new Map<TreeTask, AnyTask>();

  readonly source: ObjectSource = async (id) => {
    const object = this.objects.get(id);
    let body = object && canonical(object);
    for (const source of this.inherited) body ??= await source(id);
    return body;
  };

  async add(task: AnyTask): Promise<TreeTask> {
    const stored = await storeTask(task, (id, object) => {
      if (!this.objects.has(id)) this.objects.set(id, object);
    });
    this.#read.set(stored, task);
    return stored;
  }

  /** A task as the runner takes it, with its reference if it came from a disk. */
  open(task: TreeTask): AnyTask {
    const opened = this.#read.get(task) ?? taskFrom(this.source, task);
    this.#read.set(task, opened);
    return opened;
  }

  commandsAmong(tasks: readonly TreeTask[]): CommandTask[] {
    return tasks.map((task) => this.open(task)).filter((task) => task.format === 'command');
  }

  /** All that these tasks name, in an order that depends on nothing else. */
  async objectsOf(tasks: readonly TreeTask[]): Promise<(Folder | Blob)[]> {
    const ids = new Set(tasks.flatMap(namedByObject));
    const objects: (Folder | Blob)[] = [];
    for (const id of ids) {
      const object = this.objects.get(id) ?? (await readObject(this.source, id, Folder.or(Blob)));
      objects.push(object);
      for (const next of namedByObject(object)) ids.add(next);
    }
    return objects;
  }

  /** For each task, those whose tests or fix its starter holds, or held once. */
  async earlier(tasks: readonly TreeTask[]): Promise<Map<TreeTask, TreeTask[]>> {
    const found = new Map<AnyTask, ReadonlySet<AnyTask>>(await earlierThan(this.commandsAmong(tasks)));
    return new Map(
      tasks.map((task) => [task, tasks.filter((other) => found.get(this.open(task))?.has(this.open(other)))]),
    );
  }

  /** A bench is fixed for good, so each task is tried first. It comes back with what its reference shows. */
  async checked(tasks: readonly TreeTask[], shop: Workshop): Promise<TreeTask[]> {
    await shop.requireSound(this.commandsAmong(tasks), note);
    return mapConcurrently(tasks, shop.atOnce, async (task) => {
      const opened = this.open(task);
      if (task.format !== 'command' || opened.format !== 'command') return task;
      const checked = { ...task, ...(await shop.scorer.shownBy(opened)) };
      this.#read.set(checked, opened);
      return checked;
    });
  }

  async checkedInSecret(tasks: readonly TreeTask[]): Promise<readonly TreeTask[]> {
    return this.commandsAmong(tasks).length > 0 ? withSealedWorkshop((shop) => this.checked(tasks, shop)) : tasks;
  }
}

const NEWEST = 'A mined task holds every commit before it, so only the newest can be sealed.';

/** Refuses a public task whose starter holds a sealed one's tests or fix, in the new tree or between it and the user's others. */
export async function requireNoLeak(
  files: TaskFiles,
  open: readonly TreeTask[],
  sealed: readonly TreeTask[],
  trees: readonly KnownTree[],
): Promise<void> {
  const [shown, hidden] = [files.commandsAmong(open), files.commandsAmong(sealed)];
  async function refuseAny(
    holders: readonly CommandTask[],
    tasks: readonly CommandTask[],
    say: (which: string) => string,
  ) {
    const [first, ...more] = [...(await givenAwayBy(holders, tasks))].filter(([, told]) => told.size > 0);
    if (!first) return;
    const others = more.length > 0 ? `, like ${plural(more.length, 'other')},` : '';
    throw new PetriError('refused', `${say(oneLine(first[0].id) + others)} No tree was made.`);
  }
  const holds = 'would show the tests or the fix of a task that is';
  await refuseAny(
    shown,
    hidden,
    (which) => `The public task ${which} ${holds} to be sealed. ${NEWEST} \`petri bench split\` divides them so.`,
  );
  for (const { name, commands } of trees) {
    await refuseAny(
      shown,
      commands?.hidden ?? [],
      (which) =>
        `The public task ${which} ${holds} sealed in ${name}. ${NEWEST} Seal it or leave it out, or run \`petri reveal --tree ${name}\` first.`,
    );
    await refuseAny(
      commands?.shown ?? [],
      hidden,
      (which) =>
        `In ${name}, the task ${which} ${holds} to be sealed. ${NEWEST} Seal only later ones, or none with --public.`,
    );
  }
}
