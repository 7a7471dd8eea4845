// Reads `REF:PATH` from the git repository that the command runs in.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { shellWord } from '../../schema/words.ts';

interface GitCall {
  input?: string;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
}

/** Far more than a prompt holds. */
const MOST_BYTES = 64 * 1024 * 1024;

function git(given: string, args: string[], call: GitCall = {}): Buffer {
  const { error, status, stdout, stderr } = spawnSync('git', args, { ...call, maxBuffer: MOST_BYTES });
  if (error) throw new PetriError('environment', `${given} is read with git, which did not run: ${error.message}.`);
  if (status === 0) return stdout;
  throw new PetriError(
    'not-found',
    `${given} is no file here, and git cannot read it as REF:PATH: ${oneLine(String(stderr), 300)}`,
  );
}

interface GitObject {
  id: string;
  isFolder: boolean;
}

/** A name goes to git on stdin, where it cannot be taken for an option. */
function find(given: string, name: string): GitObject | undefined {
  const line = String(git(given, ['cat-file', '--batch-check', '--follow-symlinks'], { input: `${name}\n` }));
  const [, id, type] = /^([0-9a-f]+) (blob|tree) \d+\n$/.exec(line) ?? [];
  return id ? { id, isFolder: type === 'tree' } : undefined;
}

/** A checkout in CI has the other branches only as the remote's, if at all. */
function rootOf(given: string, ref: string): string {
  const root = find(given, `${ref}^{tree}`) ?? find(given, `origin/${ref}^{tree}`);
  if (root) return root.id;
  const isShallow = String(git(given, ['rev-parse', '--is-shallow-repository'])).trim() === 'true';
  const branch = ref.replace(/^origin\//, '');
  const fetch = /[~^@]/.test(ref)
    ? 'git fetch --unshallow'
    : `git fetch --depth=1 origin ${shellWord(/^[0-9a-f]{40,}$/.test(ref) ? ref : `${branch}:refs/remotes/origin/${branch}`)}`;
  const remedy = isShallow
    ? `It is a shallow checkout, so run \`${fetch}\` first, or give actions/checkout \`fetch-depth: 0\`.`
    : 'Check the name with `git branch -a`, or fetch it first.';
  throw new PetriError('not-found', `This git repository has no branch, tag or commit ${ref}. ${remedy}`);
}

/** Git counts a path from the repository's top, and a person from the folder that they are in. Either serves. */
function objectAt(given: string, ref: string, path: string): GitObject & { fromTop: string } {
  const here = String(git(given, ['rev-parse', '--show-prefix'])).replace(/\n$/, '');
  const root = rootOf(given, ref);
  const from = (folder: string): GitObject | undefined =>
    find(given, `${root}:${posix.join(folder, path).replace(/^\.?\/?$|\/$/, '')}`);
  const near = from(here);
  const far = /^\.\.?(\/|$)/.test(path) ? undefined : from('');
  if (near && far && near.id !== far.id) {
    throw new PetriError(
      'ambiguous',
      `${ref} has both ${here}${path} and ${path}. Write ${ref}:./${path} for the first, or ${ref}:${posix.relative(`/${here}`, `/${path}`)} for the second.`,
    );
  }
  const found = near ?? far;
  if (found) return { ...found, fromTop: posix.join(near ? here : '', path) };
  throw new PetriError(
    'not-found',
    `${ref} has no ${posix.join(here, path)}. Check the path, and that it is committed.`,
  );
}

export interface GitReaders<T> {
  file(bytes: Uint8Array, path: string): Promise<T>;
  /** `dir` is a copy, which lasts until this returns. `origin` is where the working copy has the folder. */
  folder(dir: string, origin: string): Promise<T>;
}

export async function readFromGit<T>(given: string, readers: GitReaders<T>): Promise<T> {
  const [, ref, path] = /^([^:\n]+):([^\n]*)$/.exec(given) ?? [];
  if (ref === undefined || path === undefined)
    throw new PetriError(
      'bad-input',
      `${given} is no file here. For one in git, write REF:PATH, such as main:prompt.md.`,
    );
  const { id, isFolder, fromTop } = objectAt(given, ref, path);
  if (!isFolder) return readers.file(git(given, ['cat-file', 'blob', id]), path);

  const scratch = mkdtempSync(join(tmpdir(), 'petri-git-'));
  const dir = join(scratch, 'folder');
  try {
    // With an index of its own, git leaves the user's staged work alone.
    const cwd = String(git(given, ['rev-parse', '--show-toplevel'])).replace(/\n$/, '');
    const call = { cwd, env: { ...process.env, GIT_INDEX_FILE: join(scratch, 'index') } };
    git(given, ['read-tree', id], call);
    git(given, ['checkout-index', '--all', `--prefix=${dir}/`], call);
    return await readers.folder(dir, join(cwd, fromTop));
  } catch (error) {
    throw error instanceof PetriError ? new PetriError(error.code, error.message.replaceAll(dir, given)) : error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
