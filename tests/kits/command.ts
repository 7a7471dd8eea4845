// The two ways to run a command. `place` is its folder and its whole environment.
import { spawn } from 'node:child_process';
import { vi } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import * as stateFolder from '../../cli/local/state-folder.ts';
import { sharedScratchServer } from './shared-host.ts';

let outerEnv;

/** The test's environment, even while a command has replaced it. */
export const testEnv = () => outerEnv ?? process.env;

/** Starts a command in a process of its own. `program` replaces `petri`. */
export function startCommand(args, place, program = [process.execPath, packagePath('bin/petri.js')]) {
  const child = spawn(program[0], [...program.slice(1), ...args], place);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const done = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
  const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
  return {
    child,
    output,
    done,
    /** Waits until the output matches, and gives the match. */
    async sees(pattern) {
      for (let ended = false; ; ended = await Promise.race([done, pause()])) {
        const printed = output.stdout + output.stderr;
        const match = pattern.exec(printed);
        if (match) return match;
        if (ended) throw new Error(`petri ${args.join(' ')} ended before ${pattern}:\n${printed}`);
      }
    },
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return done;
    },
  };
}

function setEnv(env) {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

/** Moves this process to the place for as long as the work takes. */
export async function inPlace({ cwd, env }, work) {
  if (outerEnv) throw new Error('A command is running in this process. Wait for it first.');
  const outerFolder = process.cwd();
  process.chdir(cwd);
  outerEnv = { ...process.env };
  try {
    setEnv(env);
    return await work();
  } finally {
    setEnv(outerEnv);
    outerEnv = undefined;
    process.chdir(outerFolder);
  }
}

async function invoke(args) {
  const { Invocation } = await import('../../cli/program.ts');
  const output = { stdout: '', stderr: '' };
  const spies = ['stdout', 'stderr'].map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  spies.push(vi.spyOn(stateFolder, 'startScratchServer').mockImplementation(sharedScratchServer));
  try {
    const code = await new Invocation().run(args.map(String));
    return { code, ...output };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

/** Runs a command to its end in this process. That has one folder and one stdout, so a second at once gets its own. */
export const runCommand = (args, place) =>
  outerEnv ? startCommand(args, place).done : inPlace(place, () => invoke(args));
