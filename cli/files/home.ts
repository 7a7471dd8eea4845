// PETRI_HOME: the user's key, and what this user has seen of remote trees.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { sha256Hex } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import { Id, Key, TreeName } from '../../schema/fields.ts';
import { randomSeed, type Signer, signerFromSeed } from '../../schema/keys.ts';
import { type Memory, Seen } from '../../verifier/audited-tree.ts';
import { ignore } from './gitignore.ts';
import { createPrivate, readPrivate, writePrivate } from './private.ts';

/** A folder named by a setting. A shell leaves `~` as it is when the value is quoted. */
export function folderSetting(name: string, fallback: string): string {
  return resolve((process.env[name] || fallback).replace(/^~(?=$|[\\/])/, homedir()));
}

export const homeFolder = (): string => folderSetting('PETRI_HOME', '~/.petri');
export const keyPath = (): string => join(homeFolder(), 'key.json');

const KeyFile = z.object({ protocol: z.literal('petri/key/1'), label: z.string(), key: Key, seed: Id });

export interface Identity {
  label: string;
  seed: string;
  signer: Signer;
}

export async function readIdentity(path = keyPath()): Promise<Identity | undefined> {
  let file: z.infer<typeof KeyFile> | undefined;
  try {
    file = readPrivate(path, KeyFile);
  } catch (error) {
    // A parser's message can quote the file, which holds a secret.
    if (error instanceof PetriError)
      throw new PetriError('environment', `${path} is not a Petri key. Restore it from a backup, or move it away.`);
    throw error;
  }
  if (!file) return undefined;
  const signer = await signerFromSeed(file.seed);
  if (signer.pub !== file.key)
    throw new PetriError(
      'environment',
      `${path} is damaged: its seed does not give its key. Restore it from a backup.`,
    );
  return { label: file.label, seed: file.seed, signer };
}

/** The key at `path`, which is made now if there is none. */
export async function ensureIdentity(label: string, path = keyPath()): Promise<Identity & { created: boolean }> {
  const seed = randomSeed();
  const created =
    !existsSync(path) &&
    createPrivate(path, { protocol: 'petri/key/1', label, key: (await signerFromSeed(seed)).pub, seed });
  const identity = await readIdentity(path);
  if (!identity) throw new PetriError('environment', `${path} cannot be read. Move it away, then run this again.`);
  // A key opens the sealed tasks of each tree that lists it.
  ignore(dirname(path), `/${basename(path)}`);
  return { ...identity, created };
}

const remoteFolder = (url: string): string => join(homeFolder(), 'remotes', sha256Hex(url).slice(0, 16));

export function rememberedTree(url: string, tree: string): Memory {
  const path = join(remoteFolder(url), `${encodeURIComponent(tree)}.seen.json`);
  return {
    load: async () => readPrivate(path, Seen),
    save: async (seen) => writePrivate(path, { url, tree, ...seen }),
    howToForget: `If you know that it was started afresh, delete ${path}.`,
  };
}

const lastMadePath = (url: string): string => join(remoteFolder(url), 'last-made.json');

export const lastMade = (url: string): string | undefined =>
  readPrivate(lastMadePath(url), z.object({ tree: TreeName }))?.tree;
export const noteMade = (url: string, tree: string): void => writePrivate(lastMadePath(url), { url, tree });
