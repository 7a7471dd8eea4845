// `init --sealed`.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type SealedPlan, type SealedUpload, sealTasks } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import { Grant, SealedPart, SealedSet } from '../../schema/sealed.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { keyHolders } from '../../tree/rules/sealed.ts';
import { plural } from '../../tree/views/words.ts';
import { readBench } from '../files/folders.ts';
import { homeFolder } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import type { Session } from '../session/session.ts';
import type { TreeOptions } from './options.ts';

const contentOf = ({ prompt, test }: Task): string => contentId({ prompt, test });

export async function readSealed(options: TreeOptions, open: readonly Task[]): Promise<SealedPlan | undefined> {
  const { sealed: dir, sealedRuns: runs, looks } = options;
  if (dir === undefined) {
    if (runs === undefined && looks === undefined) return undefined;
    throw new PetriError('bad-input', '--sealed-runs and --looks are for sealed tasks. Name those with --sealed DIR.');
  }
  const tasks = (await readBench(dir)).map(({ task }) => task);
  const taken = new Set(tasks.flatMap((task) => [task.id, contentOf(task)]));
  const both = open.filter((task) => taken.has(task.id) || taken.has(contentOf(task)));
  if (!both[0]) return { tasks, runs, looks };
  throw new PetriError(
    'bad-input',
    `${plural(both.length, 'public task is', 'public tasks are')} in ${dir} too, by id or by prompt and test, such as ${oneLine(both[0].id)}. \`petri bench split\` makes two sets that share none.`,
  );
}

const Saved = z.object({ set: SealedSet, grants: z.array(Grant), parts: z.array(SealedPart) });

export interface Sealing {
  upload: SealedUpload;
  /** Only listed keys may report on a look, so a solo tree lists its spare ones. */
  keys: { verifiers: string[] };
  /** Call it once the tree has its root. */
  forget(): void;
}

/** Encryption is random, and an `init` that is run again must sign the same first entry. So the ciphertext is kept. */
export async function seal(
  session: Session,
  plan: SealedPlan,
  tree: string,
  host: string,
  solo = false,
): Promise<Sealing> {
  const owner = (await session.signer()).pub;
  const verifiers = solo ? (await session.spareSigners(tree)).map(({ pub }) => pub) : [];
  const holders = keyHolders(owner, { host, verifiers, recorders: [], authors: [] });
  const path = join(homeFolder(), 'sealing', `${contentId({ plan, tree, host, holders })}.json`);
  const upload = readPrivate(path, Saved) ?? (await sealTasks(plan, { tree, owner }, holders));
  writePrivate(path, upload);
  return { upload, keys: { verifiers }, forget: () => rmSync(path, { force: true }) };
}
