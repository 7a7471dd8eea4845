// The default sandbox: bubblewrap over the machine's own tools. A layer is a folder that holds a whole root, and a
// command writes to an overlay of it in memory, so nothing is copied for a trial and nothing is left to clean up.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  statfsSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { connect, Server, Socket } from 'node:net';
import { join } from 'node:path';
import { Duplex, pipeline } from 'node:stream';
import { z } from 'zod';
import type { Entry } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import { type Command, type Finished, HOME, type Limits, PORT, type Sandbox, SCRATCH, SETUP_SECONDS } from './api.ts';
import { changeBetween, fromRoot, isFolder, readSmallFile, remove, writeEntries } from './files.ts';
import { checkSetup, type LayerCache, LONG_AGO, layerOf } from './layers.ts';
import { registrySettings } from './registries.ts';
import { isWithin, type Tools } from './tools.ts';
import { CHOOSE_SHELL, limitsFor, MB, startFiles, USER_PATH, Watcher } from './watch.ts';

/** The uid is not 0, since some agents refuse to run as root. */
export const ISOLATION = [
  '--unshare-all --unshare-user --disable-userns --die-with-parent --new-session --as-pid-1',
  '--clearenv --cap-drop ALL --uid 1000 --gid 1000 --hostname sandbox',
].flatMap((line) => line.split(' '));

const text = (path: string, contents: string): Entry => ({ kind: 'text', path, mode: 0o644, text: contents });

/** What every layer starts as. */
const SKELETON: Entry[] = [
  text('/etc/passwd', `root:x:0:0::/root:/bin/sh\nsandbox:x:1000:1000::${HOME}:/bin/bash\n`),
  text('/etc/group', 'root:x:0:\nsandbox:x:1000:\n'),
  text('/etc/hosts', '127.0.0.1 localhost sandbox\n::1 localhost\n'),
  text('/etc/nsswitch.conf', 'hosts: files dns\n'),
  ...[HOME, '/tmp', '/var/tmp', '/run'].map((path): Entry => ({ kind: 'folder', path })),
];

const SENDMSG: Record<string, number> = { x64: 46, arm64: 211 };

/**
 * Opens the port inside, hands it to Petri over Node's IPC channel and exits, so no process of Petri's stays where a
 * command could end it. Perl does that in a fiftieth of the time that Node takes to start. Without Perl, Node does it.
 */
const OPEN_PORT = `perl -e '
  socket(S, 2, 1, 0) && bind(S, pack "SnC4x8", 2, ${PORT}, 127, 0, 0, 1) && listen(S, 511) or exit 1;
  $text = qq({"cmd":"NODE_HANDLE","type":"net.Server","msg":0}\\n);
  ($data, $rights) = (pack("PQ", $text, length $text), pack("Qiiix4", 20, 1, 1, fileno S));
  $message = pack "x16PQPQx8", $data, 1, $rights, 24;
  exit(syscall(${SENDMSG[process.arch] ?? -1}, 5, $message, 0) < 0)' 2>/dev/null ||
env -i NODE_CHANNEL_FD=5 "$2" -e '
  const server = net.createServer().listen(${PORT}, "127.0.0.1", () => process.send(0, server, process.exit))'`;

/**
 * The first process. The kernel ends all others when it ends. It waits until Petri has laid the files and holds the
 * folders that it will read back. Output goes through FIFOs, because /dev/stdout cannot be opened on Node's sockets.
 */
const INIT = `
mkfifo ${SCRATCH}/stdout ${SCRATCH}/stderr && exec 6<>${SCRATCH}/stdout 7<>${SCRATCH}/stderr || exit
if [ -n "$2" ]; then { ${OPEN_PORT}; } </dev/null || exit; fi
exec 5>&-
echo && read -r go || exit
ulimit -c 0; ulimit -u "$1" || ulimit -p "$1"
${CHOOSE_SHELL}
(. ${SCRATCH}/env; exec "$shell" ${SCRATCH}/command) <${SCRATCH}/stdin >${SCRATCH}/stdout 2>${SCRATCH}/stderr 6>&- 7>&-
exit`;

