// Calls Docker or Podman through its command line.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { PetriError } from '../../schema/errors.ts';

export class Engine {
  readonly #program: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(program: string, env: NodeJS.ProcessEnv) {
    this.#program = program;
    this.#env = env;
  }

  /** In a session of its own it does not hear the terminal's Ctrl-C, which would look like the command's crash. */
  start(args: string[]): ChildProcessWithoutNullStreams {
    const child = spawn(this.#program, args, { env: this.#env, detached: true });
    child.stdin.on('error', () => {});
    return child;
  }

  /** Resolves when `child` has exited well, and otherwise rejects with what it said. */
  async succeeds(child: ChildProcessWithoutNullStreams): Promise<void> {
    const [said, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    if (code !== 0)
      throw new PetriError(
        'environment',
        `\`${child.spawnargs.slice(0, 2).join(' ')}\` failed: ${said.trim().slice(-2000)}`,
      );
  }

  async ask(...args: string[]): Promise<string> {
    const child = this.start(args);
    child.stdin.end();
    return (await Promise.all([text(child.stdout), this.succeeds(child)]))[0];
  }

  imageId(image: string): Promise<string | undefined> {
    return this.ask('image', 'inspect', '--format', '{{.Id}}', image).catch(() => undefined);
  }

  /** Unpacks the archive that a command prints, and gives its size. It gives up once that is over `mostBytes`. */
  async unpack(args: string[], into: string, input = '', mostBytes = Number.POSITIVE_INFINITY): Promise<number> {
    mkdirSync(into, { recursive: true });
    const source = this.start(args);
    const tar = spawn('tar', ['-xpof', '-', '-C', into], { env: this.#env });
    let bytes = 0;
    source.stdin.end(input);
    source.stdout.on('data', (chunk) => {
      bytes += chunk.length;
      if (bytes > mostBytes) source.kill('SIGKILL');
    });
    pipeline(source.stdout, tar.stdin, () => {});
    for (const end of await Promise.allSettled([this.succeeds(source), this.succeeds(tar)]))
      if (end.status === 'rejected' && bytes <= mostBytes) throw end.reason;
    return bytes;
  }
}
