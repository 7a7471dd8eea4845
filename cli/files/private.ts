// Small files that belong to one user: keys, tokens and notes.
import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { errnoOf, unwritable } from './writable.ts';

export function readPrivate<T>(path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return parseShape(schema, parseJson(readFileSync(path, 'utf8'), path), path);
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** The file is written beside its place and then moved there, so that nobody reads half of it. */
function writeAside(path: string, value: unknown): string {
  const aside = `${path}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(aside, `${JSON.stringify(value, undefined, 2)}\n`, { mode: 0o600, flush: true });
    return aside;
  } catch (error) {
    if (existsSync(aside)) rmSync(aside);
    throw unwritable(dirname(path), error);
  }
}

export function writePrivate(path: string, value: unknown): void {
  renameSync(writeAside(path, value), path);
}

/** Never overwrites, even when two commands race. Says whether it wrote. */
export function createPrivate(path: string, value: unknown): boolean {
  const aside = writeAside(path, value);
  try {
    linkSync(aside, path);
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(aside);
  }
}
