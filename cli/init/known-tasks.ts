// What a user's other trees have done with a task. A sealed task proves something only while no tree shows it, and only
// for the looks that are left, so a new tree is checked against them all.
import { bulkObjects } from '../../client/backups.ts';
import type { PetriClient } from '../../client/client.ts';
import type { CommandTask } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { type ObjectSource, readListedTask, readObject } from '../../schema/objects.ts';
import { Bench } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import { plural } from '../../schema/words.ts';
import { sum } from '../../stats/statistics.ts';
import { BATCH_OBJECTS } from '../../tree/audit/batched-source.ts';
import { keyHolders, looksSpent } from '../../tree/rules/sealed.ts';
import type { SealedState } from '../../tree/rules/state.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { taskFrom } from '../files/command-objects.ts';
import { Session } from '../session/session.ts';
import { keptObjects } from '../trials/in-tree.ts';

const FETCHES = 6;

const spaced = (text: string): string => text.trim().replace(/\s+/g, ' ');

/**
 * Unrelated benches share ids, and a task stays the same through a new id or a mended test. So any two of the three
 * match. A text task is known by its input alone, since a table's ids are often only its rows' numbers.
 */
function marksOf(task: TreeTask | CommandTask): string[] {
  const { id } = task;
  const asked = spaced(task.prompt);
  if (task.format === 'text') return [contentId({ asked })];
  // Many command tasks share one command, and it is their test files that tell them apart.
  const tested =
    task.format === 'command' ? ('id' in task.tests ? task.tests.id : contentId(task.tests)) : spaced(task.test);
  return [contentId({ asked, tested }), contentId({ id, asked }), contentId({ id, tested })];
}

export type TaskTest = (task: TreeTask | CommandTask) => boolean;

/** A test of whether a task is one of these. */
export function isAmong(tasks: readonly (TreeTask | CommandTask)[]): TaskTest {
  const marks = new Set(tasks.flatMap(marksOf));
  return (task) => marks.size > 0 && marksOf(task).some((mark) => marks.has(mark));
}

export interface KnownTree {
  name: string;
  /** Whether authors can read a task there, or will once its retired sealed set is revealed. */
  shows: TaskTest;
  /** Whether a task is sealed there, and not yet revealed. */
  hides: TaskTest;
  /** Its command tasks, which can give one another away: those that it shows, and those that it hides. */
  commands?: Record<'shown' | 'hidden', CommandTask[]>;
  /** These two are known only of a sealed tree. */
  sealed?: SealedState;
  origin?: string;
}

async function knownTree(client: PetriClient, name: string, user: Signer): Promise<KnownTree[]> {
  const view = await client.tree(name);
  const holdsKey = view.sealed && keyHolders(view.owner, view.keys).includes(user.pub);
  if (view.owner !== user.pub && !holdsKey) return [];
  const objects = bulkObjects(client.connection);
  const state = holdsKey ? (await AuditedTree.open(client, name)).state : undefined;
  // A tree with no root may lack some of its objects.
  const stored = <T>(reading: Promise<T>): Promise<T | undefined> =>
    reading.catch((error: unknown) => {
      if (view.root || !(error instanceof PetriError && error.status < 500)) throw error;
      return undefined;
    });
  const { tasks } = await readObject(objects, view.bench, Bench);
  const shown = await stored(mapConcurrently(tasks, BATCH_OBJECTS, (listed) => readListedTask(objects, listed)));
  const opened = state && (await stored(SealedTasks.open(state, objects, user)));
  const sealedTasks = opened?.bench.tasks ?? [];
  const isRevealed = state?.sealed?.identity !== undefined;
  const isRetired = isRevealed || (state?.succeeded !== undefined && !state.succeeded.sharesSealed);
  const commandsOf = (source: ObjectSource, all: readonly TreeTask[]): CommandTask[] =>
    all.map((task) => taskFrom(source, task)).filter((task) => task.format === 'command');
  const sealedCommands = opened ? commandsOf(opened.objects, sealedTasks) : [];
  return [
    {
      name,
      commands: {
        shown: [
          ...commandsOf(keptObjects({ client }), (view.root && shown) || []),
          ...(isRetired ? sealedCommands : []),
        ],
        hidden: isRevealed ? [] : sealedCommands,
      },
      shows: isAmong([...(shown ?? []), ...(isRetired ? sealedTasks : [])]),
      hides: isAmong(isRevealed ? [] : sealedTasks),
      sealed: state?.sealed,
      origin: state?.origin,
    },
  ];
}

