// Decides what can be decided about a commit without running it: which of its files are tests, whether it could be a
// task at all, and which tests to run.
import { basename, matchesGlob } from 'node:path/posix';
import { z } from 'zod';
import { isTest } from '../../bench/scorers/runner-files.ts';
import type { Entry } from '../../schema/command-task.ts';
import { oneLine } from '../../schema/text.ts';
import { shellWord } from '../../schema/words.ts';
import { type Commit, type FileChange, type GitFile, type History, type LineChange, SUBMODULE } from './history.ts';

export const Reason = z.enum([
  'merge',
  'no-parent',
  'revert',
  'no-test-change',
  'no-source-change',
  'submodule',
  'odd-name',
  'too-large',
  'rename',
  'duplicate',
  'setup-fails',
  'environment',
  'fails-after',
  'passes-before',
  'too-slow',
  'flaky',
  'gives-away',
  'removed',
]);

export const LeftOut = z.object({ reason: Reason, why: z.string() });
export type LeftOut = z.infer<typeof LeftOut>;

/** A text file as a commit left it. */
export interface Edit extends LineChange {
  path: string;
  lines: string[];
  /** Its text before, unless it is new. */
  was: string | undefined;
}

export interface Candidate {
  commit: Commit;
  /** The changes to tests, and all others. */
  tests: FileChange[];
  fix: FileChange[];
  testEdits: Edit[];
  /** The fix without its docs and lock files. */
  sourceEdits: Edit[];
}

const MOST_FILES = 100;
const MOST_LINES = 1000;

const MORE_TESTS =
  /(^|\/)(Tests|[^/]+\.Tests?|specs|e2e|__mocks__|__fixtures__)\/|(^|\/)conftest\.py$|\.(test-d\.ts|snap)$|_unittest\.\w+$/;
export const NOT_SOURCE =
  /^(docs?|\.changeset|\.github|\.circleci)\/|\.(md|mdx|rst|adoc|lock)$|(^|\/)((README|CHANGE(S|LOG)|HISTORY|NEWS|AUTHORS|LICEN[SC]E)(\.txt)?|package-lock\.json|pnpm-lock\.yaml|\.git\w+)$/i;

/** As in a .gitignore, a pattern with no slash in it matches at any depth, and a folder stands for all that it holds. */
function matches(path: string, pattern: string): boolean {
  const bare = pattern.replace(/\/$/, '');
  const glob = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
  return matchesGlob(path, glob) || matchesGlob(path, `${glob}/**`);
}

export const testFinder =
  (patterns: readonly string[]) =>
  (path: string): boolean =>
    patterns.length > 0 ? patterns.some((pattern) => matches(path, pattern)) : isTest(path) || MORE_TESTS.test(path);

const sidesOf = ({ before, after }: FileChange): GitFile[] => [before ?? [], after ?? []].flat();
export const textOf = (entry: Entry | undefined): string | undefined =>
  entry?.kind === 'text' ? entry.text : undefined;
export const addedLines = (edits: readonly Edit[]): string[] =>
  edits.flatMap(({ lines, added }) => added.map((at) => lines[at] ?? ''));

async function editsOf(history: History, changes: readonly FileChange[]): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const { before, after } of changes) {
    if (!after) continue;
    const [text, was] = (await history.read([after, before ?? []].flat())).map(textOf);
    if (text === undefined) continue;
    const lines = text.replace(/^\ufeff/, '').split(/\r?\n/);
    const change =
      before && was !== undefined ? await history.lines(before, after) : { added: [...lines.keys()], cuts: [] };
    edits.push({ path: after.path, lines, was, ...change });
  }
  return edits;
}

/** Each `old new` pair of names, if to swap names is all that the edits did. */
function swapsIn(edits: readonly Edit[]): string[] | undefined {
  const tokens = (text = ''): string[] => text.match(/[\w$]+|\S/g) ?? [];
  const isName = (token: string): boolean => /^(?!(true|false|none|null|nil)$)[a-z_$]/i.test(token);
  const swaps: string[] = [];
  for (const edit of edits) {
    const [was, is] = [tokens(edit.was), tokens(edit.lines.join('\n'))];
    if (was.length !== is.length) return undefined;
    for (const [at, old] of was.entries()) {
      const now = is[at] ?? '';
      if (old === now) continue;
      if (!isName(old) || !isName(now)) return undefined;
      swaps.push(`${old} ${now}`);
    }
  }
  return swaps;
}

function isRename({ fix, testEdits, sourceEdits }: Candidate): boolean {
  const [inTests, inSource] = [swapsIn(testEdits), swapsIn(sourceEdits)];
  if (!inTests || !inSource) return false;
  const movesFile = fix.some(({ before, after }) => before && after && before.path !== after.path);
  return movesFile || (inTests.length > 0 && inTests.every((swap) => inSource.includes(swap)));
}

