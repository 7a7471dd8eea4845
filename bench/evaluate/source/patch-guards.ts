import { diffLines } from 'diff';
import { byteLength } from '../../../schema/bytes.ts';
import type { PatchLimits } from '../../../schema/derived.ts';
import { type Conflict, endingLine, type MergeSides } from '../../../schema/merge.ts';
import { type Change, CONTRACT_PATH, changesBetween, type Files, isPrompt, isProse } from '../../../schema/patch.ts';
import { sum } from '../../../stats/statistics.ts';
import type { Fault } from '../scoring.ts';
import { mergeFiles } from './merge.ts';

const HARNESS_PATH = /^harness(\/[\p{L}\p{N}_-]+)+(\.[\p{L}\p{N}_-]+)*(?<!\.d)\.(ts|md|txt|json)$/u;

/** Unicode still gives capitals to other letters, so runtimes of different ages would not agree on those. */
const caseless = (path: string): string =>
  path.replace(/[A-Z\u00c0-\u0556\u1e00-\u1fff\u2126-\u212b\uff21-\uff3a]/g, (letter) => letter.toLowerCase());

function outOfBounds(changes: Change[], child: Files, isRoot: boolean): string | undefined {
  for (const { path } of changes) {
    if (path === CONTRACT_PATH && !isRoot) return `${path} is frozen: a tree keeps the contract that its root shipped.`;
    if (!HARNESS_PATH.test(path))
      return `${path} is not a .ts, .md, .txt or .json file under harness/, named with letters, digits, hyphens and underscores.`;
    const twin = child.find((file) => file.path !== path && caseless(file.path) === caseless(path));
    if (twin && child.some((file) => file.path === path)) return `${path} and ${twin.path} are one file on some disks.`;
  }
  return undefined;
}

const COMMAND_FILE = 'harness/harness.json';

/** A command's files may have any names that every disk can hold safely. */
function commandOutOfBounds(child: Files): string | undefined {
  const places = new Map<string, string>();
  for (const { path } of child) {
    const parts = path.split('/');
    const isOdd = (part: string): boolean =>
      /^\.{0,2}$|^(\.git|git~1)[. ]*$|\\/i.test(part) || [...part].some((char) => char < ' ');
    if (parts.length < 2 || parts[0] !== 'harness' || parts.some(isOdd))
      return `${path} is not a plain path under harness/: it has an empty part, ".", "..", ".git", a backslash or a control character.`;
    for (const i of parts.keys()) {
      const name = parts.slice(0, i + 1).join('/');
      const place = i < parts.length - 1 ? `${name}/` : name;
      const twin = places.get(caseless(name)) ?? place;
      if (twin !== place) return `${place} and ${twin} have one name on some disks.`;
      places.set(caseless(name), place);
    }
  }
  return child.some(({ path }) => path === COMMAND_FILE)
    ? undefined
    : `It has no ${COMMAND_FILE}, which says what to run.`;
}

/** A prompt is neither typechecked nor held to a limit on lines, so no code may come in beside it. */
function leavesPrompt(parent: Files, child: Files): string | undefined {
  const path = parent[0]?.path;
  if (!isPrompt(parent) || (child.length === 1 && child[0]?.path === path)) return undefined;
  return `This tree's harness is a prompt, so a version holds ${path} and no other file. Its owner can go on with code in a successor.`;
}

const growthOf = ({ before = '', after = '' }: Change): number => byteLength(after) - byteLength(before);

/** Prose has lines of any length, and to rewrite all of it can be one idea. So it counts only by how much it grows. */
function tooLarge(changes: Change[], limits: PatchLimits): string | undefined {
  if (changes.length > limits.files) return `It changes ${changes.length} files, and the limit is ${limits.files}.`;
  const { prose = [], code = [] } = Object.groupBy(changes, ({ path }) => (isProse(path) ? 'prose' : 'code'));
  const diffs = code.map(({ before = '', after = '' }) => diffLines(before, after, { maxEditLength: limits.lines }));
  const edits = diffs.flatMap((diff) => diff ?? []).filter((part) => part.added || part.removed);
  if (diffs.includes(undefined) || sum(edits.map((part) => part.count)) > limits.lines) {
    return `It adds and removes more than ${limits.lines} lines in all.`;
  }
  const grown = Math.max(0, sum(prose.map(growthOf)));
  const added = grown + sum(edits.map((part) => (part.added ? byteLength(part.value) : 0)));
  return added > limits.addedBytes ? `It adds ${added} bytes, and the limit is ${limits.addedBytes}.` : undefined;
}

const SETTLEMENTS: ((conflict: Conflict) => string)[] = [
  ({ ours }) => ours,
  ({ theirs }) => theirs,
  ({ ours, theirs }) => endingLine(ours) + theirs,
];

/** Settling a file's conflicts with either side or with both is free, and such a file is not counted as changed. */
function tooFarFromMerge(parent: Files, sides: MergeSides, child: Files, limits: PatchLimits): string | undefined {
  const merges = SETTLEMENTS.map((settle) => mergeFiles(parent, sides, settle));
  const conflicts = merges[0]?.conflicts ?? [];
  const size = (change: Change): number => {
    if (isProse(change.path)) return growthOf(change);
    const { before = '', after = '' } = change;
    const diff = diffLines(before, after, { maxEditLength: limits.lines });
    return diff ? sum(diff.map((part) => (part.added || part.removed ? part.count : 0))) : limits.lines + 1;
  };
  const byPath = Map.groupBy(
    merges.flatMap(({ files }) => changesBetween(files, child)),
    ({ path }) => path,
  );
  const changes = [...byPath.values()]
    .filter((ways) => ways.length === merges.length)
    .map((ways) => ways.reduce((least, way) => (size(way) < size(least) ? way : least)));
  const settled = changes.filter(({ path }) => conflicts.includes(path)).length;
  const why = tooLarge(changes, { ...limits, files: limits.files + settled });
  return why && `${why} That is counted from the merge of its two parents.`;
}

/** The guards that need only the two harnesses' text. A root has no parent, and no limit on its size. */
export function patchFault(
  parent: Files | undefined,
  child: Files,
  limits: PatchLimits,
  merge?: MergeSides,
  isCommand = false,
): Fault | undefined {
  const changes = changesBetween(parent ?? [], child);
  const bounds = isCommand
    ? commandOutOfBounds(child)
    : (leavesPrompt(parent ?? [], child) ?? outOfBounds(changes, child, !parent));
  if (bounds) return { blocked: 'patch-out-of-bounds', evidence: bounds };
  const size = parent && (merge ? tooFarFromMerge(parent, merge, child, limits) : tooLarge(changes, limits));
  return size ? { blocked: 'patch-too-large', evidence: size } : undefined;
}
