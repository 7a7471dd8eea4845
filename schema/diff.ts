import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { changesBetween, type Files } from './patch.ts';

/** Past this many changed lines a diff shows the whole file replaced, because finding the least edit is quadratic. */
const LONGEST_EDIT = 1000;

function replacedWhole(from: string, to: string, before: string, after: string): string {
  const lines = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));
  const removed = lines(before);
  const added = lines(after);
  const range = (count: number): string => `${Math.min(count, 1)},${count}`;
  const hunk = `@@ -${range(removed.length)} +${range(added.length)} @@`;
  return [
    `--- ${from}`,
    `+++ ${to}`,
    hunk,
    ...removed.map((line) => `-${line}`),
    ...added.map((line) => `+${line}`),
    '',
  ].join('\n');
}

export function unifiedDiff(parent: Files, child: Files): string {
  return changesBetween(parent, child)
    .map(({ path, before, after }) => {
      const from = before === undefined ? '/dev/null' : `a/${path}`;
      const to = after === undefined ? '/dev/null' : `b/${path}`;
      const options = { context: 3, maxEditLength: LONGEST_EDIT, headerOptions: FILE_HEADERS_ONLY };
      const patch = createTwoFilesPatch(from, to, before ?? '', after ?? '', undefined, undefined, options);
      return patch ?? replacedWhole(from, to, before ?? '', after ?? '');
    })
    .join('');
}
