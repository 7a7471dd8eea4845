// Reads a file of any size line by line, and says where each line is, so that it can be read again without being kept.
import { createWriteStream } from 'node:fs';
import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { errnoOf } from '../files/writable.ts';

type Bytes = AsyncIterable<Buffer>;

const bytesOf = (file: FileHandle, start?: number): Bytes => file.createReadStream({ start, autoClose: false });

async function* fromUtf16(bytes: Bytes, encoding: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
}

/** Moves a file's contents to a temporary one. That has no name once it is open, so nothing is left behind. */
async function spool(file: FileHandle, copy: (to: NodeJS.WritableStream) => Promise<void>): Promise<FileHandle> {
  const folder = await mkdtemp(join(tmpdir(), 'petri-'));
  try {
    await copy(createWriteStream(join(folder, 'plain')));
    return await open(join(folder, 'plain'));
  } finally {
    await file.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function asUtf8(file: FileHandle): Promise<FileHandle> {
  if (!(await file.stat()).isFile()) return asUtf8(await spool(file, (to) => pipeline(bytesOf(file), to)));
  const start = (await file.read(Buffer.alloc(2), 0, 2, 0)).buffer.toString('hex');
  if (start === '1f8b') return asUtf8(await spool(file, (to) => pipeline(bytesOf(file, 0), createGunzip(), to)));
  const utf16 = start === 'fffe' ? 'utf-16le' : start === 'feff' && 'utf-16be';
  return utf16 ? spool(file, (to) => pipeline(fromUtf16(bytesOf(file, 0), utf16), to)) : file;
}

/** The path may be a pipe, and its contents may be gzipped or UTF-16. */
export async function openPlain(path: string): Promise<FileHandle> {
  try {
    return await asUtf8(await open(path));
  } catch (error) {
    const code = errnoOf(error);
    if (code === 'ENOENT') throw new PetriError('not-found', `${path} does not exist.`);
    if (code === 'EISDIR') throw new PetriError('bad-input', `${path} is a folder. Name a log or an export.`);
    if (String(code).startsWith('Z_'))
      throw new PetriError('integrity', `${path} is a damaged or incomplete gzip file. Copy it again.`);
    throw error;
  }
}

export interface Line {
  /** Without its line end, or the file's BOM. */
  bytes: Buffer;
  offset: number;
  number: number;
}

const LF = 10;
const CR = 13;
const BOM = Buffer.from('\ufeff');

function trimmed({ bytes, offset, number }: Line): Line {
  const start = offset === 0 && bytes.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  const end = bytes.findLastIndex((byte) => byte !== CR) + 1;
  return { bytes: bytes.subarray(start, end), offset: offset + start, number };
}

/** Only LF ends a line, since JSON may hold any other separator. */
export async function* linesOf(file: FileHandle, path: string): AsyncGenerator<Line> {
  let rest = Buffer.alloc(0);
  let offset = 0;
  let number = 1;
  for await (const chunk of bytesOf(file, 0)) {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(LF); end >= 0; end = rest.indexOf(LF)) {
      yield trimmed({ bytes: rest.subarray(0, end), offset, number: number++ });
      rest = rest.subarray(end + 1);
      offset += end + 1;
    }
    if (rest.length > LIMITS.bodyBytes)
      throw new PetriError('integrity', `${path} line ${number} is longer than any entry or object can be.`);
  }
  yield trimmed({ bytes: rest, offset, number });
}