async function treesOn(session: Session, user: Signer, except?: string): Promise<KnownTree[]> {
  const listed = session.hasLedger ? await session.client.trees() : [];
  const others = listed.filter(({ tree }) => tree !== except);
  const found = await mapConcurrently(others, FETCHES, ({ tree, owner }) =>
    knownTree(session.client, tree, user).catch((error: unknown) => {
      // Anyone can list a key on a tree that does not open, and that must not stop the key's holder.
      if (owner !== user.pub && error instanceof PetriError && error.code === 'integrity') return [];
      throw error;
    }),
  );
  return found.flat();
}

/** The trees that the user owns or can open, but for the one named. With --url those of the local ledger count too. */
export async function knownTrees(session: Session, user: Signer, except: string): Promise<KnownTree[]> {
  const here = await treesOn(session, user, except);
  if (!session.url) return here;
  const local = new Session({});
  try {
    // The URL may be that of the local ledger itself, or a tree may have been moved from there.
    if (!local.hasLedger || (await local.client.host()).key === (await session.client.host()).key) return here;
    const isHere = ({ origin }: KnownTree): boolean =>
      origin !== undefined && here.some((tree) => tree.origin === origin);
    return [...here, ...(await treesOn(local, user)).filter((tree) => !isHere(tree))];
  } finally {
    await local.close();
  }
}

export function requirePublishable(trees: readonly KnownTree[], tasks: readonly TreeTask[]): void {
  for (const { name, hides } of trees) {
    const hidden = tasks.filter(hides);
    if (!hidden[0]) continue;
    throw new PetriError(
      'refused',
      `${plural(hidden.length, 'task')} of the public bench ${hidden.length === 1 ? 'is' : 'are'} sealed in ${name}, such as ${oneLine(hidden[0].id)}, and this would publish them. Leave them out, or name them with --sealed. If ${name} is done with them, run \`petri reveal --tree ${name}\` first.`,
    );
  }
}

export function requireUnseen(trees: readonly KnownTree[], tasks: readonly TreeTask[]): void {
  for (const { name, shows } of trees) {
    const seen = tasks.filter(shows);
    if (!seen[0]) continue;
    throw new PetriError(
      'bad-input',
      `${plural(seen.length, 'task')} to be sealed can be read in ${name}, now or once it is revealed, such as ${oneLine(seen[0].id)}. Seal only tasks that were never public.`,
    );
  }
}

/**
 * How many of a new set's `looks` are gone, because other trees looked at some of its tasks. A set's looks share one
 * chance of a false win, so it is the share that carries over: 4 of 20 are 8 of 40.
 */
export function looksGone(trees: readonly KnownTree[], tasks: readonly TreeTask[], looks: number): number {
  const sets = trees.flatMap(({ sealed, hides }) => (sealed && tasks.some(hides) ? sealed : []));
  const scaled = (count: number, { set }: SealedState): number => Math.ceil((count * looks) / set.looks);
  // A set also counts the looks of earlier trees, which may not be on this host.
  return Math.max(
    sum(sets.map((sealed) => scaled(looksSpent(sealed) - (sealed.set.spent ?? 0), sealed))),
    ...sets.map((sealed) => scaled(looksSpent(sealed), sealed)),
  );
}
