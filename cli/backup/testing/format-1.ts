import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A PETRI_HOME, whose key owns the exported tree. */
export const HOME = join(import.meta.dirname, 'format-1');
export const EXPORT = join(HOME, 'export.jsonl');

export const TEXT = readFileSync(EXPORT, 'utf8');
export const LINES = TEXT.trimEnd().split('\n');
export const LOG = LINES.filter((line) => line.startsWith('{"chain"'));
export const END = JSON.parse(LINES.at(-1)).end;
export const TOTALS = { versions: 6, accepted: 2, rejected: 1, pending: 1, contested: 0, blocked: 1, withdrawn: 1 };

export const OBJECTS = LINES.filter((line) => line.startsWith('{"id"')).map((line) => {
  const { id, object } = JSON.parse(line);
  return { id, body: JSON.stringify(object), protocol: object.protocol };
});
