// Files as a tree stores them: folders and blobs, named by their hashes, so that a hundred tasks share a repository.
// A set of files has one id whether it was read from a disk or from a tree, so both find the same layers and trials.
import { hash } from 'node:crypto';
import { canonical } from '../../schema/canonical.ts';
import type { Blob, Entry, Files, Folder, StoredCommandTask } from '../../schema/command-task.ts';
import { contentId } from '../../schema/ids.ts';
import { LIMITS } from '../../schema/limits.ts';

export type StoredFiles = StoredCommandTask['starter'];

/** Hears of each object, after all that it names. It may hear of one many times. */
export type Put = (id: string, object: Folder | Blob) => void;

function keep(object: Folder | Blob, put?: Put): string {
  // Node's own hash is many times quicker than the portable one.
  const id = hash('sha256', canonical(object));
  put?.(id, object);
  return id;
}

export function blobsOf(bytes: Buffer): Blob[] {
  return Array.from({ length: Math.ceil(bytes.length / LIMITS.blobBytes) }, (_, i) => ({
    protocol: 'petri/blob/1',
    data: bytes.toString('base64', i * LIMITS.blobBytes, (i + 1) * LIMITS.blobBytes),
    base64: true,
  }));
}

export const bytesOfBlobs = (blobs: readonly Blob[]): Buffer =>
  Buffer.concat(blobs.map(({ data, base64 }) => Buffer.from(data, base64 ? 'base64' : 'utf8')));

function blobsOfFile(file: Entry & { kind: 'text' | 'binary' }): Blob[] {
  if (file.kind === 'binary') return blobsOf(Buffer.from(file.base64, 'base64'));
  // JSON may write one character as six bytes.
  const fits =
    6 * file.text.length <= LIMITS.blobBytes || Buffer.byteLength(JSON.stringify(file.text)) <= LIMITS.blobBytes;
  return fits && file.text ? [{ protocol: 'petri/blob/1', data: file.text }] : blobsOf(Buffer.from(file.text));
}

type Directory = Map<string, Directory | Exclude<Entry, { kind: 'folder' | 'left-out' }>>;

/** As on a disk, a later entry replaces whatever is in its way. */
function place(top: Directory, entry: Entry): void {
  if (entry.kind === 'left-out') return;
  const names = entry.path.split('/').filter(Boolean);
  let directory = top;
  for (const name of entry.kind === 'folder' ? names : names.slice(0, -1)) {
    const found = directory.get(name);
    const inner: Directory = found instanceof Map ? found : new Map();
    directory.set(name, inner);
    directory = inner;
  }
  if (entry.kind !== 'folder') directory.set(names.at(-1) ?? '', entry);
}

function storeFolder(directory: Directory, put?: Put): string {
  const sorted = [...directory].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const entries = sorted.map(([path, held]): Folder['entries'][number] => {
    if (held instanceof Map) return { kind: 'folder', path, folder: storeFolder(held, put) };
    if (held.kind === 'link' || held.kind === 'deleted') return { ...held, path };
    return { kind: 'file', path, mode: held.mode, blobs: blobsOfFile(held).map((blob) => keep(blob, put)) };
  });
  return keep({ protocol: 'petri/folder/1', entries }, put);
}

export function storeFiles(entries: readonly Entry[], put?: Put): StoredFiles {
  const [folder, root]: [Directory, Directory] = [new Map(), new Map()];
  for (const entry of entries) place(entry.path.startsWith('/') ? root : folder, entry);
  return { folder: storeFolder(folder, put), ...(root.size > 0 && { root: storeFolder(root, put) }) };
}

export const filesId = (entries: readonly Entry[]): Files['id'] => contentId(storeFiles(entries));
