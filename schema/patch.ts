import type { Area, SourceFile } from './fields.ts';
import { sortFiles } from './ids.ts';
import { cleanText } from './text.ts';

export const CONTRACT_PATH = 'harness/contract.ts';

export type Files = readonly SourceFile[];

/** Where a new tree puts a prompt file. */
export const PROMPT_PATH = 'harness/prompt.md';

export const isProse = (path: string): boolean => /\.(md|txt)$/.test(path);

/** A lone text file is a harness too: it is sent as the system prompt. */
export const isPrompt = ([first, other]: Files): boolean => first !== undefined && !other && isProse(first.path);

export interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

const byPath = (files: Files): Map<string, string> => new Map(files.map((file) => [file.path, file.contents]));

export function changesBetween(parent: Files, child: Files): Change[] {
  const before = byPath(parent);
  const after = byPath(child);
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
