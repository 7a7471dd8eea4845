// The three-way merge of two harnesses, which a merge's patch limits count from.
import { diff3Merge, type MergeRegion } from 'node-diff3';
import type { SourceFile } from '../../../schema/fields.ts';
import type { Conflict, MergeSides } from '../../../schema/merge.ts';
import { applyPatch, changesBetween, type Files } from '../../../schema/patch.ts';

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
