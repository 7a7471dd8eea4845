import { createReadStream, statSync } from 'node:fs';
import { decodeText } from '../../bench/files/decode.ts';
import { parseSamples, type Sample } from '../../bench/files/samples.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Task } from '../../schema/task.ts';
import { readTextFile } from './folders.ts';

export const BLOCK_BYTES: number = 1024 * 1024;

export interface SamplesFile {
  total: number;
  /** The samples in the file's order, some at a time. */
  blocks(): AsyncIterable<Sample[]> | Iterable<Sample[]>;
}

async function* lineBlocks(path: string, tasks: Task[]): AsyncGenerator<Sample[]> {
  const parse = async (bytes: Buffer): Promise<Sample[]> => {
    const text = await decodeText(bytes, path);
    return text.trim() === '' ? [] : parseSamples(text, path, tasks);
  };
  let rest = Buffer.alloc(0);
  for await (const piece of createReadStream(path, { highWaterMark: BLOCK_BYTES })) {
    const bytes = Buffer.concat([rest, piece]);
    const end = bytes.lastIndexOf('\n') + 1;
    rest = bytes.subarray(end);
    yield await parse(bytes.subarray(0, end));
  }
  yield await parse(rest);
}

async function countInBlocks(path: string, tasks: Task[]): Promise<number> {
  let total = 0;
  try {
    for await (const block of lineBlocks(path, tasks)) total += block.length;
    return total;
  } catch (error) {
    if (error instanceof PetriError) return 0;
    throw error;
  }
}

/**
 * Checks a whole samples file before any of it is used. A large file of JSON Lines is then read a block at a time, so
 * memory stays flat. Any other form is read whole, and so is a faulty file, whose error then names the right line.
 */
export async function openSamples(path: string, tasks: Task[]): Promise<SamplesFile> {
  const stats = statSync(path, { throwIfNoEntry: false });
  const total = stats?.isFile() && stats.size > 2 * BLOCK_BYTES ? await countInBlocks(path, tasks) : 0;
  if (total > 0) return { total, blocks: () => lineBlocks(path, tasks) };
  const samples = parseSamples(await readTextFile(path), path, tasks);
  return { total: samples.length, blocks: () => [samples] };
}
