// Command tasks and their trials, to and from a tree's objects. A tree may be a stranger's, so every object is checked
// against its id, and what it unpacks to is bounded.
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { z } from 'zod';
import type { AnyTask, CommandTrial } from '../../bench/runners/command.ts';
import { Answer } from '../../model/answer.ts';
import { readRecord, transcriptOf } from '../../model/proxy/record.ts';
import { ENTRY_BYTES, fileEntry, LONGEST_PATH, MOST_FOLDER_MB } from '../../sandbox/command/files.ts';
import { blobsOf, bytesOfBlobs, type Put, type StoredFiles, storeFiles } from '../../sandbox/command/stored.ts';
import { Blob, Change, type Entry, type Files, Folder, StoredCommandTask } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { Count, Outcome } from '../../schema/fields.ts';
import { contentId } from '../../schema/ids.ts';
import { LIMITS } from '../../schema/limits.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { parseShape } from '../../schema/parse.ts';
import { StoredTrial } from '../../schema/recording.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import { sum } from '../../stats/statistics.ts';
import { requireNoOwnSecret } from './secrets.ts';

const MB = 2 ** 20;
const FETCHES = 16;

/** `put` hears of the folders and blobs. The reference is left behind. */
export async function storeTask(task: AnyTask, put?: Put): Promise<TreeTask> {
  if (task.format !== 'command') return task;
  const { starter, tests, solution: _, env = {}, ...rest } = task;
  const store = async (files: Files): Promise<StoredFiles> => {
    const entries = await files.read();
    requireNoOwnSecret(entries, `Task ${task.id}: `);
    return storeFiles(entries, put);
  };
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  requireNoOwnSecret(
    [{ kind: 'text', path: 'its settings', mode: 0, text: JSON.stringify([rest, env]) }],
    `Task ${task.id}: `,
  );
  const stored = {
    ...rest,
    protocol: 'petri/command-task/1',
    starter: await store(starter),
    tests: await store(tests),
    env: variables.length > 0 ? variables : undefined,
  };
  return parseShape(StoredCommandTask, stored, `Task ${task.id}`);
}

