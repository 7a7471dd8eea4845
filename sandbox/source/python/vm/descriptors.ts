import { PYTHON_LIMITS } from '../limits.ts';
import { type Disk, type DiskEntry, DiskRefusal, LONGEST_PATH, TASK_FOLDER } from './disk.ts';

const FLAG = { access: 3, create: 64, exclusive: 128, truncate: 512, append: 1024, folder: 65536 } as const;
const FIRST_FILE = 3;

/** Stands for the working folder where a call takes a folder's descriptor. */
export const WORKING_FOLDER = -100;

export interface OpenFile {
  path: string;
  entry: DiskEntry;
  flags: number;
  position: number;
}

/** One interpreter's open files and working folder. */
export class Descriptors {
  readonly disk: Disk;
  workingFolder = TASK_FOLDER;
  readonly #open = new Map<number, OpenFile>();

  constructor(disk: Disk) {
    this.disk = disk;
  }

  resolve(folder: number, path: string | undefined): string {
    if (!path) throw new DiskRefusal(path === '' ? 'missing' : 'nameTooLong');
    const base = path.startsWith('/') ? '' : folder === WORKING_FOLDER ? this.workingFolder : this.get(folder).path;
    const segments: string[] = [];
    for (const segment of `${base}/${path}`.split('/')) {
      if (segment === '..') segments.pop();
      else if (segment !== '.' && segment !== '') segments.push(segment);
    }
    const resolved = `/${segments.join('/')}`;
    if (resolved.length > LONGEST_PATH) throw new DiskRefusal('nameTooLong');
    return resolved;
  }

  get(descriptor: number): OpenFile {
    const file = this.#open.get(descriptor);
    if (!file) throw new DiskRefusal(descriptor >= 0 && descriptor < FIRST_FILE ? 'notSeekable' : 'badDescriptor');
    return file;
  }

  open(path: string, flags: number): number {
    if (this.#open.size >= PYTHON_LIMITS.openFiles) throw new DiskRefusal('tooManyOpen');
    const creates = flags & FLAG.create && (flags & FLAG.exclusive || !this.disk.find(path));
    const entry = creates ? this.disk.create(path, 'file') : this.disk.get(path);
    if (flags & FLAG.folder && entry.bytes) throw new DiskRefusal('notFolder');
    if (flags & FLAG.access) {
      if (!entry.bytes) throw new DiskRefusal('isFolder');
      if (!entry.writable) throw new DiskRefusal('denied');
      if (flags & FLAG.truncate) this.disk.resize(entry, 0);
    }
    let descriptor = FIRST_FILE;
    while (this.#open.has(descriptor)) descriptor++;
    this.#open.set(descriptor, { path, entry, flags, position: 0 });
    return descriptor;
  }

  close(descriptor: number): void {
    if (!this.#open.delete(descriptor)) throw new DiskRefusal('badDescriptor');
  }

  read(descriptor: number, length: number): Uint8Array {
    const file = this.get(descriptor);
    if (!file.entry.bytes) throw new DiskRefusal('isFolder');
    const bytes = file.entry.bytes.subarray(file.position, Math.min(file.entry.size, file.position + length));
    file.position += bytes.length;
    return bytes;
  }

  write(descriptor: number, bytes: Uint8Array): void {
    const file = this.get(descriptor);
    if (file.flags & FLAG.append) file.position = file.entry.size;
    this.resize(descriptor, Math.max(file.entry.size, file.position + bytes.length)).set(bytes, file.position);
    file.position += bytes.length;
  }

  resize(descriptor: number, size: number): Uint8Array {
    const { entry, flags } = this.get(descriptor);
    if (!(flags & FLAG.access)) throw new DiskRefusal('badDescriptor');
    return this.disk.resize(entry, size);
  }

  seek(descriptor: number, offset: number, whence: number): number {
    const file = this.get(descriptor);
    const position = offset + ([0, file.position, file.entry.size][whence] ?? Number.NaN);
    if (!(position >= 0 && position < 2 ** 31)) throw new DiskRefusal('invalid');
    file.position = position;
    return position;
  }
}
