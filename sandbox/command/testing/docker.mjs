// A stand-in for Docker's command line, written from its reference, for machines where no engine runs. Its containers
// are real ones, made by bubblewrap, and each image has this machine's /usr. It refuses an unknown command, option,
// image or container as Docker does. It enforces no memory or process limit: it only reports what is in use.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';

const state = process.env.STAND_IN_STATE;
const REGISTRY = ['node:24', 'node:24-slim', 'python:3.13-slim'];
const args = process.argv.slice(2);

function refuse(message, code = 1) {
  console.error(message);
  process.exit(code);
}

/** Takes the options off the front of the arguments. */
function options(switches, valued = []) {
  const found = {};
  while (args[0]?.startsWith('--')) {
    const name = args.shift().slice(2);
    if (![...switches, ...valued].includes(name)) refuse(`unknown flag: --${name}`, 125);
    found[name] = [...(found[name] ?? []), valued.includes(name) ? args.shift() : true];
  }
  return found;
}

function imagePath(name) {
  if (!/^[a-z0-9][a-z0-9._/-]*(:\w[\w.-]{0,127})?$/.test(name)) refuse('invalid reference format', 125);
  return join(state, 'images', encodeURIComponent(name));
}

function container(name) {
  const file = join(state, 'containers', name, 'about.json');
  if (!fs.existsSync(file)) refuse(`Error response from daemon: No such container: ${name}`);
  return { ...JSON.parse(fs.readFileSync(file, 'utf8')), root: join(dirname(file), 'root') };
}

const copy = (from, to) => execFileSync('cp', ['-a', from, to]);
const finish = (program, rest, stdin = 'ignore') =>
  process.exit(spawnSync(program, rest, { stdio: [stdin, 1, 2], env: { PATH: process.env.PATH } }).status ?? 137);
const enter = (pid, ...spaces) => ['-t', String(pid), '--user', '--preserve-credentials', ...spaces];

function listing(root) {
  const lines = execFileSync('find', [root, '-mindepth', '1', '-printf', '/%P\\t%y %m %s %T@\\n'], {
    encoding: 'utf8',
  });
  return new Map(
    lines
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split('\t')),
  );
}

function processes({ pid }) {
  const proc = `/proc/${pid}/root/proc`;
  return fs
    .readdirSync(proc)
    .filter(Number)
    .map((one) => {
      try {
        return Number(/RssAnon:\s+(\d+)/.exec(fs.readFileSync(`${proc}/${one}/status`, 'utf8'))[1]);
      } catch {
        return 0;
      }
    });
}

function pull(name) {
  if (!REGISTRY.includes(name)) refuse(`Error response from daemon: pull access denied for ${name}`, 125);
  for (const folder of ['tmp', 'home', 'etc/alternatives', 'usr', 'proc', 'dev'])
    fs.mkdirSync(join(imagePath(name), folder), { recursive: true });
  for (const link of ['bin', 'lib', 'lib64'])
    if (!fs.lstatSync(join(imagePath(name), link), { throwIfNoEntry: false }))
      fs.symlinkSync(`usr/${link}`, join(imagePath(name), link));
  fs.writeFileSync(join(imagePath(name), 'etc/image'), name);
}

