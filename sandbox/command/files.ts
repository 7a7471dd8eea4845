// Moves files between this machine and a sandbox's folders. A command chose what those folders hold, so nothing here
// follows a link or opens anything but a plain file. No command is running while they are read or written.
import { isUtf8 } from 'node:buffer';
import {
  type BigIntStats,
  chmodSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { type Change, type Entry, EntryPath, type Files } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import { filesId } from './stored.ts';

const MB = 2 ** 20;
export const MOST_FOLDER_MB = 256;
/** What an entry costs beside its contents, so that a limit in bytes also bounds their number. */
export const ENTRY_BYTES = 256;
/** Linux takes paths of 4096 bytes, and a change must fit under whichever folder it is laid over. */
export const LONGEST_PATH = 2048;

const look = (path: string): BigIntStats | undefined => lstatSync(path, { bigint: true, throwIfNoEntry: false });

/** A command can take its own user's permissions away from a file. */
function allow(path: string, stats: BigIntStats, bits: number): void {
  if ((Number(stats.mode) & bits) !== bits) chmodSync(path, Number(stats.mode & 0o777n) | bits);
}

export function fileEntry(path: string, mode: number, bytes: Buffer): Entry {
  return isUtf8(bytes) && !bytes.includes(0)
    ? { kind: 'text', path, mode, text: bytes.toString() }
    : { kind: 'binary', path, mode, base64: bytes.toString('base64') };
}

/** A name that is not UTF-8 cannot be stored, and is left out. */
const namesIn = (dir: string): string[] =>
  readdirSync(dir, 'buffer')
    .filter((name) => isUtf8(name))
    .map(String)
    .sort();

/** Folders that tools fill by themselves, and fill again when they are missing. */
const isCache = (dir: string, name: string): boolean =>
  name === '__pycache__' || look(`${dir}/${name}/CACHEDIR.TAG`) !== undefined;

const holdsPackages = (dir: string, name: string): boolean =>
  name === 'node_modules' || look(`${dir}/${name}/pyvenv.cfg`) !== undefined;

interface FolderOptions {
  /** The path that the folder has in the sandbox, when it is not the working folder. */
  under?: string;
  skip?: (path: string) => boolean;
}

function readFolder(root: string, { under, skip }: FolderOptions): Entry[] {
  const entries: Entry[] = [];
  let bytes = 0;
  const visit = (inside: string): void => {
    for (const name of namesIn(`${root}/${inside}`)) {
      const source = `${root}/${inside}${name}`;
      const stats = lstatSync(source);
      if (name === '__pycache__' || name === '.DS_Store' || skip?.(inside + name)) continue;
      const path = under ? `${under}/${inside}${name}` : inside + name;
      bytes += stats.size;
      if (bytes > MOST_FOLDER_MB * MB)
        throw new PetriError(
          'too-large',
          `${root} holds more than ${MOST_FOLDER_MB} MB. Let \`setup\` fetch or build what is large.`,
        );
      if (stats.isSymbolicLink()) entries.push({ kind: 'link', path, target: readlinkSync(source) });
      // As in git, only the executable bit counts, so the id does not depend on a umask.
      else if (stats.isFile()) entries.push(fileEntry(path, stats.mode & 0o100 ? 0o755 : 0o644, readFileSync(source)));
      else if (stats.isDirectory()) {
        const before = entries.length;
        visit(`${inside}${name}/`);
        if (entries.length === before) entries.push({ kind: 'folder', path });
      }
    }
  };
  visit('');
  return entries;
}

/** The files of a folder of the user's, byte for byte. A link stays a link. */
export async function folderFiles(dir: string, options: FolderOptions = {}): Promise<Files> {
  await setImmediate();
  const id = filesId(readFolder(dir, options));
  return {
    id,
    async read() {
      const entries = readFolder(dir, options);
      if (filesId(entries) === id) return entries;
      throw new PetriError('conflict', `${dir} changed while Petri was using it. Run this again.`);
    },
  };
}

/** Removes a file or a folder, whatever its permissions. */
export function remove(path: string): void {
  const unlock = (dir: Buffer): void => {
    chmodSync(dir, 0o700);
    for (const child of readdirSync(dir, { withFileTypes: true, encoding: 'buffer' }))
      if (child.isDirectory()) unlock(Buffer.concat([dir, Buffer.from('/'), child.name]));
  };
  const stats = look(path);
  if (stats?.isDirectory()) unlock(Buffer.from(path));
  if (stats) rmSync(path, { recursive: true });
}

/** Gives the place of `path` under `root`, unless a link or a file is on the way to it. */
function reach(root: string, path: string): string | undefined {
  const names = path.split('/').filter(Boolean);
  let place = root;
  for (const name of names.slice(0, -1)) {
    place += `/${name}`;
    const stats = look(place);
    if (!stats?.isDirectory()) return undefined;
    allow(place, stats, 0o700);
  }
  return `${root}/${names.join('/')}`;
}

export function isFolder(root: string, path: string): boolean {
  const place = reach(root, path);
  return place !== undefined && look(place)?.isDirectory() === true;
}

/** Makes a folder and those above it. A link or a file that is in the way is replaced. */
function makeFolder(root: string, names: string[]): void {
  let place = root;
  for (const name of names) {
    place += `/${name}`;
    const stats = look(place);
    if (stats?.isDirectory()) allow(place, stats, 0o700);
    else {
      remove(place);
      mkdirSync(place, 0o755);
    }
  }
}

/** Lays entries over a folder, in order. An absolute path starts at that folder too. */
export function writeEntries(root: string, entries: readonly Entry[], modified?: Date): void {
  for (const entry of entries) {
    const names = EntryPath.parse(entry.path).split('/').filter(Boolean);
    const place = `${root}/${names.join('/')}`;
    if (entry.kind === 'left-out') continue;
    if (entry.kind === 'folder') makeFolder(root, names);
    else if (entry.kind === 'deleted') {
      if (reach(root, entry.path)) remove(place);
    } else {
      makeFolder(root, names.slice(0, -1));
      remove(place);
      if (entry.kind === 'link') symlinkSync(entry.target, place);
      else {
        writeFileSync(place, entry.kind === 'text' ? entry.text : Buffer.from(entry.base64, 'base64'), { flag: 'wx' });
        if (modified) utimesSync(place, modified, modified);
        chmodSync(place, entry.mode);
      }
    }
  }
}

/** Gives each entry its path from the sandbox's root. */
export const fromRoot = (workdir: string, entries: readonly Entry[]): Entry[] =>
  entries.map((entry) => (entry.path.startsWith('/') ? entry : { ...entry, path: `${workdir}/${entry.path}` }));

/** The start of a plain file, or nothing if `path` is anything else. */
export function readSmallFile(root: string, path: string): string | undefined {
  const place = reach(root, path);
  const stats = place === undefined ? undefined : look(place);
  if (!place || !stats?.isFile()) return undefined;
  allow(place, stats, 0o400);
  const file = openSync(place, 'r');
  const buffer = Buffer.alloc(Math.min(Number(stats.size), MB));
  const length = readSync(file, buffer);
  closeSync(file);
  return buffer.toString('utf8', 0, length);
}

/**
 * How the folder `after` differs from `before`, or nothing if that takes more than `mostMb`. When `after` is an
 * overlay of `before`, a write gives every folder above it a new ctime, which no command can set back. So what has its
 * old ctime is not even opened, and the cost follows the change and not the repository.
 */
export function changeBetween(before: string, after: string, mostMb: number): Change | undefined {
  const change: Change = [];
  let room = mostMb * MB;
  const add = (entry: Entry, bytes = 0): void => {
    change.push(entry);
    room -= bytes + ENTRY_BYTES;
  };

  const compareFile = (path: string, was: BigIntStats | undefined, is: BigIntStats): void => {
    const mode = Number(is.mode & 0o777n);
    const size = Number(is.size);
    const mayBeSame = was?.isFile() && was.size === is.size && Number(was.mode & 0o777n) === mode && size < 2 ** 30;
    if (size > room && !mayBeSame) {
      room = -1;
      return;
    }
    allow(`${after}/${path}`, is, 0o400);
    const bytes = readFileSync(`${after}/${path}`);
    if (!(mayBeSame && bytes.equals(readFileSync(`${before}/${path}`)))) add(fileEntry(path, mode, bytes), size);
  };

  const compareFolder = (inside: string, existed: boolean): void => {
    const old = new Set(existed ? namesIn(`${before}/${inside}`) : []);
    for (const name of [...new Set([...old, ...namesIn(`${after}/${inside}`)])].sort()) {
      if (room < 0) return;
      const path = inside + name;
      if (Buffer.byteLength(path) > LONGEST_PATH) continue;
      const was = old.has(name) ? look(`${before}/${path}`) : undefined;
      const is = look(`${after}/${path}`);
      if (!is) add({ kind: 'deleted', path });
      else if (was?.ctimeNs === is.ctimeNs && was.mtimeNs === is.mtimeNs && was.mode === is.mode) continue;
      else if (is.isFile()) compareFile(path, was, is);
      else if (is.isSymbolicLink()) {
        const target = readlinkSync(`${after}/${path}`);
        if (!was?.isSymbolicLink() || readlinkSync(`${before}/${path}`) !== target)
          add({ kind: 'link', path, target }, target.length);
      } else if (is.isDirectory()) {
        allow(`${after}/${path}`, is, 0o500);
        const wasFolder = was?.isDirectory() === true;
        if (holdsPackages(`${after}/${inside}`, name)) {
          if (!wasFolder || changeBetween(`${before}/${path}`, `${after}/${path}`, 0)?.length !== 0)
            add({ kind: 'left-out', path });
        } else if (!isCache(`${after}/${inside}`, name)) {
          const length = change.length;
          compareFolder(`${path}/`, wasFolder);
          if (!wasFolder && change.length === length) add({ kind: 'folder', path });
        }
      } else add({ kind: 'left-out', path });
    }
  };

  compareFolder('', existsSync(before));
  return room < 0 ? undefined : change;
}
