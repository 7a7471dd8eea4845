// The trials of commands that have been paid for. Each is one file, in the encoding that a tree's objects have.
import { createHmac, hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { type AnyTask, type CommandTrial, type Entrant, entrantId, posedId } from '../../bench/runners/command.ts';
import { variableOf } from '../../model/endpoint.ts';
import { decrypt, encrypt } from '../../model/journal.ts';
import { tryLock } from '../../model/lock.ts';
import type { Sandbox } from '../../sandbox/command/api.ts';
import { Count } from '../../schema/fields.ts';
import { StoredTrial } from '../../schema/recording.ts';
import { packTrial, unpackTrial } from '../files/command-objects.ts';
import { unwritable } from '../files/writable.ts';
import { stateFolder } from '../local/state-folder.ts';

/** A folder of small files, each of which is written whole or not at all. */
export class KeptFiles {
  readonly #folder: string;
  readonly #key: Buffer | undefined;

  /** With `secret`, which must be as hard to guess as a key, the folder shows neither the files nor their names. */
  constructor(folder: string, secret?: string) {
    this.#folder = folder;
    this.#key = secret ? createHmac('sha256', secret).update('petri/kept').digest() : undefined;
  }

  pathOf(name: string): string {
    const digest = this.#key ? createHmac('sha256', this.#key).update(name).digest('hex') : hash('sha256', name);
    return join(this.#folder, digest.slice(0, 40));
  }

  /** One that `read` throws on is damaged, and counts as none. */
  get<T>(name: string, read: (bytes: Buffer) => T): T | undefined {
    try {
      const bytes = readFileSync(this.pathOf(name));
      return read(this.#key ? decrypt(this.#key, bytes) : bytes);
    } catch {
      return undefined;
    }
  }

  set(name: string, bytes: Buffer): void {
    const aside = join(this.#folder, `${randomUUID()}.tmp`);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(aside, this.#key ? encrypt(this.#key, bytes) : bytes, { mode: 0o600 });
      renameSync(aside, this.pathOf(name));
    } catch (error) {
      throw unwritable(this.#folder, error, this.#folder.startsWith(stateFolder()) ? 'PETRI_STATE' : 'PETRI_HOME');
    }
  }

  /** Another process that wants the same file waits, and then finds it kept. */
  async alone<T>(name: string, work: () => Promise<T>): Promise<T> {
    const path = `${this.pathOf(name)}.lock`;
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

const serverOf = (model: string): string =>
  (process.env[variableOf(model, 'BASE_URL')] ?? '').trim().replace(/(\/v1)?\/*$/, '');

/** A command may call other models than the one that it is given, on the other provider's server too. */
const serversOf = (bills: readonly { model: string }[]): string =>
  hash('sha256', JSON.stringify([...new Set(bills.map(({ model }) => serverOf(model)))]));

/** A file is this, as a line of JSON, and then the trial's data. */
const Header = z.object({ run: Count, bills: StoredTrial.shape.bills, servers: z.string(), length: Count });

export type TrialName = (task: AnyTask, run: number) => Promise<string>;

/** One harness's trials. */
export class KeptTrials {
  readonly #files: KeptFiles;
  readonly #nameOf: TrialName;
  /** Whether a trial stands whichever server gave it, so that nothing draws it again. */
  readonly isFinal: boolean;

  constructor(files: KeptFiles, nameOf: TrialName, isFinal = false) {
    this.#files = files;
    this.#nameOf = nameOf;
    this.isFinal = isFinal;
  }

  async pathOf(task: AnyTask, run: number): Promise<string> {
    return this.#files.pathOf(await this.#nameOf(task, run));
  }

  async has(task: AnyTask, run: number): Promise<boolean> {
    return existsSync(await this.pathOf(task, run));
  }

  /** Its usage has no cost. */
  async get(task: AnyTask, run: number): Promise<CommandTrial | undefined> {
    return this.#files.get(await this.#nameOf(task, run), (bytes) => {
      const start = bytes.indexOf('\n') + 1;
      const { servers, length, ...header } = Header.parse(JSON.parse(bytes.toString('utf8', 0, start)));
      const isSound = start + length === bytes.length && (this.isFinal || servers === serversOf(header.bills));
      return isSound ? unpackTrial({ ...header, data: bytes.subarray(start) }) : undefined;
    });
  }

  async set(task: AnyTask, trial: CommandTrial): Promise<void> {
    const { data, ...header } = packTrial(trial);
    const line = JSON.stringify({ ...header, servers: serversOf(header.bills), length: data.length });
    this.#files.set(await this.#nameOf(task, trial.run), Buffer.concat([Buffer.from(`${line}\n`), data]));
  }

  async alone<T>(task: AnyTask, run: number, work: () => Promise<T>): Promise<T> {
    return this.#files.alone(await this.#nameOf(task, run), work);
  }
}

/** Where `compare` keeps what it pays for. */
export function compareFolder(): string {
  const state = stateFolder();
  const folder = join(state, 'compare');
  try {
    // The state folder may be one that holds the user's own files, and then only Petri's part is hidden from git.
    const hidden = existsSync(state) ? [folder] : [state, folder];
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const dir of hidden) writeFileSync(join(dir, '.gitignore'), '*\n');
    return folder;
  } catch (error) {
    throw unwritable(folder, error, 'PETRI_STATE');
  }
}

/**
 * An entrant's trials as `compare` files them: by the harness, what it saw of the task, the model, the servers, the
 * sandbox's tools and the run. Tasks that it cannot tell apart still get trials of their own, in their order: the rule
 * takes tasks for independent, so one lucky trial must not count for many.
 */
export function comparedTrials(
  sandbox: Sandbox,
  entrant: Entrant,
  tasks: readonly AnyTask[],
  folder = join(compareFolder(), 'trials'),
): KeptTrials {
  const who = [entrantId(entrant), (entrant.model ? [entrant.model] : ['openai:any', 'any']).map(serverOf)];
  const seen = new Map<string, number>();
  const posed = new Map(
    tasks.map((task) => {
      const id = posedId(task);
      seen.set(id, (seen.get(id) ?? 0) + 1);
      return [task, [id, seen.get(id)]];
    }),
  );
  return new KeptTrials(new KeptFiles(folder), async (task, run) => {
    const tools = await sandbox.tools(task.format === 'command' ? task.image : undefined);
    return JSON.stringify([who, posed.get(task), tools, run]);
  });
}
