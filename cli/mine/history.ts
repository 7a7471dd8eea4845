// Reads a repository's history. Git works in an empty repository of Petri's that borrows the other's objects, so none
// of the other's hooks, filters or settings are in force, and nothing of it is written to.
import { isUtf8 } from 'node:buffer';
import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { fileEntry } from '../../sandbox/command/files.ts';
import type { Entry } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { shellWord } from '../../schema/words.ts';

export interface Commit {
  id: string;
  parents: string[];
  subject: string;
  body: string;
}

export interface GitFile {
  path: string;
  mode: string;
  blob: string;
  /** Whether a task's folder can hold its name. */
  isWritable: boolean;
}

/** What a commit did to one file. A file that it moved has two paths. */
export interface FileChange {
  before?: GitFile | undefined;
  after?: GitFile | undefined;
}

export interface LineChange {
  /** The numbers, from 0, of the new text's lines that were added. */
  added: number[];
  /** The same for the lines after which something was only taken out. */
  cuts: number[];
}

export const SUBMODULE = '160000';
const LINK = '120000';

const withoutGit = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));

function run(args: string[], env: NodeJS.ProcessEnv, failure: (said: string) => PetriError, input = '') {
  return new Promise<Buffer>((done, fail) => {
    const options = { env, encoding: 'buffer', maxBuffer: Number.POSITIVE_INFINITY } as const;
    const child = execFile('git', args, options, (error, stdout, stderr) => {
      if (!error) done(stdout);
      else if (error.code === 'ENOENT') fail(new PetriError('environment', 'History is read with git. Install it.'));
      else fail(failure(oneLine(String(stderr).replace(/^(fatal|error): /gm, ''), 400)));
    });
    // Git's exit says what went wrong.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Git's output is read as Latin-1, so that a name keeps its bytes until here. */
function fileOf(name: string, mode: string, blob: string): GitFile {
  const bytes = Buffer.from(name, 'latin1');
  const isPlain = name.split('/').every((part) => part.length < 256 && !/^(\.{0,2}|\.git)$/i.test(part));
  return { path: String(bytes), mode, blob, isWritable: isPlain && isUtf8(bytes) };
}

const entryOf = ({ path, mode }: GitFile, bytes: Buffer): Entry =>
  mode === LINK
    ? { kind: 'link', path, target: String(bytes) }
    : fileEntry(path, mode === '100755' ? 0o755 : 0o644, bytes);

export interface Source {
  name: string;
  /** The commit that the history is read back from. */
  tip: string;
  /** Its checkout, if it has one. */
  checkout?: string;
  bundle?: string;
  gitFolder?: string;
}

async function findInBundle(name: string, ref: string | undefined): Promise<Source> {
  const bundle = resolve(name);
  const refusal = () =>
    new PetriError('bad-input', `${name} is a file, but no git bundle. Name a repository's folder.`);
  const listed = String(await run(['bundle', 'list-heads', bundle], withoutGit(), refusal));
  const heads = new Map(
    [...listed.matchAll(/^(\w+) (?:refs\/(?:heads|tags)\/)?(.*)/gm)].map(([, id = '', head = '']) => [head, id]),
  );
  const tip = ref ? (heads.get(ref) ?? ref) : (heads.get('HEAD') ?? (heads.size === 1 && [...heads.values()][0]));
  if (tip) return { name, tip, bundle };
  const names = oneLine([...heads.keys()].join(', '), 200);
  throw new PetriError('ambiguous', `${name} has no HEAD. Name one of its branches with --from: ${names}.`);
}

/** Finds a checkout, a bare repository or a bundle. Git only looks names up there, which runs nothing. */
export async function findSource(name: string, ref?: string): Promise<Source> {
  const found = statSync(name, { throwIfNoEntry: false });
  if (!found) {
    const remedy = /^\w+:\/\/|^\w+@/.test(name) ? 'Clone it first, and name the folder.' : 'Check the path.';
    throw new PetriError('not-found', `${name} does not exist on this machine. ${remedy}`);
  }
  if (found.isFile()) return findInBundle(name, ref);

  const ask = async (args: string[], failure: string): Promise<string> => {
    const refusal = (said: string) => new PetriError('bad-input', `${failure} ${said}`.trim());
    const env = { ...withoutGit(), GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
    return String(await run(['-C', name, 'rev-parse', ...args], env, refusal)).replace(/\n$/, '');
  };
  const unreadable = `Git cannot read ${name} as a repository:`;
  const folder = realpathSync(name);
  const gitFolder = resolve(folder, await ask(['--git-common-dir'], unreadable));
  const isCheckout = (await ask(['--is-inside-work-tree'], unreadable)) === 'true';
  const top = isCheckout ? await ask(['--show-toplevel'], unreadable) : folder;
  if (realpathSync(top) !== folder)
    throw new PetriError(
      'bad-input',
      `${name} is only a folder in the repository ${top}. Name that, since a task starts as the whole repository.`,
    );
  const missing = ref ? `${name} has no branch, tag or commit ${ref}.` : `${name} has no commits.`;
  const tip = await ask(['--quiet', '--verify', '--end-of-options', `${ref ?? 'HEAD'}^{commit}`], missing);
  return { name, tip, gitFolder, ...(isCheckout && { checkout: folder }) };
}

export type History = Awaited<ReturnType<typeof openHistory>>;

/** `scratch` becomes Petri's own repository. The caller removes it. */
export async function openHistory({ name, tip, bundle, gitFolder }: Source, scratch: string) {
  const env = { ...withoutGit(), GIT_DIR: scratch, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const remedy = `If it is a partial clone, or a bundle of part of a history, mine a whole clone: \`git clone URL\`.`;
  const unreadable = (said: string) =>
    new PetriError('bad-input', `Git cannot read the history of ${shellWord(name)} (${said}). ${remedy}`);
  const git = (args: string[], input?: string): Promise<Buffer> => run(args, env, unreadable, input);

  await git(['init', '--quiet', '--bare', '--template=', `--object-format=${tip.length === 64 ? 'sha256' : 'sha1'}`]);
  if (bundle) await git(['bundle', 'unbundle', bundle]);
  if (gitFolder) writeFileSync(join(scratch, 'objects/info/alternates'), `${join(gitFolder, 'objects')}\n`);
  const isShallow = gitFolder !== undefined && existsSync(join(gitFolder, 'shallow'));
  if (isShallow) copyFileSync(join(gitFolder, 'shallow'), join(scratch, 'shallow'));
  const unknown = () => new PetriError('bad-input', `${name} has no branch, tag or commit ${tip}.`);
  const start = String(
    await run(['rev-parse', '--verify', '--end-of-options', `${tip}^{commit}`], env, unknown),
  ).trim();

  return {
    isShallow,

    /** The last `count` commits that are not merges, newest first, with the merges among them. */
    async commits(count: number): Promise<Commit[]> {
      const commits: Commit[] = [];
      for (let left = count; left > 0; ) {
        const range = [`--skip=${commits.length}`, `--max-count=${left}`, start];
        const log = String(await git(['log', '-z', '--format=%H%n%P%n%s%n%b', ...range, '--']));
        if (!log) break;
        for (const record of log.split('\0').slice(0, -1)) {
          const [id = '', parents = '', subject = '', ...body] = record.split('\n');
          commits.push({ id, parents: parents.split(' ').filter(Boolean), subject, body: body.join('\n') });
          if (!parents.includes(' ')) left--;
        }
      }
      return commits;
    },

    async changes({ id }: Commit): Promise<FileChange[]> {
      const raw = await git(['diff-tree', '-r', '-z', '--find-renames', `${id}^`, id]);
      const fields = raw.toString('latin1').split('\0').slice(0, -1);
      const changes: FileChange[] = [];
      for (let at = 0; at < fields.length; ) {
        const [was = '', is = '', from = '', to = '', status = ''] = (fields[at++] ?? '').slice(1).split(' ');
        const path = fields[at++] ?? '';
        const moved = status.startsWith('R') ? fields[at++] : undefined;
        changes.push({
          before: status === 'A' ? undefined : fileOf(path, was, from),
          after: status === 'D' ? undefined : fileOf(moved ?? path, is, to),
        });
      }
      return changes;
    },

    async lines(before: GitFile, after: GitFile): Promise<LineChange> {
      const patch = String(await git(['diff', '--unified=0', '--ignore-space-at-eol', before.blob, after.blob]));
      const hunks = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, line, count = 1]) => ({
        first: Number(line) - 1,
        length: Number(count),
      }));
      return {
        added: hunks.flatMap(({ first, length }) => Array.from({ length }, (_, i) => first + i)),
        cuts: hunks.filter(({ length }) => length === 0).map(({ first }) => Math.max(first, 0)),
      };
    },

    /** Every file of a commit, and their size in all. */
    async tree(id: string): Promise<{ files: GitFile[]; bytes: number }> {
      const listing = (await git(['ls-tree', '-r', '-z', '--long', id])).toString('latin1');
      const rows = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)];
      return {
        files: rows.map(([, mode = '', blob = '', , path = '']) => fileOf(path, mode, blob)),
        bytes: rows.reduce((sum, [, , , size]) => sum + (Number(size) || 0), 0),
      };
    },

    /** Byte for byte as they were committed. A submodule is an empty folder, as in a plain clone. */
    async read(files: readonly GitFile[]): Promise<Entry[]> {
      const asked = files.filter(({ mode }) => mode !== SUBMODULE).map(({ blob }) => `${blob}\n`);
      const all = await git(['cat-file', '--batch'], asked.join(''));
      let at = 0;
      return files.map((file): Entry => {
        if (file.mode === SUBMODULE) return { kind: 'folder', path: file.path };
        const first = all.indexOf('\n', at) + 1;
        const size = / blob (\d+)\n$/.exec(all.toString('latin1', at, first))?.[1];
        if (!size) throw unreadable(`the contents of ${oneLine(file.path, 200)} are missing`);
        at = first + Number(size) + 1;
        return entryOf(file, all.subarray(first, at - 1));
      });
    },
  };
}
