import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { decodeRecords, decodeText } from '../../bench/files/decode.ts';
import type { FoundFile } from '../../bench/files/folder.ts';
import { isStray, staysInside } from '../../bench/files/paths.ts';
import { type BenchTask, loadTasks, notCodeTasks, taskPaths } from '../../bench/files/tasks.ts';
import { withoutComments } from '../../bench/files/written-json.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { sortFiles } from '../../schema/ids.ts';
import { LIMITS } from '../../schema/limits.ts';
import { oneLine } from '../../schema/text.ts';
import { errnoOf } from './writable.ts';

/** On disk a task's text may be four times its size, as UTF-16 with CRLF. */
const MAX_FOUND_BYTES = 4 * LIMITS.objectBytes;

/** Turns a failure of the file system into an error that names the path. */
function failedAt(path: string): (error: unknown) => never {
  return (error) => {
    const code = errnoOf(error);
    if (code === 'ENOENT') throw new PetriError('not-found', `${path} does not exist. Check the path.`);
    if (code === 'EISDIR') throw new PetriError('bad-input', `${path} is a folder. Name a file.`);
    if (code === 'ENOTDIR') throw new PetriError('bad-input', `${path} is a file, or is under one. Name a folder.`);
    throw new PetriError('environment', `Could not use ${path}: ${messageOf(error)}`);
  };
}

const readBytes = (path: string): Promise<Uint8Array> => readFile(path).catch(failedAt(path));

/** A file that the user named. A Parquet file's text is its rows, as JSON Lines. */
export async function readTextFile(path: string): Promise<string> {
  return decodeRecords(await readBytes(path), path);
}

/**
 * The relative paths of a folder's files, without strays. Links are followed, but never in a circle. A folder that
 * `isWhole` picks is not entered, and is listed with a last slash, or as '' if it is `dir` itself.
 */
export async function listFiles(
  dir: string,
  skips = isStray,
  isWhole?: (dir: string) => Promise<boolean>,
  above: string[] = [],
): Promise<string[]> {
  const real = await realpath(dir).catch(failedAt(dir));
  if (above.includes(real)) return [];
  if (await isWhole?.(dir)) return [''];
  const paths: string[] = [];
  for (const entry of await readdir(dir, { withFileTypes: true }).catch(failedAt(dir))) {
    if (skips(entry.name)) continue;
    const path = join(dir, entry.name);
    // A broken link is listed as a file, so that it is an error only where it is read.
    const kind = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry;
    if (!kind || kind.isFile()) paths.push(entry.name);
    if (!kind?.isDirectory()) continue;
    for (const inner of await listFiles(path, skips, isWhole, [...above, real])) paths.push(`${entry.name}/${inner}`);
  }
  return paths;
}

async function readEach<T>(paths: readonly string[], read: (path: string) => Promise<T>): Promise<T[]> {
  const files: T[] = [];
  // Enough reads at once to keep the disk busy, and too few to run out of file handles.
  for (let at = 0; at < paths.length; at += 64) files.push(...(await Promise.all(paths.slice(at, at + 64).map(read))));
  return files;
}

async function readSource(dir: string, path: string): Promise<SourceFile> {
  const whole = join(dir, path);
  return { path, contents: await decodeText(await readBytes(whole), whole) };
}

/** A folder's text files, with relative paths. */
export async function readFolder(dir: string, wanted = (_path: string): boolean => true): Promise<SourceFile[]> {
  return sortFiles(await readEach((await listFiles(dir)).filter(wanted), (path) => readSource(dir, path)));
}

/** Files that tasks may need. One that cannot be part of a task comes with the reason. */
export function readFound(dir: string, paths: readonly string[]): Promise<FoundFile[]> {
  return readEach(paths, async (path) => {
    const whole = join(dir, path);
    try {
      if ((await stat(whole).catch(failedAt(whole))).size <= MAX_FOUND_BYTES) return await readSource(dir, path);
      throw new PetriError('too-large', `${whole} is over the limit of 1 MB for a task. Shorten it.`);
    } catch (error) {
      if (!(error instanceof PetriError)) throw error;
      return { path, error };
    }
  });
}

