// What both sandboxes do for a running command: give it its variables, collect its output, and end it at a limit.
import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import type { Entry } from '../../schema/command-task.ts';
import { type Command, type Finished, HOME, LIMITS, type Limits, SCRATCH } from './api.ts';

export const MB = 2 ** 20;

/** Every command's variables, beside PATH. */
const VARIABLES: Record<string, string> = {
  HOME,
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  TERM: 'dumb',
  PYTHONHASHSEED: '0',
  // A sandbox's packages are its own, so there is no system to break.
  PIP_BREAK_SYSTEM_PACKAGES: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  npm_config_prefix: `${HOME}/.local`,
  npm_config_update_notifier: 'false',
};

/** Where `setup` puts the programs that it installs for a user. */
export const USER_PATH = `${HOME}/.local/bin:${HOME}/.cargo/bin:${HOME}/go/bin`;

/** Sets `$shell` in a script for sh. */
export const CHOOSE_SHELL = 'shell=/bin/sh; [ -x /bin/bash ] && shell=/bin/bash';

export const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** In a variable's own value this stands for the value that it had, so that PATH can be added to. */
export const inherited = (name: string): string => `\${${name}}`;

export const exportLine = (name: string, value: string): string =>
  `export ${name}=${value.split(inherited(name)).map(quoted).join(`"$${name}"`)}`;

/** The files from which a command is started. As arguments they would be limited in size, and shown by `ps`. */
export function startFiles({ run, stdin = '', env }: Command): Entry[] {
  const exports = Object.entries({ ...VARIABLES, ...env })
    .filter(([name]) => /^[a-z_]\w*$/i.test(name))
    .map(([name, value]) => `${exportLine(name, value)}\n`);
  const files = { command: run, stdin, env: exports.join('') };
  return Object.entries(files).map(([name, text]) => ({ kind: 'text', path: `${SCRATCH}/${name}`, mode: 0o644, text }));
}

export class Watcher {
  readonly limits: Limits;
  readonly #command: Command;
  readonly #end: () => void;
  readonly #output = { stdout: '', stderr: '' };
  readonly #timer: NodeJS.Timeout;
  #printed = 0;
  #passed: keyof Limits | undefined;

  /** Starts the command's clock. `end` must kill all that it started. */
  constructor(command: Command, end: () => void) {
    this.limits = limitsFor(command);
    this.#command = command;
    this.#end = end;
    this.#timer = setTimeout(() => this.pass('seconds'), Math.min(this.limits.seconds * 1000, 2 ** 31 - 1));
    command.signal?.addEventListener('abort', end);
    if (command.signal?.aborted) end();
  }

  get passed(): keyof Limits | undefined {
    return this.#passed;
  }

  pass(limit: keyof Limits | undefined): void {
    if (!limit || this.#passed) return;
    this.#passed = limit;
    this.#end();
  }

  /** Resolves when the stream has ended. */
  async collect(name: 'stdout' | 'stderr', stream: Readable): Promise<void> {
    const decoder = new StringDecoder();
    for await (const chunk of stream) {
      const room = Math.max(0, this.limits.outputMb * MB - this.#printed);
      const text = decoder.write(chunk.subarray(0, room));
      this.#printed += chunk.length;
      this.#output[name] += text;
      if (text) this.#command.onOutput?.(text, name);
      if (chunk.length > room) this.pass('outputMb');
    }
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#command.signal?.removeEventListener('abort', this.#end);
  }

  /** `change` is undefined when it was too large to keep. */
  finish(
    exitCode: number,
    change: Finished['change'] | undefined,
    read: (path: string) => string | undefined,
  ): Finished {
    const passed = this.#passed ?? (change ? undefined : 'changeMb');
    const files: Finished['files'] = {};
    for (const path of this.#command.readFiles ?? []) {
      const text = read(path);
      if (text !== undefined) files[path] = text;
    }
    return { exitCode, ...(passed && { passed }), ...this.#output, change: change ?? [], files };
  }
}

export function limitsFor({ limits = {} }: Command): Limits {
  return { ...LIMITS, ...Object.fromEntries(Object.entries(limits).filter(([, most]) => most !== undefined)) };
}