export async function candidateOf(
  history: History,
  commit: Commit,
  isTestFile: (path: string) => boolean,
): Promise<Candidate | LeftOut> {
  if (commit.parents.length > 1) return { reason: 'merge', why: 'It is a merge. Its commits are tried one by one.' };
  if (commit.parents.length === 0) {
    const why = history.isShallow ? 'This shallow clone lacks its parent.' : 'It is the first commit.';
    return { reason: 'no-parent', why };
  }
  if (/^revert\b/i.test(commit.subject) || /^This reverts commit \w{7}/m.test(commit.body))
    return { reason: 'revert', why: 'It reverts another commit.' };

  // A file that moves between the tests and the source is deleted from one and added to the other.
  const changes = (await history.changes(commit)).flatMap(({ before, after }): FileChange[] =>
    before && after && isTestFile(before.path) !== isTestFile(after.path)
      ? [{ before }, { after }]
      : [{ before, after }],
  );
  const { tests = [], fix = [] } = Object.groupBy(changes, (change) =>
    sidesOf(change).some(({ path }) => isTestFile(path)) ? 'tests' : 'fix',
  );
  const source = fix.filter((change) => sidesOf(change).some(({ path }) => !NOT_SOURCE.test(path)));
  if (!tests.some(({ after }) => after)) return { reason: 'no-test-change', why: 'It adds or changes no test.' };
  if (source.length === 0) return { reason: 'no-source-change', why: 'It changes only tests and docs.' };

  const files = changes.flatMap(sidesOf);
  const submodule = files.find(({ mode }) => mode === SUBMODULE);
  if (submodule) return { reason: 'submodule', why: `It changes the submodule ${oneLine(submodule.path, 200)}.` };
  const odd = files.find(({ isWritable }) => !isWritable);
  if (odd) return { reason: 'odd-name', why: `A task cannot hold a file named ${oneLine(odd.path, 200)}.` };
  if (changes.length > MOST_FILES)
    return { reason: 'too-large', why: `It changes ${changes.length} files, and the limit is ${MOST_FILES}.` };

  const [testEdits, sourceEdits] = await Promise.all([editsOf(history, tests), editsOf(history, source)]);
  const candidate = { commit, tests, fix, testEdits, sourceEdits };
  if (isRename(candidate)) return { reason: 'rename', why: 'It only renames or moves things.' };
  const { length } = addedLines(sourceEdits);
  if (length > MOST_LINES)
    return { reason: 'too-large', why: `It adds ${length} lines of source, and the limit is ${MOST_LINES}.` };
  return candidate;
}

/** The first line of one test, in the common languages. */
export const TEST_CASE =
  /^\s*((async )?def test|(await )?(t\.)?(it|test|specify)(\.\w+)*\s*[('"`]|func Test|#\[(\w+::)?test\b|@Test\b)/;

function holdsTests({ path, lines }: Edit): boolean {
  if (!/\.(py|[cm]?[jt]sx?|rb|go|rs|java|kt|cs|php|sh|bats|exs|lua|t|swift|c|cc|cpp)$/.test(path)) return false;
  if (/(^|\/)(_*(fixtures?|mocks|snapshots)_*|testdata)\/|(^|\/)conftest\.py$|\.d\.ts$/.test(path)) return false;
  if (/test|spec/i.test(basename(path)) || lines.some((line) => TEST_CASE.test(line))) return true;
  return !/helper|util|support|setup|common|__init__/.test(path) && lines.some((line) => /\bassert/.test(line));
}

/** The test classes and functions of a Python file that an edit bears on. None means that it may bear on all. */
function pythonTests({ lines, added, cuts, was }: Edit, isPytest: boolean): string[] {
  if (was === undefined) return [];
  const touched = new Set([...added, ...cuts]);
  const blocks: { text: string; isTouched: boolean }[] = [];
  let isDecorated = false;
  for (const [at, line] of lines.entries()) {
    if (/^[^\s#)\]}]/.test(line)) {
      if (!isDecorated) blocks.push({ text: '', isTouched: false });
      isDecorated = line.startsWith('@');
    }
    const block = blocks.at(-1);
    if (!block || (/^\s*(#|$)/.test(line) && !cuts.includes(at))) continue;
    block.text += `${line}\n`;
    block.isTouched ||= touched.has(at) && !/^(import|from) /.test(block.text);
  }

  const nameOf = (text: string): string | undefined =>
    (/^(?:class|(?:async )?def) (\w+)/m.exec(text) ?? /^(\w+) *[:=]/.exec(text))?.[1];
  const reached = new Set(blocks.filter(({ isTouched }) => isTouched));
  const names: string[] = [];
  // The set grows as it is read, to take in whatever uses a helper or extends a class that changed.
  for (const { text } of reached) {
    const name = nameOf(text);
    if (!name) return [];
    const users = blocks.filter((other) => other.text !== text && new RegExp(`\\b${name}\\b`).test(other.text));
    for (const user of users) reached.add(user);
    if (/^class \w+\([^)]*Test/m.test(text) || (isPytest && /^(class Test|(async )?def test)/m.test(text)))
      names.push(name);
    else if (users.length === 0) return [];
  }
  return [...new Set(names)];
}

/** Fills in `{files}` with the commit's test files, and `{tests}` with the narrowest names that the runner takes. */
export function testCommand(command: string, { testEdits }: Candidate): string {
  const runner = /\b(pytest|unittest)\b/.exec(command)?.[1];
  const asFile = ({ path }: Edit): string[] => [/^[-@+]/.test(path) ? `./${path}` : path];
  const asTests = (edit: Edit): string[] => {
    const names = runner && /^[\w/]+\.py$/.test(edit.path) ? pythonTests(edit, runner === 'pytest') : [];
    const prefix = runner === 'pytest' ? `${edit.path}::` : edit.path.slice(0, -2).replaceAll('/', '.');
    return names.length > 0 ? names.map((name) => prefix + name) : asFile(edit);
  };
  // A shell script's test is its exit code, so nothing in its text need show that it is one.
  const isRun = testEdits.some(holdsTests)
    ? holdsTests
    : ({ path }: Edit) => /\b(ba|da|z)?sh\b|\bbats\b/.test(command) && /\.(sh|bats)$/.test(path);
  return command.replace(/(?<!\$)(["']?)\{(files|tests)\}\1/g, (_, _quote, kind) =>
    testEdits
      .filter(isRun)
      .flatMap(kind === 'files' ? asFile : asTests)
      .map(shellWord)
      .join(' '),
  );
}