/** A few small objects can name one another so as to stand for endless files. */
async function readEntries(source: ObjectSource, { folder, root }: StoredFiles): Promise<Entry[]> {
  let room = 2 * MOST_FOLDER_MB * MB;
  const spend = (bytes: number, path: string): void => {
    room -= bytes;
    if (room >= 0 && path.length <= LONGEST_PATH) return;
    throw new PetriError('too-large', 'A task of this tree holds more files, or deeper ones, than Petri would store.');
  };

  const folders = new Map<string, Promise<Folder>>();
  const entries: Entry[] = [];
  const files: (Folder['entries'][number] & { kind: 'file' })[] = [];
  const tops = [{ id: folder, inside: '' }, ...(root ? [{ id: root, inside: '/' }] : [])];
  for (let level = tops; level.length > 0; ) {
    const below: typeof tops = [];
    await mapConcurrently(level, FETCHES, async ({ id, inside }) => {
      const reading = folders.get(id) ?? readObject(source, id, Folder);
      folders.set(id, reading);
      const held = (await reading).entries;
      if (held.length === 0 && inside.length > 1) entries.push({ kind: 'folder', path: inside.slice(0, -1) });
      for (const entry of held) {
        const path = inside + entry.path;
        spend(4 * ENTRY_BYTES + (entry.kind === 'link' ? entry.target.length : 0), path);
        if (entry.kind === 'folder') below.push({ id: entry.folder, inside: `${path}/` });
        else if (entry.kind === 'file') files.push({ ...entry, path });
        else entries.push({ ...entry, path });
      }
    });
    level = below;
  }
  await mapConcurrently(files, FETCHES, async ({ path, mode, blobs }) => {
    const pieces = await mapConcurrently(blobs, 1, async (id) => {
      const blob = await readObject(source, id, Blob);
      spend(ENTRY_BYTES + blob.data.length, path);
      return blob;
    });
    entries.push(fileEntry(path, mode, bytesOfBlobs(pieces)));
  });
  return entries.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A command task's files are fetched only when they are read. */
export function taskFrom(source: ObjectSource, stored: TreeTask): AnyTask {
  if (stored.format !== 'command') return stored;
  const { protocol: _, starter, tests, env, ...rest } = stored;
  const files = (of: StoredFiles): Files => ({ id: contentId(of), read: () => readEntries(source, of) });
  return {
    ...rest,
    starter: files(starter),
    tests: files(tests),
    ...(env && { env: Object.fromEntries(env.map(({ name, value }) => [name, value])) }),
  };
}

const Facts = z.object({
  output: z.string(),
  files: z.array(z.object({ path: z.string(), contents: z.string() })),
  change: Change,
  fault: z.object({ outcome: Outcome, why: z.string() }).optional(),
  printed: z.string(),
  notes: z.array(z.string()),
  replies: Count,
  heard: z.array(z.object({ model: z.string(), reply: Answer })).default([]),
});

/** Far more than the limits on a command's output and change allow. */
const MOST_FACT_BYTES = 256 * MB;
const LENGTH_BYTES = 4;

/** A trial in a tree and one that `compare` keeps are both this. */
export interface PackedTrial extends Pick<StoredTrial, 'run' | 'bills'> {
  /** The length of the facts in four bytes, the facts as JSON in brotli, and then the proxy's record. */
  data: Buffer;
}

export function packTrial(trial: CommandTrial): PackedTrial {
  const { run, output, files, change, fault, printed, notes, replies, heard, record } = trial;
  const facts = brotliCompressSync(JSON.stringify({ output, files, change, fault, printed, notes, replies, heard }), {
    params: { [constants.BROTLI_PARAM_QUALITY]: 5 },
  });
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(facts.length);
  const bills = trial.bills.map(({ billed, ...named }) => ({ ...named, ...billed }));
  return { run, bills, data: Buffer.concat([length, facts, record]) };
}

/** Its usage has no cost. */
export function unpackTrial({ run, bills, data }: PackedTrial): CommandTrial {
  let facts: z.infer<typeof Facts>;
  let end: number;
  try {
    end = LENGTH_BYTES + data.readUInt32BE();
    const json = brotliDecompressSync(data.subarray(LENGTH_BYTES, end), { maxOutputLength: MOST_FACT_BYTES });
    facts = Facts.parse(JSON.parse(String(json)));
  } catch {
    throw new PetriError('integrity', 'A trial is damaged, or is from a later release of Petri.');
  }
  const record = data.subarray(end);
  const total = (field: 'inputTokens' | 'outputTokens'): number => sum(bills.map((bill) => bill[field]));
  const served = bills.flatMap(({ model, served: name }) => (name ? { model, name } : []));
  return {
    ...facts,
    run,
    record,
    bills: bills.map(({ model, served, ...billed }) => ({ model, served, billed })),
    served: [...new Map(served.map((one) => [JSON.stringify(one), one])).values()],
    usage: { inputTokens: total('inputTokens'), outputTokens: total('outputTokens') },
    // A record is a hundred times its size once it is unpacked, and a verdict needs none of it.
    get transcript() {
      return transcriptOf(readRecord(record));
    },
  };
}

export type TrialSubject = Pick<StoredTrial, 'harness' | 'task' | 'model' | 'prices'>;

/** The trial's object, and the blobs in which its data goes on. It must be no larger than `LIMITS.trialBytes`. */
export function storeTrial({ run, bills, data }: PackedTrial, about: TrialSubject): [StoredTrial, ...Blob[]] {
  const [first, ...more] = blobsOf(data);
  const stored = {
    ...about,
    protocol: 'petri/trial/1',
    run,
    bills,
    data: first?.data,
    more: more.length > 0 ? more.map(contentId) : undefined,
  };
  if (data.length > LIMITS.trialBytes) throw new PetriError('too-large', 'A trial is larger than a tree can hold.');
  return [parseShape(StoredTrial, stored, 'A trial'), ...more];
}

export async function trialFrom(source: ObjectSource, stored: StoredTrial): Promise<CommandTrial> {
  const more = await mapConcurrently(stored.more ?? [], FETCHES, (id) => readObject(source, id, Blob));
  return unpackTrial({ ...stored, data: Buffer.concat([Buffer.from(stored.data, 'base64'), bytesOfBlobs(more)]) });
}
