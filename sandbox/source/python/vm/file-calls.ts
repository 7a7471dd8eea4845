import { type Descriptors, WORKING_FOLDER } from './descriptors.ts';
import { type DiskEntry, DiskRefusal } from './disk.ts';
import type { FILE_CALLS, HostCall } from './interface.ts';
import type { PythonMemory } from './memory.ts';

const STDIN = 0;
const MOST_VECTORS = 16;
const REMOVE_FOLDER = 512;
const WRITE_ACCESS = 2;
const STAT_WORDS = 24;
const DIRENT = { bytes: 280, nameAt: 19, longestName: 255, folder: 4, file: 8 } as const;
const MODE = { pipe: 0o10600, folder: 0o40755, file: 0o100644, readOnly: 0o100444 } as const;

/** Looking at every entry of the disk costs about this much. */
const LISTING_FUEL = 20_000;

const encoder = new TextEncoder();
const isStandard = (descriptor: number): boolean => descriptor >= 0 && descriptor <= 2;

export interface FileHost {
  files(): Descriptors;
  print(bytes: Uint8Array): void;
  changedFolder(path: string): void;
  charge(fuel: number): void;
}

/** Emscripten's system calls for files. One that fails throws a `Refusal`. Standard input is empty. */
export function fileCalls(memory: PythonMemory, host: FileHost): Record<(typeof FILE_CALLS)[number], HostCall> {
  const { files, charge } = host;
  const path = (address: number, folder = WORKING_FOLDER): string => files().resolve(folder, memory.text(address));

  function transfer(vectors: number, count: number, out: number, move: (at: number, length: number) => number): 0 {
    let total = 0;
    for (let i = 0; i < Math.min(count, MOST_VECTORS); i++) {
      total += move(memory.word(vectors + 8 * i), memory.word(vectors + 8 * i + 4));
    }
    charge(total >> 5);
    memory.setWords(out, total);
    return 0;
  }

  function stat(entry: DiskEntry | undefined, out: number): 0 {
    const mode = !entry ? MODE.pipe : !entry.bytes ? MODE.folder : entry.writable ? MODE.file : MODE.readOnly;
    const fields = { 1: mode, 2: 1, 6: entry?.size, 8: 4096, 22: entry?.inode };
    memory.setWords(out, ...Object.assign(Array(STAT_WORDS).fill(0), fields));
    return 0;
  }

  function remove(at: string, kind: 'file' | 'folder'): undefined {
    if (kind === 'folder') charge(LISTING_FUEL);
    files().disk.remove(at, kind);
  }

  const statPath = (at: number, out: number): 0 => stat(files().disk.get(path(at)), out);

  return {
    fd_read: (descriptor: number, vectors: number, count: number, out: number) =>
      transfer(vectors, count, out, (at, length) => {
        const bytes = descriptor === STDIN ? new Uint8Array() : files().read(descriptor, Math.max(0, length));
        memory.write(at, bytes);
        return bytes.length;
      }),
    fd_write: (descriptor: number, vectors: number, count: number, out: number) =>
      transfer(vectors, count, out, (at, length) => {
        if (isStandard(descriptor)) host.print(memory.read(at, length));
        else files().write(descriptor, memory.read(at, length));
        return length;
      }),
    fd_seek: (descriptor: number, offset: bigint, whence: number, out: number) =>
      void memory.setLong(out, BigInt(files().seek(descriptor, Number(offset), whence))),
    fd_close: (descriptor: number) => (isStandard(descriptor) ? 0 : void files().close(descriptor)),
    __syscall_openat(folder: number, at: number, flags: number) {
      const resolved = path(at, folder);
      const before = files().disk.find(resolved);
      if (before?.writable) charge(before.size >> 5);
      return files().open(resolved, flags);
    },
    __syscall_ftruncate64(descriptor: number, size: bigint) {
      charge(files().resize(descriptor, Number(size)).length >> 5);
      return 0;
    },
    __syscall_stat64: statPath,
    __syscall_lstat64: statPath,
    __syscall_fstat64: (descriptor: number, out: number) =>
      stat(isStandard(descriptor) ? undefined : files().get(descriptor).entry, out),
    __syscall_newfstatat: (folder: number, at: number, out: number) => stat(files().disk.get(path(at, folder)), out),
    __syscall_faccessat(folder: number, at: number, mode: number) {
      const { bytes, writable } = files().disk.get(path(at, folder));
      if (mode & WRITE_ACCESS && bytes && !writable) throw new DiskRefusal('denied');
      return 0;
    },
    __syscall_mkdirat: (folder: number, at: number) => void files().disk.create(path(at, folder), 'folder'),
    __syscall_rmdir: (at: number) => remove(path(at), 'folder'),
    __syscall_unlinkat: (folder: number, at: number, flags: number) =>
      remove(path(at, folder), flags & REMOVE_FOLDER ? 'folder' : 'file'),
    __syscall_renameat: (fromFolder: number, from: number, toFolder: number, to: number) =>
      void files().disk.rename(path(from, fromFolder), path(to, toFolder)),
    __syscall_getdents64(descriptor: number, out: number, room: number) {
      charge(LISTING_FUEL);
      const folder = files().get(descriptor);
      const paths = files()
        .disk.list(folder.path)
        .slice(folder.position)
        .slice(0, Math.max(0, room) / DIRENT.bytes);
      for (const [i, child] of paths.entries()) {
        const { inode, bytes } = files().disk.get(child);
        const at = out + i * DIRENT.bytes;
        const name = encoder.encode(child.slice(child.lastIndexOf('/') + 1)).subarray(0, DIRENT.longestName);
        memory.setWords(
          at,
          inode,
          0,
          ++folder.position,
          0,
          DIRENT.bytes | ((bytes ? DIRENT.file : DIRENT.folder) << 16),
        );
        memory.write(at + DIRENT.nameAt, Uint8Array.of(...name, 0));
      }
      return paths.length * DIRENT.bytes;
    },
    __syscall_getcwd(out: number, room: number) {
      const bytes = encoder.encode(`${files().workingFolder}\0`);
      if (bytes.length > room) throw new DiskRefusal('nameTooLong');
      memory.write(out, bytes);
      return bytes.length;
    },
    __syscall_chdir(at: number) {
      const folder = path(at);
      if (files().disk.get(folder).bytes) throw new DiskRefusal('notFolder');
      files().workingFolder = folder;
      host.changedFolder(folder);
      return 0;
    },
  };
}
