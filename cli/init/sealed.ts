// `init --sealed`.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { grantsOf, type SealedPlan, type SealedUpload, sealTasks } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import { Grant, SealedPart, SealedSet } from '../../schema/sealed.ts';
import type { TreeKeys } from '../../schema/settings.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { keyHolders } from '../../tree/rules/sealed.ts';
import { readBench } from '../files/folders.ts';
import { homeFolder } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import type { Session } from '../session/session.ts';
import type { TreeOptions } from './options.ts';

const contentOf = ({ prompt, test }: Task): string => contentId({ prompt, test });

/** Those of `tasks` that are among `others`, by id or by prompt and test. */
export function sharedTasks(tasks: readonly Task[], others: readonly Task[]): Task[] {
  const taken = new Set(others.flatMap((task) => [task.id, contentOf(task)]));
  return tasks.filter((task) => taken.has(task.id) || taken.has(contentOf(task)));
}

export async function readSealed(options: TreeOptions, open: readonly Task[]): Promise<SealedPlan | undefined> {
  const { sealed: dir, sealedRuns: runs, looks } = options;
  if (dir === undefined) {
    if (runs === undefined && looks === undefined) return undefined;
    throw new PetriError('bad-input', '--sealed-runs and --looks are for sealed tasks. Name those with --sealed DIR.');
  }
  const tasks = (await readBench(dir)).map(({ task }) => task);
  const both = sharedTasks(open, tasks);
  if (!both[0]) return { tasks, runs, looks };
  throw new PetriError(
    'bad-input',
    `${plural(both.length, 'public task is', 'public tasks are')} in ${dir} too, by id or by prompt and test, such as ${oneLine(both[0].id)}. \`petri bench split\` makes two sets that share none.`,
  );
}

const Saved = z.object({ set: SealedSet, grants: z.array(Grant), parts: z.array(SealedPart) });

/** A predecessor's sealed set, which goes on under the same key. */
export interface KeptSet {
  set: SealedSet;
  identity: string;
}

export interface Sealing {
  upload: SealedUpload;
  /** Only listed keys may report on a look, so a solo tree lists its spare ones. */
  keys: TreeKeys;
  /** Call it once the tree has its root. */
  forget(): void;
}

/** Encryption is random, and an `init` that is run again must sign the same first entry. So the ciphertext is kept. */
export async function seal(
  session: Session,
  plan: SealedPlan | KeptSet,
  tree: string,
  listed: Partial<TreeKeys> & { host: string },
  solo = false,
): Promise<Sealing> {
  const owner = (await session.signer()).pub;
  const spares = solo ? (await session.spareSigners(tree)).map(({ pub }) => pub) : [];
  const verifiers = [...new Set([...(listed.verifiers ?? []), ...spares])];
  const keys = { recorders: [], authors: [], ...listed, verifiers };
  const holders = keyHolders(owner, keys);
  const sealAnew = async (): Promise<SealedUpload> =>
    'set' in plan
      ? { set: plan.set, grants: await grantsOf({ tree, owner, identity: plan.identity }, holders), parts: [] }
      : sealTasks(plan, { tree, owner }, holders);
  const path = join(homeFolder(), 'sealing', `${contentId({ plan, tree, host: keys.host, holders })}.json`);
  const upload = readPrivate(path, Saved) ?? (await sealAnew());
  writePrivate(path, upload);
  return { upload, keys, forget: () => rmSync(path, { force: true }) };
}
