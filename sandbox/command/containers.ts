// The sandbox for a task that names an image, and for a machine where bubblewrap cannot run: Docker or Podman, through
// its command line. A layer is an image, with a copy on this machine of its working folder and of what `setup` wrote.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { performServerHandshake } from 'node:http2';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Duplex, pipeline } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { sha256Hex } from '../../schema/bytes.ts';
import type { Entry } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import { type Command, type Finished, HOME, type Layer, PORT, type Sandbox, SCRATCH, SETUP_SECONDS } from './api.ts';
import { Engine } from './container-engine.ts';
import { changeBetween, fromRoot, remove, writeEntries } from './files.ts';
import { checkSetup, type LayerCache, layerOf } from './layers.ts';
import { registrySettings } from './registries.ts';
import { isWithin } from './tools.ts';
import { CHOOSE_SHELL, limitsFor, MB, quoted, startFiles, USER_PATH, Watcher } from './watch.ts';

/** For a task that names no image. It has Node, Python, git and a C compiler. */
const DEFAULT_IMAGE = 'node:24';
const PORT_IMAGE = 'node:24-slim';
/** A sparse file takes no room in a container, and its full size when it is copied out. */
const LARGEST_WORKDIR_MB = 8192;
const INBOX = `${SCRATCH}/in`;

