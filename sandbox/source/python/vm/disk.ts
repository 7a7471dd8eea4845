import { PYTHON_LIMITS } from '../limits.ts';

export const ERRNO = {
  denied: 2,
  badDescriptor: 8,
  exists: 20,
  invalid: 28,
  isFolder: 31,
  tooManyOpen: 33,
  nameTooLong: 37,
  missing: 44,
  full: 51,
  notFolder: 54,
  notEmpty: 55,
  notSeekable: 70,
} as const;

/** A system call's failure. Python sees it as an OSError. */
export class DiskRefusal {
  readonly errno: number;

  constructor(reason: keyof typeof ERRNO) {
    this.errno = ERRNO[reason];
  }
}

/** A file, or a folder if it has no `bytes`. `bytes` may be longer than `size`. */
export interface DiskEntry {
  bytes?: Uint8Array;
  size: number;
  inode: number;
  writable: boolean;
}

export const LONGEST_PATH = 1024;
export const TASK_FOLDER = '/task';
export const LIBRARY_PATH = '/lib.zip';

const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('/')) || '/';

/** The files that a run has written. The test and the solution share them. */
export class Scratch {
  readonly entries = new Map<string, DiskEntry>();
  bytesTaken = 0;
  created = 0;
}

/** What one interpreter sees: its own read-only files, and under them the scratch files. Paths are absolute. */
export class Disk {
  readonly #fixed = new Map<string, DiskEntry>();
  readonly #scratch: Scratch;

  constructor(files: Iterable<[path: string, bytes: Uint8Array]>, scratch: Scratch) {
    this.#scratch = scratch;
    for (const folder of ['/tmp', TASK_FOLDER]) this.#fix(folder);
    for (const [path, bytes] of files) if (path.length <= LONGEST_PATH) this.#fix(path, bytes);
  }

  #fix(path: string, bytes?: Uint8Array): void {
    if (path !== '/') this.#fix(parentOf(path));
    this.#fixed.set(path, { bytes, size: bytes?.length ?? 0, inode: this.#fixed.size + 1, writable: false });
  }

  find(path: string): DiskEntry | undefined {
    return this.#fixed.get(path) ?? this.#scratch.entries.get(path);
  }

  get(path: string): DiskEntry {
    const entry = this.find(path);
    if (!entry) throw new DiskRefusal('missing');
    return entry;
  }

  list(folder: string): string[] {
    if (this.get(folder).bytes) throw new DiskRefusal('notFolder');
    const paths = new Set([...this.#fixed.keys(), ...this.#scratch.entries.keys()]);
    return [...paths].filter((path) => path !== '/' && parentOf(path) === folder).sort();
  }

  create(path: string, kind: 'file' | 'folder'): DiskEntry {
    if (this.find(path)) throw new DiskRefusal('exists');
    if (this.get(parentOf(path)).bytes) throw new DiskRefusal('notFolder');
    if (this.#scratch.entries.size >= PYTHON_LIMITS.diskEntries) throw new DiskRefusal('full');
    const bytes = kind === 'file' ? new Uint8Array() : undefined;
    const entry = { bytes, size: 0, inode: 1e6 + this.#scratch.created++, writable: true };
    this.#scratch.entries.set(path, entry);
    return entry;
  }

  remove(path: string, kind: 'file' | 'folder'): void {
    const entry = this.get(path);
    if (!entry.writable) throw new DiskRefusal('denied');
    if (kind === 'file' && !entry.bytes) throw new DiskRefusal('isFolder');
    if (kind === 'folder' && this.list(path).length > 0) throw new DiskRefusal('notEmpty');
    this.#scratch.entries.delete(path);
  }

  /** Files alone can be renamed. */
  rename(from: string, to: string): void {
    const entry = this.get(from);
    if (!entry.writable || !entry.bytes) throw new DiskRefusal('denied');
    if (from === to) return;
    if (this.find(to)) this.remove(to, 'file');
    this.create(to, 'file');
    this.#scratch.entries.set(to, entry).delete(from);
  }

  /** A removed file may still be open, so the space that it took is never given back. */
  resize(entry: DiskEntry, size: number): Uint8Array {
    if (!entry.bytes || size < 0) throw new DiskRefusal('invalid');
    const held = entry.bytes.length;
    if (size > held) {
      const most = held + PYTHON_LIMITS.diskBytes - this.#scratch.bytesTaken;
      if (size > most) throw new DiskRefusal('full');
      const grown = new Uint8Array(Math.max(size, Math.min(Math.ceil(1.25 * held), most)));
      grown.set(entry.bytes);
      this.#scratch.bytesTaken += grown.length - held;
      entry.bytes = grown;
    }
    entry.bytes.fill(0, size, entry.size);
    entry.size = size;
    return entry.bytes;
  }
}
