// The cache of layers. A layer is built in a folder of its own, and gets its name only once it is whole, so one that
// failed or was interrupted is never taken for done.
import { createHash, randomUUID } from 'node:crypto';
import {
  createReadStream,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { tryLock } from '../../model/lock.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import {
  APP,
  type Finished,
  type Layer,
  lastOutput,
  pastLimit,
  type Recipe,
  SETUP_SECONDS,
  SetupError,
} from './api.ts';
import { remove } from './files.ts';

/** A layer's own files are this old, so that `make` and Python see any edit as newer than what `setup` built. */
export const LONG_AGO = new Date('2000-01-01');

export function layerOf({ image, workdir = APP, files, setup, env = {} }: Recipe, tools: unknown): Layer {
  if (!/^(\/(?!\.\.?(\/|$))[^/\0]+)+$/.test(workdir))
    throw new PetriError('bad-input', `The working folder must be an absolute path below /, and ${workdir} is not.`);
  const id = sha256Hex(JSON.stringify([tools, image, workdir, files?.id, setup, setup && Object.entries(env).sort()]));
  return { id: id.slice(0, 32), image, workdir };
}

export function checkSetup(setup: string, done: Finished): void {
  if (!done.passed && done.exitCode === 0) return;
  const how = done.passed ? pastLimit(done.passed, { seconds: SETUP_SECONDS }) : `exited with ${done.exitCode}`;
  throw new SetupError(`The setup command \`${setup}\` ${how}.\n${lastOutput(done)}`.trim());
}

const codeOf = (error: unknown): unknown => (error instanceof Error && 'code' in error ? error.code : undefined);

export class LayerCache {
  readonly #folder: string;
  readonly #base: string;
  readonly #building = new Map<string, Promise<void>>();

  /** `base` is another cache, whose layers are used where they lie. */
  constructor(folder: string, base = folder) {
    this.#folder = folder;
    this.#base = base;
  }

  pathOf(id: string): string {
    const own = join(this.#folder, 'layers', id);
    const borrowed = join(this.#base, 'layers', id);
    return !existsSync(own) && existsSync(borrowed) ? borrowed : own;
  }

  /** Calls `build` with an empty folder, unless the layer is there. While another builds it, this waits. */
  async ensure(id: string, build: (folder: string) => Promise<void>, signal?: AbortSignal): Promise<void> {
    if (existsSync(this.pathOf(id))) return;
    const buildOnce = async (folder: string): Promise<void> => {
      if (existsSync(this.pathOf(id))) return;
      await build(folder);
      // File times move in ticks of up to 10 ms, and `changeBetween` needs a command's to differ from the layer's.
      await setTimeout(11);
      renameSync(folder, join(this.#folder, 'layers', id));
    };
    const building = this.#building.get(id) ?? this.withFolder(buildOnce, id, signal);
    this.#building.set(id, building);
    await building.finally(() => this.#building.delete(id));
  }

  #lock(id: string): (() => void) | undefined {
    return tryLock(join(this.#folder, 'locks', id));
  }

  /** Removes what killed processes left half built. */
  #sweep(): void {
    for (const id of readdirSync(join(this.#folder, 'building'))) {
      const release = this.#lock(id);
      if (release) remove(join(this.#folder, 'building', id));
      release?.();
    }
  }

  /** Lends an empty folder that only this user can reach. Callers with the same `name` take turns. */
  async withFolder<T>(use: (folder: string) => Promise<T>, name?: string, signal?: AbortSignal): Promise<T> {
    for (const part of ['building', 'layers', 'locks', 'shared'])
      mkdirSync(join(this.#folder, part), { recursive: true, mode: 0o700 });
    // The cache often lies in the user's repository.
    writeFileSync(join(this.#folder, '.gitignore'), '*\n');
    this.#sweep();
    const id = name ?? randomUUID();
    let release = this.#lock(id);
    for (; !release; release = this.#lock(id)) {
      await setTimeout(100);
      signal?.throwIfAborted();
    }
    const folder = join(this.#folder, 'building', id);
    try {
      remove(folder);
      mkdirSync(folder);
      return await use(folder);
    } finally {
      remove(folder);
      release();
      if (!name) rmSync(join(this.#folder, 'locks', id));
    }
  }

  /**
   * Refuses a new layer that holds a credential. Then it makes each file a hard link to the one that other layers have
   * at the same path with the same contents, so a hundred tasks store their packages once.
   */
  async seal(root: string, secrets: readonly string[]): Promise<void> {
    const files: { place: string; shared: string }[] = [];
    const visit = async (inside: string): Promise<void> => {
      await setImmediate();
      for (const child of readdirSync(root + inside, { withFileTypes: true })) {
        const path = `${inside}/${child.name}`;
        if (child.isDirectory()) await visit(path);
        else if (child.isSymbolicLink()) refuseSecrets(path, Buffer.from(readlinkSync(root + path)), secrets);
        else if (child.isFile()) {
          const { mode, size } = lstatSync(root + path);
          const digest = createHash('sha256').update(`${path}\0${mode}\0`);
          let tail: Buffer = Buffer.alloc(0);
          for await (const chunk of size < 2 ** 24 ? [readFileSync(root + path)] : createReadStream(root + path)) {
            digest.update(chunk);
            if (secrets.length === 0) continue;
            tail = Buffer.concat([tail.subarray(-8192), chunk]);
            refuseSecrets(path, tail, secrets);
          }
          if (size > 0) files.push({ place: root + path, shared: join(this.#folder, 'shared', digest.digest('hex')) });
        }
      }
    };
    await visit('');
    for (const { place, shared } of files) {
      try {
        if (existsSync(shared)) {
          linkSync(shared, `${root}.link`);
          renameSync(`${root}.link`, place);
        } else linkSync(place, shared);
      } catch (error) {
        // A file in a read-only folder, such as Go's modules, or one with too many links, stays a copy.
        if (!['EACCES', 'EPERM', 'EMLINK', 'EEXIST'].includes(String(codeOf(error)))) throw error;
      }
      rmSync(`${root}.link`, { force: true });
    }
  }
}

function refuseSecrets(path: string, bytes: Buffer, secrets: readonly string[]): void {
  if (secrets.some((secret) => bytes.includes(secret)))
    throw new SetupError(
      `The setup command left a registry's credential in ${path}, where a trial could read it. Have it delete that file.`,
    );
}
