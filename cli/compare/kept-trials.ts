// The trials of commands that comparisons have paid for. Each is one file, named by all that could change it: the
// harness, what it saw of the task, the model, the servers, the sandbox's tools and the run.
import { hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { z } from 'zod';
import { type AnyTask, type CommandTrial, type Entrant, entrantId, posedId } from '../../bench/runners/command.ts';
import { variableOf } from '../../model/endpoint.ts';
import { tryLock } from '../../model/lock.ts';
import { readRecord, transcriptOf } from '../../model/proxy/record.ts';
import type { Sandbox } from '../../sandbox/command/api.ts';
import { Change } from '../../schema/command-task.ts';
import { Count, Outcome } from '../../schema/fields.ts';
import { sum } from '../../stats/statistics.ts';
import { unwritable } from '../files/writable.ts';

const serverOf = (model: string): string =>
  (process.env[variableOf(model, 'BASE_URL')] ?? '').trim().replace(/(\/v1)?\/*$/, '');

/** A command may call other models than the one that it is given, on the other provider's server too. */
const serversOf = (bills: CommandTrial['bills']): string =>
  hash('sha256', JSON.stringify([...new Set(bills.map(({ model }) => serverOf(model)))]));

/**
 * Names an entrant's trials. Tasks that it cannot tell apart still get trials of their own, in their order: the rule
 * takes tasks for independent, so one lucky trial must not count for many.
 */
export function trialNames(
  sandbox: Sandbox,
  entrant: Entrant,
  tasks: readonly AnyTask[],
): (task: AnyTask, run: number) => Promise<string> {
  const who = [entrantId(entrant), (entrant.model ? [entrant.model] : ['openai:any', 'any']).map(serverOf)];
  const seen = new Map<string, number>();
  const posed = new Map(
    tasks.map((task) => {
      const id = posedId(task);
      seen.set(id, (seen.get(id) ?? 0) + 1);
      return [task, [id, seen.get(id)]];
    }),
  );
  return async (task, run) => {
    const tools = await sandbox.tools(task.format === 'command' ? task.image : undefined);
    return hash('sha256', JSON.stringify([who, posed.get(task), tools, run])).slice(0, 40);
  };
}

const Billed = z.object({
  inputTokens: Count,
  outputTokens: Count,
  cacheRead: Count.optional(),
  cacheWritten: Count.optional(),
});

const Facts = z.object({
  run: Count,
  output: z.string(),
  files: z.array(z.object({ path: z.string(), contents: z.string() })),
  change: Change,
  fault: z.object({ outcome: Outcome, why: z.string() }).optional(),
  printed: z.string(),
  notes: z.array(z.string()),
  replies: Count,
  served: z.array(z.object({ model: z.string(), name: z.string() })),
  bills: z.array(z.object({ model: z.string(), billed: Billed })),
  servers: z.string(),
});

const LENGTH_BYTES = 4;

/** A file holds two lengths, of its body and of the facts. Its body is the facts as compressed JSON, and then the record. */
function encode({ record, transcript: _, usage: __, ...facts }: CommandTrial): Buffer {
  const packed = brotliCompressSync(JSON.stringify({ ...facts, servers: serversOf(facts.bills) }), {
    params: { [constants.BROTLI_PARAM_QUALITY]: 5 },
  });
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(packed.length + record.length);
  const split = Buffer.alloc(LENGTH_BYTES);
  split.writeUInt32BE(packed.length);
  return Buffer.concat([length, split, packed, record]);
}

function decode(bytes: Buffer): CommandTrial | undefined {
  const body = bytes.subarray(2 * LENGTH_BYTES);
  if (bytes.readUInt32BE() !== body.length) throw new RangeError('It was cut short.');
  const split = bytes.readUInt32BE(LENGTH_BYTES);
  const { servers, ...facts } = Facts.parse(JSON.parse(String(brotliDecompressSync(body.subarray(0, split)))));
  if (servers !== serversOf(facts.bills)) return undefined;
  const record = body.subarray(split);
  const total = (field: 'inputTokens' | 'outputTokens'): number => sum(facts.bills.map(({ billed }) => billed[field]));
  return {
    ...facts,
    record,
    usage: { inputTokens: total('inputTokens'), outputTokens: total('outputTokens') },
    // A record is a hundred times its size once it is unpacked, and a verdict needs none of it.
    get transcript() {
      return transcriptOf(readRecord(record));
    },
  };
}

export class KeptTrials {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  has(name: string): boolean {
    return existsSync(join(this.#folder, name));
  }

  /** Its usage has no cost. One that is damaged, or that another server answered, counts as none. */
  get(name: string): CommandTrial | undefined {
    try {
      return decode(readFileSync(join(this.#folder, name)));
    } catch {
      return undefined;
    }
  }

  set(name: string, trial: CommandTrial): void {
    const aside = join(this.#folder, `${randomUUID()}.tmp`);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(aside, encode(trial), { mode: 0o600 });
      renameSync(aside, join(this.#folder, name));
    } catch (error) {
      throw unwritable(this.#folder, error, 'PETRI_STATE');
    }
  }

  /** Another process that wants the same trial waits, and then finds it kept. */
  async alone<T>(name: string, work: () => Promise<T>): Promise<T> {
    const path = join(this.#folder, `${name}.lock`);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    let unlock = tryLock(path);
    for (; !unlock; unlock = tryLock(path)) await sleep(50);
    try {
      const result = await work();
      rmSync(path, { force: true });
      return result;
    } finally {
      unlock();
    }
  }
}
