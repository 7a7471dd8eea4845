// The cache of layers. A layer is built in a folder of its own, and gets its name only once it is whole, so one that
// failed or was interrupted is never taken for done.
import { createHash } from 'node:crypto';
import {
  createReadStream,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { readlink, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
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

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

const codeOf = (error: unknown): unknown => (error instanceof Error && 'code' in error ? error.code : undefined);

/** Waits while another process builds the same layer. Two that both get through only do the work twice. */
async function lock(path: string, signal: AbortSignal | undefined): Promise<void> {
  for (;;) {
    try {
      return await symlink(String(process.pid), path);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const holder = Number(await readlink(path).catch(() => undefined));
    const age = Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (isRunning(holder) && age < 2 * SETUP_SECONDS * 1000) await setTimeout(100);
    else rmSync(path, { force: true });
    signal?.throwIfAborted();
  }
}

export class LayerCache {
  readonly #folder: string;
  readonly #building = new Map<string, Promise<void>>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  pathOf(id: string): string {
    return join(this.#folder, 'layers', id);
  }

  /** A new folder that only this user can enter. What a killed process left in such folders is removed first. */
  scratch(): string {
    const parent = join(this.#folder, 'scratch');
    for (const name of ['scratch', 'layers', 'shared'])
      mkdirSync(join(this.#folder, name), { recursive: true, mode: 0o700 });
    for (const name of readdirSync(parent)) if (!isRunning(Number.parseInt(name, 10))) remove(join(parent, name));
    return mkdtempSync(join(parent, `${process.pid}-`));
  }

  /** Calls `build` with an empty folder, unless the layer is there or somebody is building it. */
  async ensure(id: string, build: (folder: string) => Promise<void>, signal?: AbortSignal): Promise<void> {
    if (existsSync(this.pathOf(id))) return;
    const building = this.#building.get(id) ?? this.#build(id, build, signal);
    this.#building.set(id, building);
    await building.finally(() => this.#building.delete(id));
  }

  async #build(id: string, build: (folder: string) => Promise<void>, signal: AbortSignal | undefined): Promise<void> {
    const path = this.pathOf(id);
    const folder = this.scratch();
    try {
      await lock(`${path}.lock`, signal);
      try {
        if (existsSync(path)) return;
        await build(folder);
        // File times move in ticks of up to 10 ms, and `changeBetween` needs a command's to differ from the layer's.
        await setTimeout(11);
        if (!existsSync(path)) renameSync(folder, path);
      } finally {
        rmSync(`${path}.lock`, { force: true });
      }
    } finally {
      remove(folder);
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
