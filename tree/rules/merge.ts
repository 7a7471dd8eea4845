// The three-way merge of two harnesses. Patch limits count from it, so it is part of engine 2's scoring rules.
import { diff3Merge, type MergeRegion } from 'node-diff3';
import type { SourceFile } from '../../schema/fields.ts';
import { applyPatch, changesBetween, type Files } from './patch.ts';

/** What a merge adds to a version's parent: the other version's files, and those of their common ancestor. */
export interface MergeSides {
  base: Files;
  other: Files;
}

/** Lines that both sides changed, each in its own way. */
export interface Conflict {
  ours: string;
  theirs: string;
}

export interface Merged {
  files: SourceFile[];
  conflicts: string[];
}

/** Aligning lines can take quadratic time, so a longer file that both sides changed is one conflict. */
const MOST_LINES = 4000;

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function regionsOf(ours: string | undefined, base = '', theirs?: string): MergeRegion<string>[] {
  const a = linesOf(ours ?? '');
  const o = linesOf(base);
  const b = linesOf(theirs ?? '');
  const isWhole = ours === undefined || theirs === undefined || Math.max(a.length, o.length, b.length) > MOST_LINES;
  return isWhole ? [{ conflict: { a, o, b, aIndex: 0, oIndex: 0, bIndex: 0 } }] : diff3Merge(a, o, b);
}

/** `settle` gives the text that stands in a conflict's place. */
export function mergeFiles(parent: Files, { base, other }: MergeSides, settle: (conflict: Conflict) => string): Merged {
  const files: SourceFile[] = [];
  const remove: string[] = [];
  const conflicts: string[] = [];
  for (const { path, before, after } of changesBetween(base, other)) {
    const ours = parent.find((file) => file.path === path)?.contents;
    if (ours === after) continue;
    if (ours !== before) {
      const regions = regionsOf(ours, before, after);
      const parts = regions.map(({ ok = [], conflict }) =>
        conflict ? settle({ ours: conflict.a.join(''), theirs: conflict.b.join('') }) : ok.join(''),
      );
      if (regions.some(({ conflict }) => conflict)) conflicts.push(path);
      files.push({ path, contents: parts.join('') });
    } else if (after === undefined) remove.push(path);
    else files.push({ path, contents: after });
  }
  return { files: applyPatch(parent, files, remove), conflicts };
}

export const endingLine = (text: string): string => text.replace(/(?<=[^\n])$/, '\n');

/** Marks a conflict as git does, with each side's version number. */
export const markers =
  (ourName: string, theirName: string) =>
  ({ ours, theirs }: Conflict): string =>
    `<<<<<<< ${ourName}\n${endingLine(ours)}=======\n${endingLine(theirs)}>>>>>>> ${theirName}\n`;

export const hasMarkers = ({ contents }: SourceFile): boolean => /^(<{7}|>{7}) n\d{3,}\r?$/m.test(contents);
