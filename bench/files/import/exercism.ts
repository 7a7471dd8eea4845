import { z } from 'zod';
import { PetriError } from '../../../schema/errors.ts';
import { parseJson, parseShape } from '../../../schema/parse.ts';
import { type Language, languageOf } from '../../../schema/task.ts';
import { fieldsInAnyCase, oneOrMore, optional } from '../fields.ts';
import { type Folder, type FoundFile, rootOf, splitFolder } from '../folder.ts';
import { importedFiles, isJavaScript, isPython } from '../imports.ts';
import { InnerPath } from '../manifest.ts';
import { compareNaturally, isStray } from '../paths.ts';
import { type LeftOut, loadDraft, type TaskDraft } from './draft.ts';

const CONFIG = /(?<=^|\/)\.meta\/config\.json$/;
const DOCS = ['introduction', 'introduction.append', 'instructions', 'instructions.append'];

const Examples = optional(oneOrMore(z.string().transform((path) => path.replace(/^\.\//, ''))));

/** A practice exercise has an `example`, and a concept exercise an `exemplar`. */
const Config = fieldsInAnyCase(
  z.object({
    files: fieldsInAnyCase(
      z.object({
        solution: oneOrMore(InnerPath),
        test: oneOrMore(InnerPath),
        editor: optional(oneOrMore(InnerPath)),
        example: Examples,
        exemplar: Examples,
      }),
    ),
  }),
);

type Listed = z.infer<typeof Config>['files'];

/** An exercise keeps its instructions and its example in hidden folders. */
export const isExerciseStray = (name: string): boolean => name !== '.meta' && name !== '.docs' && isStray(name);

const exerciseRoots = (paths: readonly string[]): Set<string> =>
  new Set(paths.filter((path) => CONFIG.test(path)).map((path) => path.replace(CONFIG, '')));

/** The files that are inside an exercise. */
export function exercisePaths(paths: readonly string[]): string[] {
  const roots = exerciseRoots(paths);
  return paths.filter((path) => rootOf(path, roots) !== undefined);
}

const baseName = (path: string): string => path.split('/').findLast(Boolean) ?? '';
const isCode = (path: string): boolean => isPython(path) || isJavaScript(path);
const unusable = (why: string): PetriError => new PetriError('bad-input', why);

function promptOf(folder: Folder): string {
  const paths = DOCS.map((name) => `.docs/${name}.md`);
  folder.readFilled('.docs/instructions.md', 'It is the prompt.');
  const parts = folder.files(paths.filter((path) => folder.has(path))).map(({ contents }) => contents.trim());
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** Each example stands for the solution file of its name, or else for the next one that has no namesake. */
function referenceOf(folder: Folder, { solution, example, exemplar }: Listed): TaskDraft['files'] {
  const examples = [...(example ?? []), ...(exemplar ?? [])].filter((path) => folder.has(path));
  const unnamed = examples.filter((path) => !solution.some((own) => baseName(own) === baseName(path)));
  return solution.flatMap((path) => {
    const source = examples.find((other) => baseName(other) === baseName(path)) ?? unnamed.shift();
    return source === undefined ? [] : [{ path, contents: folder.read(source) }];
  });
}

function convert(folder: Folder, listed: Listed, entry: string, id: string, name: string): TaskDraft {
  const { solution, editor = [] } = listed;
  const [testFile, ...others] = listed.test.filter(isCode);
  if (testFile === undefined) throw unusable('Its .meta/config.json names no test.');
  const stubs = folder.files(solution.filter((path) => folder.has(path)));
  const reference = referenceOf(folder, listed);
  const tests = folder.files([testFile, ...others]);
  const visible = (paths: string[]): string[] => paths.filter((path) => !isStray(path));

  // A file that the solution needs is shown. One that only the tests need stays hidden, even if an editor would show it.
  const ofSolution = visible(importedFiles(folder, [...stubs, ...reference], [...solution, ...listed.test]));
  const ofTests = visible(importedFiles(folder, tests, [...solution, ...ofSolution]));
  const shown = new Set([...ofSolution, ...editor.filter((path) => !ofTests.includes(path) && folder.isText(path))]);
  const given = [...shown].filter((path) => !solution.includes(path) && !listed.test.includes(path));
  const support = [...new Set([...ofTests, ...listed.test.filter((path) => !isCode(path))])];
  // `test` also lists the tests' helpers, which they import.
  const moreTests = others.filter((path) => !support.includes(path) || /^[ \t]*def test/m.test(folder.read(path)));
  const hidden = new Set([testFile, ...others, ...support]);

  return {
    manifest: {
      id,
      title: name,
      format: isPython(entry) ? 'python' : 'jest',
      entry,
      ...(solution.length > 1 && { solutionFiles: solution }),
      testFile,
      ...(moreTests.length > 0 && { moreTests }),
      // Exercism marks all tests but the first as `xtest` or `xit`, for a student to switch on one by one.
      ...(!isPython(entry) && { runSkipped: true }),
      constraints: [
        `Write the solution in ${solution.join(', ')}. Keep the names that the starter code has, since the tests use them.`,
        'Use only the standard library.',
      ],
    },
    files: [
      { path: 'PROMPT.md', contents: promptOf(folder) },
      ...[...stubs, ...folder.files(given)].map(({ path, contents }) => ({ path: `starter/${path}`, contents })),
      ...folder.files([...hidden]),
      ...reference,
    ],
  };
}

function readConfig(folder: Folder): { listed: Listed; entry: string; language: Language } {
  const where = `${folder.name}.meta/config.json`;
  const listed = parseShape(Config, parseJson(folder.read('.meta/config.json'), where), where).files;
  const [first] = listed.solution;
  if (first === undefined) throw unusable('Its .meta/config.json names no solution file.');
  const entry = listed.solution.find(isCode);
  if (entry === undefined) {
    const kind = baseName(first).replace(/^.*\./, '.');
    throw unusable(`Its solution is a ${kind} file, and Petri runs JavaScript, TypeScript and Python.`);
  }
  return { listed, entry, language: languageOf({ format: isPython(entry) ? 'python' : 'jest', entry }) };
}

/**
 * A task for each exercise that Petri can read, such as `python/bowling`. A second of that name is
 * `python-2/bowling`. `name` is the folder that holds the files, and `ownName` is its name if it is itself an exercise.
 */
export function draftExercises(
  files: readonly FoundFile[],
  name: string,
  ownName: string = baseName(name),
): { drafts: TaskDraft[]; leftOut: LeftOut[] } {
  const folders = splitFolder(name, files, exerciseRoots(files.map(({ path }) => path)));
  if (folders.size === 0) {
    throw new PetriError(
      'bad-input',
      `${name} holds no Exercism exercise, which is a folder with .meta/config.json. To import records, name their file.`,
    );
  }
  const drafts = new Map<string, TaskDraft>();
  const leftOut: LeftOut[] = [];
  for (const [root, folder] of [...folders].sort(([a], [b]) => compareNaturally(a, b))) {
    const path = root.slice(0, -1) || ownName;
    let taskId = path;
    try {
      const { listed, entry, language } = readConfig(folder);
      taskId = `${language}/${baseName(path)}`;
      for (let n = 2; drafts.has(taskId); n++) taskId = `${language}-${n}/${baseName(path)}`;
      const draft = convert(folder, listed, entry, taskId, baseName(path));
      loadDraft(draft);
      drafts.set(taskId, draft);
    } catch (error) {
      if (!(error instanceof PetriError)) throw error;
      leftOut.push({ taskId, why: error.message });
    }
  }
  return { drafts: [...drafts.values()], leftOut };
}
