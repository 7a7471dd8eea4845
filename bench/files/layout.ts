// Which of a task folder's files are its tests, their helpers, its starter files and its reference.
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { TaskFormat } from '../../schema/task.ts';
import type { Folder } from './folder.ts';
import { importedFiles, isJavaScript, isPython } from './imports.ts';
import { FILE_NAMES, type TaskManifest } from './manifest.ts';

export interface Layout {
  entry: string;
  /** The entry first. */
  solutionFiles: string[];
  starter: SourceFile[];
  test: SourceFile;
  moreTests: SourceFile[];
  support: SourceFile[];
  reference?: SourceFile[];
}

/** The names by which Node's runner, Jest and pytest find tests. A helper may have one of the last two kinds. */
const SURE_TEST = /\.(test|spec)\.\w+$/;
const LIKELY_TEST = /(^|\/)(tests?([_-][^/]*|\d*)|[^/]*[_-](test|spec))\.\w+$|(^|\/)(tests?|__tests__)\//;
const JAVASCRIPT_CHECKS = /\b(assert|expect)\b/;
const PYTHON_CHECKS = /^[ \t]*(async +)?def test|^assert\b/m;

function starterOf(folder: Folder): SourceFile[] {
  const inAnyCase = folder.paths.filter((path) => /^starter\//i.test(path));
  const exact = inAnyCase.filter((path) => path.startsWith('starter/'));
  return folder
    .files(exact.length > 0 ? exact : inAnyCase)
    .map(({ path, contents }) => ({ path: path.slice('starter/'.length), contents }));
}

/** The files that are named as tests and hold checks, the format's usual one first. */
function findTests(folder: Folder, format: TaskFormat, paths: string[]): string[] {
  const usual = FILE_NAMES[format].test;
  const found = paths.filter((path) => {
    if (path === usual || !(format === 'python' ? isPython : isJavaScript)(path)) return false;
    // A folder may keep its test in both of these forms, and `format` chooses between them.
    if (format !== 'jest' && /^test\.m?js$/.test(path)) return false;
    if (SURE_TEST.test(path)) return true;
    if (!LIKELY_TEST.test(path) || !folder.isText(path)) return false;
    return (isPython(path) ? PYTHON_CHECKS : JAVASCRIPT_CHECKS).test(folder.read(path));
  });
  return paths.includes(usual) ? [usual, ...found] : found;
}

function formatAdvice(folder: Folder, format: TaskFormat): string | undefined {
  const other = TaskFormat.options.find((name) => name !== format && folder.has(FILE_NAMES[name].test));
  return other && `To use ${FILE_NAMES[other].test}, set "format": "${other}" in task.json.`;
}

function usualEntry(folder: Folder, { format, testFile }: TaskManifest): string {
  const { entry } = FILE_NAMES[format];
  if (format === 'python' || format === 'script') return entry;
  const choices = format === 'jest' ? [entry, 'solution.ts', 'solution.mjs', 'solution.cjs'] : [entry];
  const present = choices.find((path) => folder.has(path) || folder.has(`starter/${path}`));
  const test = testFile ?? findTests(folder, format, folder.paths)[0];
  return present ?? (test?.endsWith('ts') ? 'solution.ts' : entry);
}

export function layoutOf(folder: Folder, manifest: TaskManifest): Layout {
  const { format } = manifest;
  const entry = manifest.entry ?? manifest.solutionFiles?.[0] ?? usualEntry(folder, manifest);
  const solutionFiles = [...new Set([entry, ...(manifest.solutionFiles ?? [])])];
  const starter = starterOf(folder);
  // A copy of a starter file may lie beside the test, for running it by hand.
  const shown = [...solutionFiles, ...starter.map(({ path }) => path)];
  const listed = manifest.support ?? [];
  const hidden = folder.paths.filter((path) => !/^starter\//i.test(path) && !shown.includes(path));
  const found = findTests(folder, format, hidden).filter((path) => !listed.includes(path));

  const testFile = manifest.testFile ?? found[0] ?? FILE_NAMES[format].test;
  const test = { path: testFile, contents: folder.readFilled(testFile, formatAdvice(folder, format)) };
  const others = [...new Set(manifest.moreTests ?? found)].filter((path) => path !== testFile);
  const clash = [testFile, ...others, ...listed].find((path) => solutionFiles.includes(path));
  if (clash !== undefined) {
    throw new PetriError(
      'bad-input',
      `${folder.name}task.json gives ${clash} to both the solution and the tests. Rename one of them.`,
    );
  }

  const fixtures = format === 'python' ? hidden.filter((path) => /(^|\/)conftest\.py$/.test(path)) : [];
  const roots = [test, ...folder.files([...others, ...listed, ...fixtures])];
  const imported = importedFiles(folder, roots, [...shown, testFile]);
  // Importing a JavaScript test file runs it. Importing a Python one does not.
  const moreTests = others.filter((path) => isPython(path) || manifest.moreTests || !imported.includes(path));
  const helpers = new Set([...listed, ...fixtures, ...imported]);
  const support = folder.paths.filter((path) => helpers.has(path) && path !== testFile && !moreTests.includes(path));

  const layout = {
    entry,
    solutionFiles,
    starter,
    test,
    moreTests: folder.files(moreTests),
    support: folder.files(support),
  };
  if (!folder.has(entry)) return layout;
  const written = folder.files(solutionFiles.filter((path) => folder.has(path)));
  const needed = importedFiles(folder, written, [...shown, testFile, ...moreTests, ...support]);
  return { ...layout, reference: [...written, ...folder.files(needed)] };
}