/** Reads a file of /proc, whose process may have just ended. */
function readProc(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

/** The limit that a sandbox is past. A plain user has no cgroup to set limits with, so they are measured. */
function limitPassed(proc: string, disks: string[], limits: Limits): keyof Limits | undefined {
  const used = disks
    .map((disk) => statfsSync(disk))
    .map((fs) => (fs.blocks - fs.bfree) * fs.bsize + (fs.files - fs.ffree) * 1024);
  if (used.reduce((a, b) => a + b, 0) > limits.diskMb * MB) return 'diskMb';
  const pids = readdirSync(proc).filter((name) => /^\d/.test(name));
  if (pids.length > limits.processes) return 'processes';
  const read = (file: string): string[] => pids.map((pid) => readProc(`${proc}/${pid}/${file}`));
  const total = (texts: string[], field: RegExp): number =>
    texts.flatMap((one) => [...one.matchAll(field)]).reduce((sum, [, count]) => sum + Number(count), 0);
  const statuses = read('status');
  if (total(statuses, /^Threads:\s+(\d+)/gm) > limits.processes) return 'processes';
  const mostKb = limits.memoryMb * 1024;
  if (total(statuses, /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm) <= mostKb) return undefined;
  // That sum counts the pages that forked processes share once for each. This one does not, but is slow.
  const shares = read('smaps_rollup').map((rollup, i) => rollup || (statuses[i] ?? ''));
  return total(shares, /^(?:Pss_Anon|Pss_Shmem|SwapPss|RssAnon|RssShmem):\s+(\d+)/gm) > mostKb ? 'memoryMb' : undefined;
}

let blanks: (number | 'ignore')[] | undefined;

/** The stdio from 6 up. It puts /dev/null in place of each file that Petri's parent left open, and a child would get. */
function blankInherited(): (number | 'ignore')[] {
  if (blanks) return blanks;
  const CLOSE_ON_EXEC = 0o2000000;
  const inherited = readdirSync('/proc/self/fdinfo').flatMap((fd) => {
    const flags = /^flags:\s+(\d+)/m.exec(readProc(`/proc/self/fdinfo/${fd}`))?.[1];
    return flags && !(Number.parseInt(flags, 8) & CLOSE_ON_EXEC) ? [Number(fd)] : [];
  });
  const nothing = openSync('/dev/null', 'r');
  blanks = Array.from({ length: Math.max(5, ...inherited) - 5 }, (_, i) =>
    inherited.includes(i + 6) ? nothing : 'ignore',
  );
  return blanks;
}

function channel(child: ChildProcess, fd: number): Duplex {
  const stream = child.stdio[fd];
  if (!(stream instanceof Duplex)) throw new Error(`bubblewrap has no channel ${fd}.`);
  // bubblewrap's exit says what went wrong.
  return stream.on('error', () => {});
}

/** Joins each connection to the sandbox's port with one to the socket. Gives the function that closes them all. */
function forward(port: Server, socket: string): () => void {
  const open = new Set<Socket>();
  port.maxConnections = 256;
  port.on('connection', (inside) => {
    inside.allowHalfOpen = true;
    open.add(inside.setNoDelay().on('close', () => open.delete(inside)));
    pipeline(inside, connect({ path: socket, allowHalfOpen: true }), inside, () => {});
  });
  return () => {
    port.close();
    for (const inside of open) inside.destroy(new Error('The command has ended.'));
  };
}

/** Runs a command in the folders that `view` gives bubblewrap. `base` is its working folder as its layer has it. */
async function execute(
  program: string,
  view: string[],
  path: string,
  command: Command,
  base?: string,
): Promise<Finished> {
  command.signal?.throwIfAborted();
  const [{ workdir }] = command.layers;
  const limits = limitsFor(command);
  const init = ['/bin/sh', '-c', INIT, 'sh', String(2 * limits.processes), command.socket ? process.execPath : ''];
  // In a session of its own it does not hear the terminal's Ctrl-C, which would look like the command's crash.
  const child = spawn(program, ['--args', '3', '--info-fd', '4', ...init], {
    env: {},
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe', command.socket ? 'ipc' : 'ignore', ...blankInherited()],
  });
  const undo: (() => void)[] = [];
  const hold = (place: string): string => {
    const fd = openSync(place, constants.O_RDONLY | constants.O_DIRECTORY);
    undo.push(() => closeSync(fd));
    return `/proc/self/fd/${fd}`;
  };
  let complaint = '';
  const complained = once(
    channel(child, 2).on('data', (chunk) => (complaint = (complaint + chunk).slice(-2000))),
    'close',
  );
  const exited = once(child, 'exit');
  const failure = async (): Promise<never> => {
    await Promise.all([exited, complained]);
    const why = child.signalCode ? `It was ended by ${child.signalCode}.` : complaint.trim();
    const remedy = /overlay/.test(why) ? ' Put PETRI_STATE on a local disk, and not on NFS or another overlay.' : '';
    throw new PetriError('environment', `bubblewrap could not run the command. ${why}${remedy}`);
  };

  try {
    channel(child, 3).end([...ISOLATION, ...view, '--chdir', workdir, '--setenv', 'PATH', path, ''].join('\0'));
    const started = Promise.all([
      channel(child, 4).toArray(),
      once(channel(child, 1), 'data'),
      command.socket &&
        once(child, 'message').then(([, port]) => {
          if (port instanceof Server && command.socket) undo.push(forward(port, command.socket));
        }),
    ]);
    const [info] = await Promise.race([started, failure()]);
    const pid = z.object({ 'child-pid': z.int().min(2) }).parse(JSON.parse(info.join('')))['child-pid'];
    writeFileSync(`/proc/${pid}/oom_score_adj`, '1000');

    // An open folder stays readable after the sandbox has gone, when no command is left to move things about in it.
    const live = `/proc/${pid}/root`;
    if (![workdir, SCRATCH].every((folder) => isFolder(live, folder)))
      throw new PetriError('bad-input', `${workdir} is reached through a link, so it cannot be the working folder.`);
    const [root, work, scratch, proc] = [hold(live), hold(live + workdir), hold(live + SCRATCH), hold(`${live}/proc`)];
    const disks = [scratch, hold(`${live}/dev`), ...(base ? [root] : [])];
    writeEntries(root, [...fromRoot(workdir, command.files ?? []), ...startFiles(command)]);
    const [stdout, stderr] = [openFifo(`${scratch}/stdout`), openFifo(`${scratch}/stderr`)];

    const watcher = new Watcher(command, () => {
      try {
        if (child.exitCode === null && child.signalCode === null) process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    });
    const measure = (): void => watcher.pass(limitPassed(proc, disks, limits));
    const measuring = setInterval(measure, 50);
    undo.push(
      () => clearInterval(measuring),
      () => watcher.stop(),
    );
    channel(child, 0).end('\n');
    await Promise.all([exited, watcher.collect('stdout', stdout), watcher.collect('stderr', stderr)]);
    command.signal?.throwIfAborted();
    if (child.exitCode === null) await failure();
    measure();

    // The command may have closed these to its own user.
    for (const folder of [root, work, scratch]) chmodSync(folder, 0o755);
    const change = command.readChange && base ? changeBetween(base, work, limits.changeMb) : [];
    const mounted = Object.entries({ [SCRATCH]: scratch, [workdir]: work, '/': root });
    return watcher.finish(child.exitCode ?? 0, change, (file) => {
      const [at = '/', held = root] = mounted.find(([folder]) => isWithin(file, folder)) ?? [];
      return readSmallFile(held, file.slice(at.length));
    });
  } finally {
    child.kill('SIGKILL');
    for (const step of undo.reverse()) step();
  }
}

function openFifo(place: string): Socket {
  const fd = openSync(place, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  if (fstatSync(fd).isFIFO()) return new Socket({ fd, writable: false });
  closeSync(fd);
  throw new PetriError('environment', "The sandbox's mkfifo did not make a FIFO.");
}

export function bubblewrap(program: string, tools: Tools, cache: LayerCache, env: NodeJS.ProcessEnv): Sandbox {
  const path = [USER_PATH, ...tools.path].join(':');
  const rootOf = (id: string): string => join(cache.pathOf(id), 'root');
  // The kernel makes no overlay of a folder that has a mount inside, as /usr has on WSL. Such a folder is read-only.
  const mountPoints = readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => line.split(' ')[4] ?? '');
  const isPlain = (folder: string): boolean => !mountPoints.some((point) => point.startsWith(`${folder}/`));

  /** bubblewrap's arguments for all that a command sees. `writable` gives those for one folder of tools. */
  function viewOf(root: string[], writable: (folder: string) => string[], work: string[], command: Command): string[] {
    const [{ workdir }] = command.layers;
    const cover = (hidden: string): string[] =>
      statSync(hidden, { throwIfNoEntry: false })?.isFile()
        ? ['--ro-bind', '/dev/null', hidden]
        : ['--tmpfs', hidden, ...(isWithin(workdir, hidden) ? ['--dir', workdir] : []), '--remount-ro', hidden];
    const steps: [string, string[]][] = [
      ...tools.folders.map((folder): [string, string[]] => [
        folder,
        isPlain(folder) ? writable(folder) : ['--ro-bind', folder, folder],
      ]),
      ...tools.covered.map((hidden): [string, string[]] => [hidden, cover(hidden)]),
      [workdir, work],
    ];
    return [
      ...root,
      ...tools.links.flatMap((link) => ['--symlink', link.target, link.path]),
      ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', SCRATCH],
      ...steps.sort(([a], [b]) => a.length - b.length).flatMap(([, step]) => step),
      ...[...tools.mounts, ...(command.mounts ?? [])].flatMap(({ from, to }) => ['--ro-bind', from, to]),
    ];
  }

  return {
    tools: async () => tools.versions,
    discard: async () => {},

    async prepare(recipe, watch = {}) {
      const layer = layerOf(recipe, [tools.versions, tools.folders]);
      const { workdir } = layer;
      const build = async (folder: string): Promise<void> => {
        const root = join(folder, 'root');
        mkdirSync(root);
        const files = fromRoot(workdir, (await recipe.files?.read()) ?? []);
        const folders = [workdir, ...tools.folders].map((path): Entry => ({ kind: 'folder', path }));
        writeEntries(root, [...SKELETON, ...files, ...folders], LONG_AGO);
        if (recipe.setup === undefined) return cache.seal(root, []);

        const lent = registrySettings(env);
        const network = ['/etc/resolv.conf', '/etc/hosts'].filter(existsSync).map((file) => ({ from: file, to: file }));
        const command: Command = {
          ...watch,
          run: recipe.setup,
          layers: [layer],
          env: { ...lent.env, ...recipe.env },
          mounts: [...network, ...lent.mounts],
          limits: { seconds: SETUP_SECONDS },
        };
        const writable = (tool: string): string[] => {
          const work = join(folder, 'work', String(tools.folders.indexOf(tool)));
          mkdirSync(work, { recursive: true });
          return ['--overlay-src', tool, '--overlay', root + tool, work, tool];
        };
        const view = viewOf(
          ['--share-net', '--bind', root, '/'],
          writable,
          ['--bind', root + workdir, workdir],
          command,
        );
        checkSetup(recipe.setup, await execute(program, view, path, command));
        remove(join(folder, 'work'));
        const mountPoints = tools.folders.filter((tool) => isWithin(tool, '/tmp') || isWithin(tool, '/var/tmp'));
        for (const name of isFolder(root, '/tmp') ? readdirSync(`${root}/tmp`) : [])
          if (
            ![workdir, ...mountPoints, ...files.map((file) => file.path)].some((kept) => isWithin(kept, `/tmp/${name}`))
          )
            remove(`${root}/tmp/${name}`);
        await cache.seal(root, lent.secrets);
      };
      await cache.ensure(layer.id, build, watch.signal);
      return layer;
    },

    async run(command) {
      const [{ id, workdir }] = command.layers;
      const roots = [...new Set(command.layers.map((layer) => rootOf(layer.id)))];
      // `setup` could have put a link on the way to a folder, and bubblewrap would follow it on this machine.
      const inLayers = (folder: string, among = roots): string[] =>
        among.filter((root) => isFolder(root, folder)).map((root) => root + folder);
      const overlay = (sources: string[], at: string): string[] =>
        sources.flatMap((source) => ['--overlay-src', source]).concat('--tmp-overlay', at);
      const [base] = inLayers(workdir, [rootOf(id)]);
      if (!base)
        throw new PetriError('environment', `${rootOf(id)} has no ${workdir}. Delete it, then run this again.`);
      const writable = (folder: string): string[] => overlay([folder, ...inLayers(folder)], folder);
      return execute(
        program,
        viewOf(overlay(roots, '/'), writable, overlay([base], workdir), command),
        path,
        command,
        base,
      );
    },
  };
}
