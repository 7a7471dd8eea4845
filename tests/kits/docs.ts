import { readFileSync } from 'node:fs';
import { packagePath } from '../../cli/files/package.ts';

export const docText = (doc) => readFileSync(packagePath(doc), 'utf8');

/** A doc's fenced blocks in these languages, in order. */
export function blocksOf(doc, languages = ['sh']) {
  const blocks = [...docText(doc).matchAll(/^```(\w+)\n(.*?)^```$/gms)];
  return blocks.filter(([, language]) => languages.includes(language)).map(([, , text]) => text);
}
