// Keeps secrets out of git. A `.gitignore` beside them works in any repository, even one that is made later.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from './writable.ts';

const ruleFor = (pattern: string): string => `# Petri keeps this secret out of git.\n${pattern}\n`;

export function isIgnored(dir: string, pattern: string): boolean {
  const path = join(dir, '.gitignore');
  return existsSync(path) && readFileSync(path, 'utf8').includes(ruleFor(pattern));
}

/** Adds a pattern to the folder's `.gitignore`. A folder that cannot be written, such as a mounted secret, is left as it is. */
export function ignore(dir: string, pattern: string): void {
  const path = join(dir, '.gitignore');
  try {
    if (!isIgnored(dir, pattern)) appendFileSync(path, `${existsSync(path) ? '\n' : ''}${ruleFor(pattern)}`);
  } catch (error) {
    if (!['EACCES', 'EPERM', 'EROFS'].includes(String(errnoOf(error)))) throw error;
  }
}