/** Both engines hand their own proxies, which may hold a password, to every container. */
const NO_PROXIES = ['http', 'https', 'ftp', 'all', 'no']
  .flatMap((scheme) => [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`])
  .flatMap((name) => ['--env', `${name}=`]);

/** A container lives until its stdin closes, which it does however Petri ends. It is then removed. */
const RUN = [
  'run --interactive --rm --user 0:0 --cap-drop NET_RAW --cap-drop MKNOD',
  '--security-opt no-new-privileges --security-opt label=disable',
].flatMap((line) => line.split(' '));

const KEEP = `sh ${INBOX}/lay </dev/null >&2 && echo || exit; ${CHOOSE_SHELL}; exec $shell -c 'while read -r _; do :; done'`;
const START = `${CHOOSE_SHELL}; PATH=${USER_PATH}:$PATH; . ${SCRATCH}/env; exec $shell ${SCRATCH}/command <${SCRATCH}/stdin`;

/**
 * Runs in a container of its own, whose loopback the command's shares. It carries each connection to Petri as a stream
 * of HTTP/2 over its stdio, since a unix socket cannot be mounted into the virtual machine that runs containers on macOS.
 */
const CARRY = `
process.stdin.on('end', process.exit);
const server = net.createServer({ allowHalfOpen: true }).listen(${PORT}, '127.0.0.1', () => {
  const stdio = stream.Duplex.from({ readable: process.stdin, writable: process.stdout });
  const petri = http2.connect('http://petri', { createConnection: () => stdio });
  server.on('connection', (one) => stream.pipeline(one, petri.request({ ':method': 'POST' }), one, () => {}));
});`;

/** The script that lays entries down in a container, from their copy in its inbox. */
function layScript(workdir: string, entries: readonly Entry[]): string {
  const steps = new Set<string>();
  for (const { path, kind } of entries.filter((entry) => entry.kind !== 'left-out')) {
    const names = path.split('/');
    const folders = names.map((_, i) => names.slice(0, i + (kind === 'folder' ? 1 : 0)).join('/'));
    // As `writeEntries` does, it replaces a link that is on the way. The image's own, such as /bin, stay.
    const above = folders.filter((folder) => isWithin(folder, workdir)).map(quoted);
    if (kind === 'deleted')
      steps.add(`${[...above.map((folder) => `[ -L ${folder} ]`), `drop ${quoted(path)}`].join(' || ')}`);
    else {
      for (const folder of above) steps.add(`[ -d ${folder} ] && [ ! -L ${folder} ] || drop ${folder}`);
      if (kind !== 'folder') steps.add(`drop ${quoted(path)}`);
    }
  }
  const drop = 'drop() { if [ -e "$1" ] || [ -L "$1" ]; then rm -rf "$1"; fi; }';
  return ['set -e', drop, ...steps, 'umask 0', `cp -RP ${INBOX}/files/. /`].join('\n');
}

export function containers(program: string, cache: LayerCache, env: NodeJS.ProcessEnv): Sandbox {
  const engine = new Engine(program, env);
  const baseOf = (image: string | undefined): string => image ?? (env.PETRI_IMAGE || DEFAULT_IMAGE);
  const tagOf = (id: string): string => `localhost/petri-layer:${id}`;
  const ids = new Map<string, Promise<string>>();
  const present = new Set<string>();

  function pulled(image: string): Promise<string> {
    const pull = async (): Promise<string> => {
      if (!(await engine.imageId(image))) await engine.ask('pull', image);
      return (await engine.ask('image', 'inspect', '--format', '{{.Id}}', image)).trim().replace('sha256:', '');
    };
    const id = ids.get(image) ?? pull();
    ids.set(image, id);
    id.catch(() => ids.delete(image));
    return id;
  }

  const built: string[] = [];

  /** As the cache's own, but a layer whose image has been pruned is built again. */
  async function ensure(id: string, build: (folder: string) => Promise<void>, signal?: AbortSignal): Promise<void> {
    if (!present.has(id) && existsSync(cache.pathOf(id)) && !(await engine.imageId(tagOf(id))))
      remove(cache.pathOf(id));
    await cache.ensure(id, (folder) => build(folder).then(() => void built.push(tagOf(id))), signal);
    present.add(id);
  }

  /** Starts a container with the command's files laid down, and removes it when `use` is done. */
  async function within<T>(
    image: string,
    network: string,
    command: Command,
    use: (name: string) => Promise<T>,
  ): Promise<T> {
    command.signal?.throwIfAborted();
    const [{ workdir }] = command.layers;
    const { memoryMb, processes } = limitsFor(command);
    const name = `petri-${randomUUID()}`;
    const ends: (() => Promise<unknown>)[] = [];
    const launch = async (
      args: string[],
      ready: (child: ChildProcessWithoutNullStreams) => Promise<unknown>,
    ): Promise<void> => {
      const child = engine.start([...RUN, ...NO_PROXIES, ...args]);
      const ended = engine.succeeds(child);
      ends.unshift(async () => {
        child.stdin.end();
        await ended.catch(() => {});
      });
      await Promise.race([ready(child), ended]);
    };
    try {
      const { socket } = command;
      if (socket) {
        await pulled(PORT_IMAGE);
        await launch(
          ['--name', `${name}-port`, '--network', network, '--entrypoint', 'node', PORT_IMAGE, '-e', CARRY],
          (child) => {
            const session = performServerHandshake(Duplex.from({ readable: child.stdout, writable: child.stdin }));
            session.on('error', () => {});
            session.on('stream', (inside) => {
              inside.respond();
              pipeline(inside, connect({ path: socket, allowHalfOpen: true }), inside, () => {});
            });
            return new Promise((resolve) => session.once('remoteSettings', resolve));
          },
        );
      }
      return await cache.withFolder(async (inbox) => {
        const folders = [HOME, workdir].map((path): Entry => ({ kind: 'folder', path }));
        const entries = [...folders, ...fromRoot(workdir, command.files ?? []), ...startFiles(command)];
        mkdirSync(join(inbox, 'files'));
        writeEntries(join(inbox, 'files'), entries);
        writeFileSync(join(inbox, 'lay'), layScript(workdir, entries));
        const mount = (from: string, to: string): string[] => {
          const fields = [`source=${from}`, `target=${to}`].map((field) => `"${field.replaceAll('"', '""')}"`);
          return ['--mount', `type=bind,${fields.join()},readonly`];
        };
        await launch(
          [
            ...['--name', name, '--network', socket ? `container:${name}-port` : network],
            ...['--memory', `${memoryMb}m`, '--memory-swap', `${memoryMb}m`, '--pids-limit', String(2 * processes)],
            ...['--tmpfs', `${SCRATCH}:exec`, ...mount(inbox, INBOX)],
            ...(command.mounts ?? []).flatMap(({ from, to }) => mount(from, to)),
            ...['--entrypoint', '/bin/sh', image, '-c', KEEP],
          ],
          (child) => once(child.stdout, 'data'),
        );
        for (const child of readdirSync(inbox)) remove(join(inbox, child));
        return use(name);
      });
    } finally {
      for (const end of ends) await end();
    }
  }

  /** Runs the command in its container. `base` is its working folder as its layer has it, which `setup` has none of. */
  async function execute(name: string, command: Command, base?: string): Promise<Finished> {
    const [{ workdir }] = command.layers;
    const child = engine.start(['exec', '--workdir', workdir, name, '/bin/sh', '-c', START]);
    child.stdin.end();
    let removed: Promise<unknown> | undefined;
    const watcher = new Watcher(command, () => {
      removed ??= engine.ask('kill', name).catch(() => child.kill('SIGKILL'));
    });
    const { limits } = watcher;
    const measure = async (): Promise<void> => {
      const [state, top] = await Promise.all([
        engine.ask('container', 'inspect', '--size', '--format', '{{.State.OOMKilled}} {{.SizeRw}}', name),
        engine.ask('top', name),
      ]);
      const [killed, written] = state.split(' ');
      if (killed === 'true') watcher.pass('memoryMb');
      if (base && Number(written) > limits.diskMb * MB) watcher.pass('diskMb');
      if (top.trim().split('\n').length - 1 > limits.processes) watcher.pass('processes');
    };

    const exited = once(child, 'exit');
    const output = Promise.all([watcher.collect('stdout', child.stdout), watcher.collect('stderr', child.stderr)]);
    const isOver = (): Promise<unknown> => Promise.race([exited, setTimeout(1000, false, { ref: false })]);
    try {
      // The last measure is the one that must work: it also shows that the exit code is the command's own.
      while (!(await isOver())) await measure().catch(() => {});
      watcher.stop();
      if (!removed) await measure();
      if (!removed) await engine.ask('exec', name, '/bin/sh', '-c', `kill -9 -1 2>/dev/null; :`);
      await Promise.all([output, removed]);
    } finally {
      watcher.stop();
    }
    command.signal?.throwIfAborted();
    if (removed) return watcher.finish(137, [], () => undefined);
    if (child.exitCode === null) throw new PetriError('environment', `${program} was ended by ${child.signalCode}.`);

    const files = new Map<string, string>();
    for (const path of command.readFiles ?? []) {
      const read = `if [ -f "$0" ] && [ ! -L "$0" ]; then echo; head -c ${MB} "$0"; fi`;
      const found = await engine.ask('exec', name, '/bin/sh', '-c', read, path);
      if (found) files.set(path, found.slice(1));
    }
    const readChange = (before: string): Promise<Finished['change'] | undefined> =>
      cache.withFolder(async (after) => {
        // The engine makes the archive, so no program that the command could have replaced has a part in it.
        const most = (limits.diskMb + LARGEST_WORKDIR_MB) * MB;
        const size = await engine.unpack(['cp', `${name}:${workdir}`, '-'], after, '', most).catch(async (error) => {
          if (!(await engine.ask('diff', name)).split('\n').includes(`D ${workdir}`)) throw error;
          return 0;
        });
        const copy = workdir.slice(workdir.lastIndexOf('/'));
        writeEntries(after, [{ kind: 'folder', path: copy }]);
        return size > most ? undefined : changeBetween(before, after + copy, limits.changeMb);
      });
    const change = command.readChange && base ? await readChange(base) : [];
    return watcher.finish(child.exitCode, change, (path) => files.get(path));
  }

  /** The image in which later layers lie over the first. */
  async function stacked([first, ...later]: Command['layers'], signal: AbortSignal | undefined): Promise<string> {
    if (later.length === 0) return tagOf(first.id);
    const id = sha256Hex([first, ...later].map((layer) => layer.id).join()).slice(0, 32);
    const mounts = later.map((layer, i) => ({
      from: join(cache.pathOf(layer.id), 'root'),
      to: `${SCRATCH}/layer${i}`,
    }));
    const copy = (from: string): string =>
      `tar -C ${from} --exclude=${quoted(`.${first.workdir}`)} -cf - . | tar -C / -xpof -`;
    const build = (): Promise<void> =>
      within(tagOf(first.id), 'none', { run: '', layers: [first], mounts, signal }, async (name) => {
        await engine.ask(
          'exec',
          name,
          '/bin/sh',
          '-c',
          `${mounts.map(({ to }) => copy(to)).join(' && ')} && chmod 1777 /tmp`,
        );
        await engine.ask('commit', name, tagOf(id));
      });
    await ensure(id, build, signal);
    return tagOf(id);
  }

  /** Copies to this machine what a container has that its image lacks, and all of its working folder. */
  async function copyOut(name: string, { workdir }: Layer, root: string, mounted: string[]): Promise<void> {
    const skipped = [
      workdir,
      SCRATCH,
      '/dev',
      '/proc',
      '/sys',
      '/run',
      '/etc/hosts',
      '/etc/hostname',
      '/etc/resolv.conf',
      ...mounted,
    ];
    const written = (await engine.ask('diff', name))
      .split('\n')
      .flatMap((line) => /^[AC] (\/.+)/.exec(line)?.[1] ?? [])
      .filter((path) => !skipped.some((folder) => isWithin(path, folder)))
      .sort();
    const archive = ['exec', '--interactive', name, 'tar', '-C', '/', '--no-recursion', '-cf', '-', '-T', '-'];
    await engine.unpack(archive, root, ['/home', ...written].map((path) => `.${path}\n`).join(''));
    writeEntries(root, [{ kind: 'folder', path: workdir }]);
    await engine.unpack(['cp', `${name}:${workdir}`, '-'], join(root, workdir, '..'));
  }

  return {
    tools: async (image) => `${baseOf(image)} ${await pulled(baseOf(image))}`,

    async discard() {
      if (built.length > 0) await engine.ask('rmi', '--force', ...built.splice(0).reverse());
    },

    async prepare(recipe, watch = {}) {
      const image = baseOf(recipe.image);
      const layer = layerOf(recipe, await pulled(image));
      const build = async (folder: string): Promise<void> => {
        const { setup } = recipe;
        const lent = setup === undefined ? { env: {}, mounts: [], secrets: [] } : registrySettings(env);
        const command: Command = {
          ...watch,
          run: setup ?? '',
          layers: [layer],
          files: await recipe.files?.read(),
          env: { ...lent.env, ...recipe.env },
          mounts: lent.mounts,
          limits: { seconds: SETUP_SECONDS },
        };
        await within(image, setup === undefined ? 'none' : 'host', command, async (name) => {
          if (setup !== undefined) {
            checkSetup(setup, await execute(name, command));
            await engine.ask('exec', name, 'rm', '-rf', '/tmp/npm', '/tmp/uv');
          }
          await copyOut(
            name,
            layer,
            join(folder, 'root'),
            lent.mounts.map(({ to }) => to),
          );
          await cache.seal(join(folder, 'root'), lent.secrets);
          await engine.ask('commit', name, tagOf(layer.id));
        });
      };
      await ensure(layer.id, build, watch.signal);
      return layer;
    },

    async run(command) {
      const [{ id, workdir }] = command.layers;
      const base = join(cache.pathOf(id), 'root', workdir);
      return within(await stacked(command.layers, command.signal), 'none', command, (name) =>
        execute(name, command, base),
      );
    },
  };
}
