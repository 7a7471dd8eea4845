import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';

/** The file gets all of its lines or stays as it was, however this process ends. */
export async function writeLines<T>(path: string, fill: (write: (line: string) => void) => Promise<T>): Promise<T> {
  const target = existsSync(path) ? realpathSync(path) : path;
  const aside = `${target}.${randomUUID().slice(0, 8)}.tmp`;
  const discard = (): void => rmSync(aside, { force: true });
  mkdirSync(dirname(target), { recursive: true });
  const file = openSync(aside, 'wx');
  process.once('exit', discard);
  try {
    let result: T;
    try {
      result = await fill((line) => writeFileSync(file, `${line}\n`));
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    renameSync(aside, target);
    return result;
  } finally {
    process.off('exit', discard);
    discard();
  }
}
