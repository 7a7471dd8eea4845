// Which of a new tree's tasks are sealed, and their encryption.
import { grantsOf, type SealedPlan, type SealedUpload, sealTasks } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { DEFAULT_LOOKS, type SealedSet } from '../../schema/sealed.ts';
import { oneLine } from '../../schema/text.ts';
import { isCode, type TreeTask } from '../../schema/tree-task.ts';
import { plural } from '../../schema/words.ts';
import { note } from '../print/output.ts';
import type { TaskFiles } from './command-tasks.ts';
import { readTreeTasks } from './inputs.ts';
import { isAmong, type KnownTree, looksGone, requireUnseen } from './known-tasks.ts';
import { newestOf } from './leaks.ts';
import { SEALS_FROM, type TreeOptions } from './options.ts';

export const SEALED_SHARE: number = 2 / 3;

/** A predecessor's sealed set, which goes on under the same key. */
export interface KeptSet {
  tasks: readonly TreeTask[];
  set: SealedSet;
  identity: string;
}

/** The tasks that --sealed names. `open` are the public ones. */
export async function readSealed(dir: string, open: readonly TreeTask[], options: TreeOptions): Promise<TreeTask[]> {
  const tasks = await readTreeTasks(dir, options);
  // Two tables both number their rows from 1. Only samples, which are for code, name a sealed task by its id.
  const [ids, isSealed] = [new Set(tasks.filter(isCode).map(({ id }) => id)), isAmong(tasks)];
  const both = open.filter((task) => ids.has(task.id) || isSealed(task));
  if (!both[0]) return tasks;
  throw new PetriError(
    'bad-input',
    `${plural(both.length, 'public task is', 'public tasks are')} in ${dir} too, by id or by prompt and test, such as ${oneLine(both[0].id)}. \`petri bench split\` makes two sets that share none.`,
  );
}

/**
 * The tasks that `init` seals by itself, if any. The draw follows from a secret of the owner's, so no author can work it
 * out, and the same command draws the same tasks again. What other trees hide stays hidden, and what they show is not drawn.
 * Of tasks from one history it takes the newest.
 */
export async function drawSealed(
  tasks: readonly TreeTask[],
  owner: Signer,
  trees: readonly KnownTree[],
  files?: TaskFiles,
): Promise<TreeTask[] | undefined> {
  if (tasks.length < SEALS_FROM) return undefined;
  const unseen = tasks.filter((task) => !trees.some(({ shows }) => shows(task)));
  if (unseen.length < SEALS_FROM * SEALED_SHARE) {
    note(`Nothing is sealed, since other trees already show ${tasks.length - unseen.length} of these tasks.`);
    return undefined;
  }
  const secret = await owner.sign('petri/draw/1');
  const hidden = new Set(unseen.filter((task) => trees.some(({ hides }) => hides(task))));
  const lotOf = (task: TreeTask): string => (hidden.has(task) ? '' : contentId({ secret, id: task.id }));
  const lots = unseen.map((task) => ({ task, lot: lotOf(task) })).sort((a, b) => a.lot.localeCompare(b.lot, 'en'));
  const count = Math.max(hidden.size, Math.round(tasks.length * SEALED_SHARE));
  const drawn = newestOf(
    lots.map(({ task }) => task),
    count,
    (await files?.earlier(tasks)) ?? new Map(),
    hidden,
  );
  // A task that the bench holds twice is sealed both times.
  const sealed = tasks.filter(isAmong(drawn));
  if (sealed.length === tasks.length)
    note('Nothing is sealed, since any task that stayed public would show the others.');
  return sealed.length < tasks.length ? sealed : undefined;
}

/** The plan for a new sealed set, less the looks that other trees have spent on its tasks. */
export function planSealed(
  tasks: readonly TreeTask[],
  { sealedRuns: runs, looks = DEFAULT_LOOKS }: Pick<TreeOptions, 'sealedRuns' | 'looks'>,
  trees: readonly KnownTree[],
): SealedPlan {
  requireUnseen(trees, tasks);
  const spent = looksGone(trees, tasks, looks);
  if (spent === 0) return { tasks, runs, looks };
  const used = trees.filter(({ hides }) => tasks.some(hides)).map(({ name }) => name);
  const cause = `Some of the tasks to seal have had looks in ${oneLine(used.join(', '), 200)}`;
  if (spent >= looks) throw new PetriError('refused', `${cause}, and their looks are all spent. Seal only new tasks.`);
  note(`${cause}, so ${looks - spent} of the ${looks} looks ${looks - spent === 1 ? 'is' : 'are'} left.`);
  return { tasks, runs, looks, spent };
}

export function requireNoSealedOptions({ sealedRuns, looks }: TreeOptions): void {
  if (sealedRuns === undefined && looks === undefined) return;
  throw new PetriError('bad-input', '--sealed-runs and --looks are for sealed tasks. Name those with --sealed DIR.');
}

/** Encrypts a new set, or passes on the key of a kept one. */
export async function seal(
  plan: SealedPlan | KeptSet,
  tree: { tree: string; owner: string },
  holders: readonly string[],
): Promise<SealedUpload> {
  if (!('set' in plan)) return sealTasks(plan, tree, holders);
  return { set: plan.set, grants: await grantsOf({ ...tree, identity: plan.identity }, holders), parts: [] };
}
