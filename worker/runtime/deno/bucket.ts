import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, open, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import process from 'node:process';
import type { Bucket } from '../../platform/object-store.ts';

/** Any other failure must not be taken for a missing object. */
function unlessMissing(error: unknown): undefined {
  if (error instanceof Error && 'code' in error && error.code === 'ENOENT') return undefined;
  throw error;
}

/** Puts a new file, or with no bytes a folder's list of names, on the disk. */
async function sync(path: string, bytes?: Uint8Array): Promise<void> {
  // Windows cannot open a folder, and journals its names.
  if (!bytes && process.platform === 'win32') return;
  const file = await open(path, bytes ? 'wx' : 'r');
  try {
    if (bytes) await file.writeFile(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Files in a state folder that this process has locked. A file gets its name only once all of it is on the disk. */
export function fileBucket(state: string): Bucket {
  const root = join(state, 'objects');
  const unfinished = join(root, 'tmp');
  rmSync(unfinished, { recursive: true, force: true });
  mkdirSync(unfinished, { recursive: true, mode: 0o700 });
  const ignored = join(root, '.gitignore');
  if (!existsSync(ignored)) writeFileSync(ignored, '*\n');
  const pathOf = (key: string): string => join(root, key.slice(0, 2), key);
  const folders = new Set<string>();

  async function makeFolder(folder: string): Promise<void> {
    if (folders.has(folder)) return;
    await mkdir(folder, { recursive: true });
    await Promise.all([sync(root), sync(state)]);
    folders.add(folder);
  }

  return {
    get: (key) => readFile(pathOf(key)).catch(unlessMissing),
    // Deno's `access` asks for the user's id, which the server has no permission to read.
    has: async (key) => (await stat(pathOf(key)).then(() => true, unlessMissing)) ?? false,
    async put(key, bytes) {
      const draft = join(unfinished, crypto.randomUUID());
      try {
        await Promise.all([sync(draft, bytes), makeFolder(dirname(pathOf(key)))]);
        await rename(draft, pathOf(key));
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
      await sync(dirname(pathOf(key)));
    },
  };
}
