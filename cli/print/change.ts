// What a command changed in its working folder, for a person to read.
import type { Change, Entry } from '../../schema/command-task.ts';
import { unifiedDiff } from '../../schema/diff.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId, shortId } from '../../schema/ids.ts';

/** Files as a diff can show them. What is not text stands as a line that changes when it does. */
export const asTexts = (entries: readonly Entry[]): SourceFile[] =>
  entries.flatMap((entry) => {
    const { path } = entry;
    if (entry.kind === 'text') return { path, contents: entry.text };
    if (entry.kind === 'link') return { path, contents: `[a link to ${entry.target}]\n` };
    if (entry.kind === 'binary') return { path, contents: `[a binary file, ${shortId(contentId(entry.base64))}]\n` };
    return entry.kind === 'left-out' ? { path, contents: '[changed, and not kept]\n' } : [];
  });

/** A diff from the starter. git's own files are left out of it. */
export function changeText(starter: readonly Entry[], change: Change): string {
  const shown = change.filter(({ path }) => !/^\.git(\/|$)/.test(path));
  const paths = new Set(shown.map(({ path }) => path));
  const gone = shown.filter(({ kind }) => kind === 'deleted');
  const before = starter.filter(({ path }) => paths.has(path) || gone.some((one) => path.startsWith(`${one.path}/`)));
  return unifiedDiff(asTexts(before), asTexts(shown));
}
