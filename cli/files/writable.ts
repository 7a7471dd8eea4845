// Says why a folder cannot be written. SQLite and workerd report only that they failed.
import { randomUUID } from 'node:crypto';
import { accessSync, constants, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, PetriError } from '../../schema/errors.ts';

export const errnoOf = (error: unknown): unknown =>
  error instanceof Error && 'code' in error ? error.code : undefined;

const FULL = ['its disk is full', 'Free some space'];
const DENIED = ['you lack the permission', 'Make it and its files writable'];
const NO_FOLDER = ['a file is in the place of a folder', 'Move that file'];

const CAUSES = new Map<unknown, string[]>([
  ['ENOSPC', FULL],
  ['EDQUOT', FULL],
  ['EACCES', DENIED],
  ['EPERM', DENIED],
  ['EROFS', ['its file system is read-only', 'Mount it for writing']],
  ['ENOTDIR', NO_FOLDER],
  ['EEXIST', NO_FOLDER],
]);

/** `setting` names the folder, if one does. */
export function unwritable(folder: string, error: unknown, setting?: string): PetriError {
  const [cause = messageOf(error), remedy = 'Check the folder'] = CAUSES.get(errnoOf(error)) ?? [];
  const other = setting ? `, or set ${setting} to another folder` : '';
  return new PetriError('environment', `Cannot write to ${folder}: ${cause}. ${remedy}${other}.`);
}

/** More than a failed write gives back when SQLite rolls it back and drops its journal. */
const TRIAL_BYTES = 16 * 1024 * 1024;

/** Call it after a failure. It throws if the folder is the cause. */
export function requireWritableFolder(folder: string, setting: string): void {
  const trial = join(folder, `${randomUUID()}.tmp`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(trial, '');
    try {
      writeFileSync(trial, Buffer.alloc(TRIAL_BYTES));
    } finally {
      rmSync(trial);
    }
    for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }))
      accessSync(join(folder, name), constants.W_OK);
  } catch (error) {
    // A worker's journals come and go while the folder is read.
    if (errnoOf(error) !== 'ENOENT') throw unwritable(folder, error, setting);
  }
}
