// `deno task serve`. Permissions depend on the port, the state folder and the settings, so deno.json cannot hold them.

import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { compactDatabase } from '../cli/local/compact.ts';
import { PetriError } from '../schema/errors.ts';
import { parseOptions, USAGE } from '../worker/runtime/deno/options.ts';
import { bundleForDeno } from './deno/bundle.ts';
import { denoPath, serveArguments } from './deno/command.ts';

async function serve(given: string[]): Promise<void> {
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const args = serveArguments(given, process.env, cwd);
  compactDatabase(resolve(cwd, parseOptions(given).state, 'petri.sqlite'));
  await bundleForDeno();
  const deno = spawn(denoPath(), args, { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => deno.kill(signal));
  deno.on('exit', (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
}

const given = process.argv.slice(2).filter((arg) => arg !== '--');
try {
  if (given.includes('--help') || given.includes('-h')) console.log(USAGE);
  else await serve(given);
} catch (error) {
  if (!(error instanceof PetriError)) throw error;
  console.error(`petri: ${error.message}`);
  process.exit(error.exitCode);
}