/** One that lacks only its task.toml counts too, so that it is not passed over. */
export function isHarborTask(dir: string): boolean {
  const has = (name: string): boolean => existsSync(join(dir, name));
  return !has('task.json') && (has('task.toml') || (has('instruction.md') && has('tests/test.sh')));
}

/** A task.json that cannot be read is left to the reader of the other kinds, which says what is wrong with it. */
async function isCommandTask(dir: string): Promise<boolean> {
  if (isHarborTask(dir)) return true;
  const manifest = await readTextFile(join(dir, 'task.json')).catch(() => '');
  return /"format"\s*:\s*"\s*command\s*"/i.test(withoutComments(manifest));
}

/** A bench's command tasks, whose repositories may hold what looks like a task, and the files of its other tasks. */
export async function listBench(dir: string): Promise<{ commands: string[]; paths: string[] }> {
  const listed = await listFiles(dir, isStray, isCommandTask);
  const { commands = [], files = [] } = Object.groupBy(listed, (path) => (/(^|\/)$/.test(path) ? 'commands' : 'files'));
  return { commands: commands.map((folder) => join(dir, folder)), paths: taskPaths(files) };
}

export async function readBench(dir: string): Promise<BenchTask[]> {
  if ((await stat(dir).catch(failedAt(dir))).isFile()) throw notCodeTasks(dir, 'is a file, and not a folder of tasks');
  const { commands, paths } = await listBench(dir);
  if (commands.length > 0) throw notCodeTasks(dir, 'holds command tasks');
  return loadTasks(await readFound(dir, paths), dir);
}

/** `dir` is the harness folder or its parent. Files that a harness may not have are kept, for the guards to name. */
export async function readHarness(dir: string): Promise<SourceFile[]> {
  const names = await readdir(dir).catch(failedAt(dir));
  const named = basename(resolve(dir)) === 'harness';
  const isParent = names.includes('harness') && !(named && names.includes('index.ts'));
  if (!isParent && !named && !names.includes('index.ts')) {
    throw new PetriError(
      'not-found',
      `${dir} has no harness/ folder and no index.ts. Name a harness folder or its parent.`,
    );
  }
  const files = await readFolder(isParent ? join(dir, 'harness') : dir);
  return files.map(({ path, contents }) => ({ path: `harness/${path}`, contents }));
}

/** Refuses a folder that holds anything. Gives whether it exists. */
export async function requireEmpty(dir: string): Promise<boolean> {
  const existing = await readdir(dir).catch((error) =>
    errnoOf(error) === 'ENOENT' ? undefined : failedAt(dir)(error),
  );
  if (existing?.length) throw new PetriError('conflict', `${dir} is not empty. Name a new folder, or empty this one.`);
  return existing !== undefined;
}

export interface FileToWrite {
  path: string;
  contents: string | Uint8Array;
}

/** A tree keeps no modes, and takes such a file for executable. */
export const isScript = (contents: string | Uint8Array): boolean =>
  typeof contents === 'string' && contents.startsWith('#!');

/** Fills a new or empty folder with all of the files, or leaves it as it was. */
export async function writeFolder(dir: string, files: readonly FileToWrite[]): Promise<void> {
  const escaping = files.find(({ path }) => !staysInside(path));
  if (escaping) {
    throw new PetriError(
      'refused',
      `The path "${oneLine(escaping.path, 200)}" would leave ${dir}. Nothing was written.`,
    );
  }
  const existing = await requireEmpty(dir);

  // A folder that exists may be someone's working directory or a mount point, so it is filled and never replaced.
  const staging = join(existing ? dir : dirname(resolve(dir)), `.petri-${randomUUID()}`);
  try {
    await mkdir(staging, { recursive: true });
    for (const { path, contents } of files) {
      await mkdir(dirname(join(staging, path)), { recursive: true });
      await writeFile(join(staging, path), contents, { flag: 'wx', mode: isScript(contents) ? 0o777 : 0o666 });
    }
    if (!existing) await rename(staging, resolve(dir));
    else for (const name of await readdir(staging)) await rename(join(staging, name), join(dir, name));
  } catch (error) {
    failedAt(dir)(error);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
