import { createTwoFilesPatch, diffLines, FILE_HEADERS_ONLY } from 'diff';
import { byteLength } from '../schema/bytes.ts';
import type { Area, BlockedClass, SourceFile } from '../schema/fields.ts';
import { sortFiles } from '../schema/ids.ts';
import { LIMITS } from '../schema/limits.ts';
import { cleanText } from '../schema/text.ts';
import { sum } from './statistics.ts';

export const CONTRACT_PATH = 'harness/contract.ts';
const HARNESS_PATH = /^harness\/[\p{L}\p{N}_-]+\.ts$/u;

/** Past this many changed lines a diff shows the whole file replaced, because finding the least edit is quadratic. */
const LONGEST_EDIT = 1000;

type Files = readonly SourceFile[];

export interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export interface Fault {
  blocked: BlockedClass;
  evidence: string;
}

const byPath = (files: Files): Map<string, string> => new Map(files.map((file) => [file.path, file.contents]));

export function changesBetween(parent: Files, child: Files): Change[] {
  const [before, after] = [byPath(parent), byPath(child)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
    .filter((change) => change.before !== change.after);
}

export function applyPatch(parent: Files, files: Files, remove: readonly string[] = []): SourceFile[] {
  const result = byPath(parent.filter((file) => !remove.includes(file.path)));
  for (const { path, contents } of files) result.set(path, cleanText(contents));
  return sortFiles([...result].map(([path, contents]) => ({ path, contents })));
}

/** The patch that `applyPatch` turns `parent` into `child` with. */
export function patchBetween(parent: Files, child: Files): { files: SourceFile[]; remove?: string[] } {
  const changes = changesBetween(parent, child);
  const remove = changes.filter((change) => change.after === undefined).map((change) => change.path);
  const files = changes.flatMap(({ path, after }) => (after === undefined ? [] : [{ path, contents: after }]));
  return remove.length > 0 ? { files, remove } : { files };
}

function replacedWhole(from: string, to: string, before: string, after: string): string {
  const lines = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));
  const [removed, added] = [lines(before), lines(after)];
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
      const [from, to] = [
        before === undefined ? '/dev/null' : `a/${path}`,
        after === undefined ? '/dev/null' : `b/${path}`,
      ];
      const options = { context: 3, maxEditLength: LONGEST_EDIT, headerOptions: FILE_HEADERS_ONLY };
      const patch = createTwoFilesPatch(from, to, before ?? '', after ?? '', undefined, undefined, options);
      return patch ?? replacedWhole(from, to, before ?? '', after ?? '');
    })
    .join('');
}

function outOfBounds(changes: Change[], child: Files, isRoot: boolean): string | undefined {
  for (const { path } of changes) {
    if (path === CONTRACT_PATH && !isRoot) return `${path} is frozen: a tree keeps the contract that its root shipped.`;
    if (!HARNESS_PATH.test(path)) return `${path} is not of the form harness/NAME.ts.`;
    const twin = child.find((file) => file.path !== path && file.path.toLowerCase() === path.toLowerCase());
    if (twin && child.some((file) => file.path === path)) return `${path} and ${twin.path} are one file on some disks.`;
  }
  return undefined;
}

function tooLarge(changes: Change[]): string | undefined {
  if (changes.length > LIMITS.patchFiles)
    return `It changes ${changes.length} files, and the limit is ${LIMITS.patchFiles}.`;
  const diffs = changes.map(({ before = '', after = '' }) =>
    diffLines(before, after, { maxEditLength: LIMITS.patchLines }),
  );
  const edits = diffs.flatMap((diff) => diff ?? []).filter((part) => part.added || part.removed);
  if (diffs.includes(undefined) || sum(edits.map((part) => part.count)) > LIMITS.patchLines) {
    return `It adds and removes more than ${LIMITS.patchLines} lines in all.`;
  }
  const added = sum(edits.map((part) => (part.added ? byteLength(part.value) : 0)));
  return added > LIMITS.patchAddedBytes
    ? `It adds ${added} bytes, and the limit is ${LIMITS.patchAddedBytes}.`
    : undefined;
}

/** The guards that need only the two harnesses' text. A root has no parent, and no limit on its size. */
export function patchFault(parent: Files | undefined, child: Files): Fault | undefined {
  const changes = changesBetween(parent ?? [], child);
  const bounds = outOfBounds(changes, child, !parent);
  if (bounds) return { blocked: 'patch-out-of-bounds', evidence: bounds };
  const size = parent && tooLarge(changes);
  return size ? { blocked: 'patch-too-large', evidence: size } : undefined;
}

/** Files that name an area, each with the other areas whose ideas could honestly be carried out there. */
const AREA_FILES: [Area, Area[]][] = [
  ['prompt', []],
  ['retrieval', []],
  ['recovery', ['verification', 'budget', 'other']],
  ['loop', ['recovery', 'decoding', 'budget', 'verification', 'decomposition', 'memory', 'other']],
];

/** The area that a diff clearly belongs to, when that is not the declared one. */
export function otherArea(declared: Area, changes: Change[]): Area | undefined {
  const [area, alsoFits] =
    AREA_FILES.find(([name]) => changes.every(({ path }) => path === `harness/${name}.ts`)) ?? [];
  return area === declared || alsoFits?.includes(declared) ? undefined : area;
}
