import { readdirSync, readFileSync } from 'node:fs';
import type { Migration } from '../migrate.ts';

const FOLDER = new URL('../../../schema/migrations/', import.meta.url);

/** For code that runs with no bundler, and so cannot import a `.sql` file. */
export function readMigrations(): Migration[] {
  const names = readdirSync(FOLDER).filter((name) => name.endsWith('.sql'));
  return names.sort().map((name) => ({ name, text: readFileSync(new URL(name, FOLDER), 'utf8') }));
}