function run() {
  const valued = 'name user cap-drop security-opt env network memory memory-swap pids-limit tmpfs mount entrypoint';
  const given = options(['interactive', 'rm'], valued.split(' '));
  const image = args.shift();
  if (!fs.existsSync(imagePath(image))) pull(image);
  const folder = join(state, 'containers', given.name[0]);
  if (fs.existsSync(folder)) refuse('Conflict. The container name is already in use', 125);
  const memoryMb = Number.parseInt(given.memory?.[0] ?? '99999', 10);
  if (memoryMb < 6) refuse('Minimum memory limit allowed is 6MB', 125);

  const mounts = (given.mount ?? []).flatMap((mount) => {
    const fields = [...mount.matchAll(/"((?:[^"]|"")*)"|[^,]+/g)].map(
      ([all, inner]) => inner?.replaceAll('""', '"') ?? all,
    );
    const { type, source, target, ...rest } = Object.fromEntries(fields.map((field) => field.split(/=(.*)/s)));
    if (type !== 'bind' || !target?.startsWith('/') || !source?.startsWith('/') || !fs.existsSync(source))
      refuse(`invalid mount config for type "bind": ${mount}`, 125);
    return ['readonly' in rest ? '--ro-bind' : '--bind', source, target];
  });
  const [network] = given.network ?? ['bridge'];
  const joined = network.startsWith('container:') && container(network.slice(10));
  fs.mkdirSync(folder, { recursive: true });
  copy(imagePath(image), join(folder, 'root'));
  // As Docker does with the proxies of its config.json.
  const env = [
    'PATH=/usr/local/bin:/usr/bin:/bin',
    `https_proxy=${process.env.https_proxy ?? ''}`,
    ...(given.env ?? []),
  ];
  const node = dirname(dirname(fs.realpathSync(process.execPath)));
  const bwrap = [
    ...(joined
      ? ['nsenter', ...enter(joined.pid, '--net'), 'bwrap']
      : ['bwrap', '--unshare-user', '--uid', '0', '--gid', '0']),
    ...(network === 'none' ? ['--unshare-net'] : []),
    ...[
      '--unshare-pid',
      '--as-pid-1',
      '--info-fd',
      '3',
      '--bind',
      join(folder, 'root'),
      '/',
      '--ro-bind',
      '/usr',
      '/usr',
    ],
    ...['--ro-bind-try', '/etc/alternatives', '/etc/alternatives', '--proc', '/proc', '--dev', '/dev'],
    ...(given.entrypoint[0] === 'node' ? ['--ro-bind', node, node] : []),
    ...(given.tmpfs ?? []).flatMap((tmpfs) => ['--tmpfs', tmpfs.split(':')[0]]),
    ...[
      ...mounts,
      '--chdir',
      '/',
      'env',
      '-i',
      ...env,
      given.entrypoint[0] === 'node' ? process.execPath : given.entrypoint[0],
      ...args,
    ],
  ];
  // Its output waits until the container can be found by name. As with a daemon, nothing ends it when its client ends.
  const child = spawn(bwrap[0], bwrap.slice(1), { stdio: [given.interactive ? 0 : 'ignore', 'pipe', 2, 'pipe'] });
  child.stdio[3].toArray().then((info) => {
    const pid = JSON.parse(info.join(''))['child-pid'];
    fs.writeFileSync(join(folder, 'about.json'), JSON.stringify({ pid, image, env, memoryMb }));
    child.stdout.pipe(process.stdout.on('error', () => {}));
  });
  child.on('exit', (code) => {
    if (given.rm) execFileSync('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', folder]);
    process.exit(code ?? 137);
  });
}

const commands = {
  run,
  info() {},
  pull: () => pull(args[0]),
  'image inspect'() {
    options([], ['format']);
    if (!fs.existsSync(imagePath(args[0]))) refuse(`Error response from daemon: No such image: ${args[0]}`);
    console.log(`sha256:${Buffer.from(args[0]).toString('hex')}`);
  },
  'container inspect'() {
    const given = options(['size'], ['format']);
    const about = container(args[0]);
    const size = (root) => Number.parseInt(spawnSync('du', ['-sb', root], { encoding: 'utf8' }).stdout, 10);
    const fields = {
      '.State.OOMKilled': processes(about).reduce((a, b) => a + b, 0) > about.memoryMb * 1024,
      '.SizeRw': given.size ? size(about.root) - size(imagePath(about.image)) : '<nil>',
    };
    console.log(
      given.format[0].replace(/{{(.*?)}}/g, (_, name) => fields[name] ?? refuse(`template: no entry for key ${name}`)),
    );
  },
  top: () => console.log(['PID', ...processes(container(args[0]))].join('\n')),
  kill: () => process.kill(container(args[0]).pid, 'SIGKILL'),
  exec() {
    const given = options(['interactive'], ['workdir']);
    const { pid, env } = container(args.shift());
    const net = fs.readlinkSync(`/proc/${pid}/ns/net`) === fs.readlinkSync('/proc/self/ns/net') ? [] : ['--net'];
    const inside = ['env', '-i', '-C', given.workdir?.[0] ?? '/', ...env, ...args];
    const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
    const line = ['nsenter', ...enter(pid, '--mount', '--pid', '--root', ...net), ...inside].map(quote).join(' ');
    // A container's stdout and stderr are pipes, and the client does not wait for what the command left running.
    finish('bash', ['-c', `${line} > >(cat) 2> >(cat >&2)`], given.interactive ? 0 : 'ignore');
  },
  cp() {
    const [name, path] = args[0].split(':');
    const place = container(name).root + path;
    if (!fs.lstatSync(place, { throwIfNoEntry: false })) refuse(`Could not find the file ${path} in container ${name}`);
    if (args[1] !== '-') refuse('The stand-in copies only to stdout.');
    finish('unshare', ['-r', 'tar', '-C', dirname(place), '-cf', '-', basename(place)]);
  },
  diff() {
    const { root, image } = container(args[0]);
    const [was, is] = [listing(imagePath(image)), listing(root)];
    for (const [path, about] of is) if (was.get(path) !== about) console.log(was.has(path) ? 'C' : 'A', path);
    for (const path of was.keys()) if (!is.has(path)) console.log('D', path);
  },
  commit() {
    fs.rmSync(imagePath(args[1]), { recursive: true, force: true });
    copy(container(args[0]).root, imagePath(args[1]));
  },
};

const name = args.splice(0, ['image', 'container'].includes(args[0]) ? 2 : 1).join(' ');
(commands[name] ?? (() => refuse(`docker: unknown command: docker ${name}`)))();
