// What a command sees of this machine under bubblewrap. It is a list of what to show: the system's programs, a few
// files of /etc, and the one installation of each language that the user's PATH leads to, wherever that lies.
import { execFile } from 'node:child_process';
import { existsSync, globSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { PetriError } from '../../schema/errors.ts';
import { SCRATCH } from './api.ts';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];

/** What programs need of /etc, none of which is secret. */
const ETC = [
  'alternatives ld.so.cache os-release debian_version protocols services mime.types fonts',
  'ssl/certs ssl/cert.pem ssl/openssl.cnf pki/tls/certs pki/tls/cert.pem pki/ca-trust/extracted ca-certificates/extracted',
  'crypto-policies java java-*-openjdk maven/m2.conf maven/logging php R',
].flatMap((line) => line.split(' '));

/** A version manager's shim hides where a language is installed, so each is asked for its folder. */
const LANGUAGES: Record<string, string[]> = {
  python3: ['-I', '-c', 'import sys; print(sys.base_prefix); print(sys.version.split()[0])'],
  node: ['-p', 'path.resolve(process.execPath, "../..") + "\\n" + process.version'],
  ruby: ['-e', 'puts RbConfig::CONFIG["prefix"], RUBY_VERSION'],
  go: ['env', 'GOROOT', 'GOVERSION'],
  rustc: ['--print', 'sysroot'],
};
/** Programs that lie in the `bin` of their installation, each with what shows that the folder above is one. */
const INSTALLED: Record<string, string> = { java: 'lib/modules', mvn: 'bin/m2.conf', gradle: 'lib/plugins' };
const NODE_MARK = 'include/node';
/** Programs that are one file. */
const LONE = ['uv', 'uvx', 'bun', 'deno', 'rg', 'jq'];
/** A package from one of these stores needs the others there. */
const STORE = /^(\/nix\/store|.*\/\.linuxbrew)(?=\/)/;
/** The places in an installation where a user's settings or own work are kept. */
const PRIVATE = ['etc/npmrc', 'pip.conf', '.condarc', 'conda-meta', 'envs', 'pkgs', 'conf/settings.xml'];

export interface Tools {
  /** The languages' versions. Two machines with the same tools give the same text. */
  versions: string;
  /** Shown at their own paths, and `setup` may install into them. */
  folders: string[];
  /** Shown read-only. */
  mounts: { from: string; to: string }[];
  links: { path: string; target: string }[];
  /** What lies in `folders` and is covered. */
  covered: string[];
  path: string[];
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? '')
    .split(delimiter)
    .filter((dir) => isAbsolute(dir))
    .map((dir) => join(dir, name))
    .find((path) => existsSync(path) && statSync(path).isFile());
}

async function askLanguage(name: string, env: NodeJS.ProcessEnv): Promise<{ folder: string; version: string }[]> {
  const program = findProgram(name, env);
  if (!program) return [];
  const offline = { ...env, GOTOOLCHAIN: 'local', RUSTUP_AUTO_INSTALL: '0' };
  // A shim with nothing behind it fails, and then the user has no such language.
  const answer = await promisify(execFile)(program, LANGUAGES[name], { env: offline }).catch(() => undefined);
  const [folder = '', version = basename(folder)] = answer?.stdout.trim().split('\n') ?? [];
  return isAbsolute(folder) ? [{ folder: real(folder), version: `${name} ${version}` }] : [];
}

function namedFolders(env: NodeJS.ProcessEnv): string[] {
  const folders = (env.PETRI_TOOLS ?? '').split(delimiter).filter(Boolean).map(real);
  const missing = folders.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
  if (missing) throw new PetriError('bad-input', `PETRI_TOOLS names ${missing}, which is not a folder.`);
  return folders;
}

export async function findTools(env: NodeJS.ProcessEnv, hidden: readonly string[]): Promise<Tools> {
  const home = real(env.HOME ?? homedir());
  const own = [home, join(home, '.local'), process.cwd(), ...hidden].map(real);
  const programs = (names: string[]): string[] => names.flatMap((name) => findProgram(name, env) ?? []);
  const languages = (await Promise.all(Object.keys(LANGUAGES).map((name) => askLanguage(name, env)))).flat();
  const node = real(process.execPath);

  const above = (program: string): string => dirname(dirname(real(program)));
  const marked = (folder: string, mark: string): string[] => (existsSync(join(folder, mark)) ? [folder] : []);
  // A language can be installed straight into the home or ~/.local, which are still the user's own.
  const installations = [
    ...languages.flatMap(({ folder, version }) => marked(folder, version.startsWith('node') ? NODE_MARK : 'bin')),
    ...Object.entries(INSTALLED).flatMap(([name, mark]) => programs([name]).flatMap((one) => marked(above(one), mark))),
    ...marked(above(node), NODE_MARK),
  ].filter((folder) => !own.includes(folder) && !isWithin(home, folder));
  const named = namedFolders(env);
  const system = SYSTEM.filter(existsSync);
  const linked = system.filter((path) => lstatSync(path).isSymbolicLink());
  const wanted = new Set([
    ...system.filter((path) => !linked.includes(path)),
    ...named,
    ...installations.map((folder) => STORE.exec(folder)?.[0] ?? folder),
  ]);
  const folders = [...wanted].filter(
    (folder) => ![...wanted].some((other) => other !== folder && isWithin(folder, other)),
  );
  const isShown = (path: string): boolean => folders.some((folder) => isWithin(path, folder));

  const settings = installations.flatMap((folder) => PRIVATE.map((path) => join(folder, path)));
  const covered = [...new Set([...own, '/usr/src', '/usr/etc', '/usr/local/src', '/usr/local/etc', ...settings])]
    .filter((path) => existsSync(path) && real(path) === path && isShown(path) && !folders.includes(path))
    .filter((path, _, all) => !all.some((other) => other !== path && isWithin(path, other)));
  const isVisible = (path: string): boolean => isShown(path) && !covered.some((folder) => isWithin(path, folder));

  const bins = [...named, ...installations].map((folder) => (existsSync(`${folder}/bin`) ? `${folder}/bin` : folder));
  const systemBins = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];
  const release = existsSync('/etc/os-release') ? readFileSync('/etc/os-release', 'utf8') : '';
  return {
    versions: [/^PRETTY_NAME="?([^"\n]*)/m.exec(release)?.[1] ?? 'Linux', process.arch]
      .concat(
        languages.map(({ version }) => version),
        named.map((folder) => basename(folder)),
      )
      .join(', '),
    folders,
    mounts: [
      ...globSync(ETC, { cwd: '/etc' }).map((path) => ({ from: `/etc/${path}`, to: `/etc/${path}` })),
      ...programs(LONE)
        .filter((program) => !isVisible(program) || !isVisible(real(program)))
        .filter((program) => basename(dirname(program)) !== 'shims')
        .map((program) => ({ from: real(program), to: `${SCRATCH}/bin/${basename(program)}` })),
      ...(isVisible(node) ? [] : [{ from: node, to: node }]),
    ].filter(({ from }) => existsSync(from)),
    links: linked.map((path) => ({ path, target: readlinkSync(path) })),
    covered,
    path: [
      ...new Set([...bins.filter((bin) => !systemBins.includes(bin)), `${SCRATCH}/bin`, ...systemBins, dirname(node)]),
    ],
  };
}
