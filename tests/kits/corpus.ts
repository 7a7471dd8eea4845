import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe } from 'vitest';

const folder = process.env.PETRI_CORPUS;

export const corpusPath = (path) => join(resolve(folder), path);
export const corpusText = (path) => readFileSync(corpusPath(path), 'utf8');
export const corpusLines = (path) =>
  corpusText(path)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A suite over public data, which says that it was skipped when the data is not there. */
export function describeCorpus(name, suite) {
  if (folder) return describe(name, suite);
  process.stderr.write(`Skipped, because PETRI_CORPUS is not set: ${name}\n`);
  return describe.skip(name, suite);
}
