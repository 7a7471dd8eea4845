import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { ENGINE_NUMBERS, STATIC_FOLDER } from '../../sandbox/engines.ts';
import { PetriError } from '../../schema/errors.ts';
import { hostAndPort, type Options, parseOptions } from '../../worker/runtime/deno/options.ts';
import { DIST } from '../build/stale.ts';
import { BUNDLE } from './bundle.ts';
import { outboundHosts } from './hosts.ts';

type Env = Record<string, string | undefined>;

/** The binary in Deno's npm package, which is the release that the tests run. */
export function denoPath(): string {
  const launcher = createRequire(import.meta.url).resolve('deno/bin.cjs');
  return execFileSync(process.execPath, [launcher, 'eval', 'console.log(Deno.execPath())'], {
    encoding: 'utf8',
  }).trim();
}

function allow(kind: string, values: string[]): string {
  const split = values.find((value) => value.includes(','));
  if (split)
    throw new PetriError('environment', `Deno cannot be allowed to use ${split}. Choose a name with no comma.`);
  return `--allow-${kind}=${values.join(',')}`;
}

export function permissions({ host, port, state }: Options, env: Env): string[] {
  return [
    '--no-prompt',
    allow('read', [
      BUNDLE,
      ...ENGINE_NUMBERS.map((number) => join(DIST, `engine${number}`)),
      join(DIST, STATIC_FOLDER),
      state,
    ]),
    allow('write', [state]),
    allow('net', [hostAndPort(host, port), ...outboundHosts(env)]),
    allow('env', ['PETRI_*', 'HEDERA_*']),
    // Every other variable reads as unset.
    '--ignore-env',
  ];
}

/** The bundle needs no project file and no download. Threads can be denied permissions only with the unstable flag. */
export const RUN_BUNDLE = ['run', '--no-config', '--no-npm', '--no-remote', '--unstable-worker-options'];

/** Deno's arguments for `deno task serve ARGS`, typed in the folder `cwd`. */
export function serveArguments(args: string[], env: Env, cwd: string): string[] {
  const given = parseOptions(args);
  const state = resolve(cwd, given.state);
  return [
    ...RUN_BUNDLE,
    ...permissions({ ...given, state }, env),
    join(BUNDLE, 'main.js'),
    ...args,
    `--state=${state}`,
  ];
}
