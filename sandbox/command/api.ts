// The sandbox in which commands run: a harness, a task's tests, and the `setup` of each. bubblewrap and containers
// both implement it. This file needs nothing of Node, so a runner or a scorer can import it.
import type { Change, CommandTask, Entry, Files } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';

export const APP = '/app';
/** A command's home. It holds only what `setup` put there. */
export const HOME = '/home/sandbox';
/** Petri's own folder in a sandbox. It is new for each command, and no `setup` can leave anything in it. */
export const SCRATCH = '/petri';
/** The loopback port at which a command finds its socket. */
export const PORT = 28_734;

export interface Limits {
  seconds: number;
  memoryMb: number;
  /** All that the command writes, anywhere. */
  diskMb: number;
  /** Threads count too. */
  processes: number;
  /** stdout and stderr together. */
  outputMb: number;
  /** The files that it changed in its working folder, when they are read back. */
  changeMb: number;
}

export const LIMITS: Limits = {
  seconds: 900,
  memoryMb: 4096,
  diskMb: 2048,
  processes: 1024,
  outputMb: 16,
  changeMb: 16,
};

export const SETUP_SECONDS = 1800;

/** Finishes a sentence that begins with what passed the limit, such as "The harness". */
export function pastLimit(limit: keyof Limits, given: Partial<Limits> = {}): string {
  const most = given[limit] ?? LIMITS[limit];
  return {
    seconds: `ran for more than ${most} s`,
    memoryMb: `used more than ${most} MB of memory`,
    diskMb: `wrote more than ${most} MB to disk`,
    processes: `ran more than ${most} processes and threads at once`,
    outputMb: `printed more than ${most} MB`,
    changeMb: `changed more than ${most} MB of files`,
  }[limit];
}

export type Listener = (text: string, stream: 'stdout' | 'stderr') => void;

/** What a layer is made from. With the sandbox's tools, it is all that the layer is cached by. */
export interface Recipe {
  /** Without one, commands get the machine's own tools. */
  image?: string | undefined;
  /** Where `files` go and `setup` runs. The default is /app. */
  workdir?: string | undefined;
  files?: Files | undefined;
  /** A shell command. It runs once, with the network. */
  setup?: string | undefined;
  env?: Record<string, string> | undefined;
}

export const recipeOf = ({ image, workdir, starter, setup, env }: CommandTask): Recipe => ({
  image,
  workdir,
  files: starter,
  setup,
  env,
});

/** The limits that a task sets for a harness and for its own tests alike. */
export const limitsOf = ({ memoryMb, diskMb }: CommandTask): Partial<Limits> => ({
  ...(memoryMb && { memoryMb }),
  ...(diskMb && { diskMb }),
});

/** Files, and all that `setup` did to them and to the tools. Each command gets a copy of its own. */
export interface Layer {
  id: string;
  image: string | undefined;
  workdir: string;
}

export interface Watch {
  onOutput?: Listener | undefined;
  /** Ends the command. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface Command extends Watch {
  /** A shell command, for bash if there is one and otherwise for sh. */
  run: string;
  /** It starts in the first layer's working folder. Later layers lie over the first, and must have its image. */
  layers: readonly [Layer, ...Layer[]];
  /** Written before it starts, in order. */
  files?: readonly Entry[] | undefined;
  /** Files or folders of this machine, which it can read and not change. */
  mounts?: readonly { from: string; to: string }[] | undefined;
  stdin?: string | undefined;
  env?: Record<string, string> | undefined;
  /** A unix socket of this machine, which it reaches at 127.0.0.1:PORT. It has no other way out. */
  socket?: string | undefined;
  limits?: Partial<Limits> | undefined;
  /** Whether to read back how the working folder differs from its layer, which includes `files`. */
  readChange?: boolean | undefined;
  /** The absolute paths of small files to read back. */
  readFiles?: readonly string[] | undefined;
}

export interface Finished {
  /** A signal gives 128 and its number, as in a shell. */
  exitCode: number;
  /** The limit that it passed, if any. */
  passed?: keyof Limits;
  stdout: string;
  stderr: string;
  /** Empty unless it was asked for. */
  change: Change;
  /** The first megabyte of each of `readFiles` that is a plain file. */
  files: Record<string, string>;
}

/** Each call rejects when the fault is the sandbox's or the machine's, so that is never taken for the command's. */
export interface Sandbox {
  /** Names the tools that commands get, as part of a trial's key. It refuses when there is no sandbox for them. */
  tools(image?: string): Promise<string>;
  /** Makes a layer, or finds it in the cache. It rejects with a SetupError when `setup` fails. */
  prepare(recipe: Recipe, watch?: Watch): Promise<Layer>;
  /** Runs a command with no network. When it settles, nothing that the command started is left. */
  run(command: Command): Promise<Finished>;
  /** Removes what it has built outside its cache's folder: a container engine's images. */
  discard(): Promise<void>;
}

/** A `setup` command failed. The message ends with the last of its output. */
export class SetupError extends PetriError {
  constructor(message: string) {
    super('bad-input', message);
  }
}

/** The end of what a command printed, for a message. */
export function lastOutput({ stdout, stderr }: Pick<Finished, 'stdout' | 'stderr'>): string {
  const end = (text: string): string => text.slice(-1500).trim();
  return [end(stdout), end(stderr)].filter(Boolean).join('\n');
}
