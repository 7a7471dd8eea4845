import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { openStateFolder, stateFolder } from '../../cli/local/state-folder.ts';
import { inPlace, runCommand, startCommand, testEnv } from './command.ts';
import { runShell } from './shell.ts';

function succeeded(what, result) {
  if (result.code !== 0) throw new Error(`${what} exited ${result.code}:\n${result.stdout}${result.stderr}`);
  return result;
}

/**
 * A scratch folder with its own PETRI_HOME and PETRI_STATE, in which to run the real CLI. Call it at the top of a test
 * file or a describe block. Whatever it started is ended afterwards.
 */
export function scratchCli(baseEnv = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'petri-test-'));
  const running = new Set();
  afterAll(async () => {
    await Promise.all([...running].map((started) => started.stop?.()));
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

  /** For a test of the process itself: its signals, its stdin or its end. */
  function start(args, options) {
    const command = startCommand(args, placeOf(options), options?.program);
    running.add(command);
    command.done.then(() => running.delete(command));
    return command;
  }

  const run = (args, options) => (options?.program ? start(args, options).done : runCommand(args, placeOf(options)));

  /** Runs a command that must exit 0. */
  const ok = async (args, options) => succeeded(`petri ${args.join(' ')}`, await run(args, options));

  return {
    dir,
    start,
    run,
    ok,
    /** Runs lines of shell in which `petri` is this build. Each must exit 0. */
    shell: async (script, options) => succeeded(script, await runShell(['bash', '-ec', script], placeOf(options))),
    json: async (args, options) => JSON.parse((await ok([...args, '--json'], options)).stdout),
    /** Keeps the state folder open from this process, which spares each later command a start of workerd. */
    async open(options) {
      const server = await inPlace(placeOf(options), () => openStateFolder(stateFolder(), { serving: true }));
      running.add(server);
      return { url: server.url, stop: () => running.delete(server) && server.stop() };
    },
    /** The same with `petri serve`, in a process of its own. */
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
