import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { isBusy, runInProcess, testEnv } from './in-process.ts';

/**
 * A scratch folder with its own PETRI_HOME and PETRI_STATE, in which to run the real CLI. Call it at the top of a test
 * file or a describe block. Whatever it started is ended afterwards.
 */
export function scratchCli(baseEnv = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'petri-test-'));
  const running = new Set();
  afterAll(async () => {
    await Promise.all([...running].map((command) => command.stop()));
    rmSync(dir, { recursive: true, force: true });
  });

  /** `as` names another user, with a key of their own. */
  function placeOf({ as = 'me', env = {}, cwd = dir } = {}) {
    const settings = {
      PETRI_HOME: join(dir, `home-${as}`),
      PETRI_STATE: join(dir, 'state'),
      NO_COLOR: '1',
      FORCE_COLOR: undefined,
    };
    return { cwd, env: { ...testEnv(), ...settings, ...baseEnv, ...env } };
  }

  /** Starts a command in a process of its own. `program` replaces `petri`. */
  function start(args, { program = [process.execPath, packagePath('bin/petri.js')], ...options } = {}) {
    const child = spawn(program[0], [...program.slice(1), ...args], placeOf(options));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const done = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
    const command = {
      child,
      output,
      done,
      /** Waits until the output matches, and gives the match. */
      async sees(pattern) {
        for (
          let ended = false;
          ;
          ended = await Promise.race([done, new Promise((resolve) => setTimeout(resolve, 20))])
        ) {
          const match = pattern.exec(output.stdout + output.stderr);
          if (match) return match;
          if (ended)
            throw new Error(`petri ${args.join(' ')} ended before ${pattern}:\n${output.stdout}${output.stderr}`);
        }
      },
      stop(signal = 'SIGTERM') {
        child.kill(signal);
        return done;
      },
    };
    running.add(command);
    done.then(() => running.delete(command));
    return command;
  }

  /** Runs a command to its end: in this process, unless it is another program or runs beside another command. */
  const run = (args, options) =>
    options?.program || isBusy() ? start(args, options).done : runInProcess(args, placeOf(options));

  /** Runs a command that must exit 0. */
  async function ok(args, options) {
    const result = await run(args, options);
    if (result.code !== 0)
      throw new Error(`petri ${args.join(' ')} exited ${result.code}:\n${result.stdout}${result.stderr}`);
    return result;
  }

  return {
    dir,
    start,
    run,
    ok,
    /** Runs lines of shell in which `petri` is this build. Each must exit 0. */
    shell: (script, options) =>
      ok([`petri() { "$NODE" "$PETRI_BIN" "$@"; }\n${script}`], {
        ...options,
        program: ['bash', '-ec'],
        env: { NODE: process.execPath, PETRI_BIN: packagePath('bin/petri.js'), ...options?.env },
      }),
    json: async (args, options) => JSON.parse((await ok([...args, '--json'], options)).stdout),
    /** Keeps the state folder open, which spares each later command about two seconds of start-up. */
    async serve(options) {
      const command = start(['serve', '--port', '0'], options);
      return { ...command, url: (await command.sees(/http:\/\/127\.0\.0\.1:\d+/))[0] };
    },
    /** Writes `{path: text}` under the folder. */
    write(files) {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(dir, path)), { recursive: true });
        writeFileSync(join(dir, path), text);
      }
    },
  };
}
