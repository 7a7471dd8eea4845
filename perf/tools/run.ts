// What the parts of one run share.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packagePath } from '../../cli/files/package.ts';

export interface Run {
  /** A scratch folder, removed afterwards. */
  dir: string;
  quick: boolean;
  /** Counts CPU time in place of time on the clock, for a machine that is doing other work. Linux only. */
  cpu: boolean;
  /** The folder of public data, if there is one. */
  corpus: string | undefined;
}

/** Makes a value once in a run, for whichever part asks first. */
export function shared<T>(make: (run: Run) => Promise<T>): (run: Run) => Promise<T> {
  let made: Promise<T> | undefined;
  return (run) => {
    made ??= make(run);
    return made;
  };
}

/** The CPU time of every child that has ended, and of a running server's one thread. */
function cpuMs(server: number | undefined): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  const serverNanos = server ? readFileSync(`/proc/${server}/schedstat`, 'utf8').split(' ')[0] : 0;
  return (Number(fields[13]) + Number(fields[14])) * 10 + Number(serverNanos) / 1e6;
}

/** Milliseconds. `server` is the id of a process that does the work and outlives it. */
export async function timed(run: Run, work: () => Promise<unknown>, server?: number): Promise<number> {
  const now = (): number => (run.cpu ? cpuMs(server) : performance.now());
  const start = now();
  await work();
  return now() - start;
}

export const exec = promisify(execFile);

/** Runs the built CLI, as a user with a key and a state folder of their own. It rejects unless the exit code is 0. */
export function petri({ dir }: Run, args: string[], user = 'user', settings = {}): ReturnType<typeof runNode> {
  const env = { PATH: process.env.PATH, PETRI_HOME: join(dir, user), PETRI_STATE: join(dir, 'state'), ...settings };
  return runNode([packagePath('bin/petri.js'), ...args], { cwd: dir, env });
}

/** For Node's `--import`: has a process print its peak memory as it exits, which `peakIn` reads in megabytes. */
export const PEAK = 'data:text/javascript,process.on(`exit`,()=>console.error(`peak`,process.resourceUsage().maxRSS))';
export const peakIn = (stderr: string): number => Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024;

export const peakOf = async (run: Run, args: string[], user: string, settings: object): Promise<number> =>
  peakIn((await petri(run, args, user, { ...settings, NODE_OPTIONS: `--import=${PEAK}` })).stderr);

const runNode = (args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) =>
  exec(process.execPath, args, { ...options, encoding: 'utf8', maxBuffer: 2 ** 28 });
