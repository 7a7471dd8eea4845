// What a source file imports, as far as its text shows. It may not parse, so this reads patterns and not a syntax tree.
import type { Folder } from './folder.ts';
import { pythonImports } from './python.ts';

const SPECIFIER =
  /\b(?:from|import|(?:import|require|requireActual|importActual|mock)\s*\()\s*(['"`])([^'"`\n]{1,200})\1/g;
const COMMENT_LINES = /^[ \t]*(\/\/|\/?\*).*$/gm;
const QUOTED_FILE = /['"]([^'"\n]{1,200}\.\w{1,8})['"]/g;
const EXTENSIONS = ['js', 'mjs', 'cjs', 'ts', 'mts', 'cts', 'json'];

export const isPython = (path: string): boolean => path.endsWith('.py');
export const isJavaScript = (path: string): boolean => /\.[cm]?[jt]s$/.test(path);

/** The modules that a file names, as it writes them. */
export function importedModules(path: string, source: string): string[] {
  if (isPython(path)) return pythonImports(source);
  if (!isJavaScript(path)) return [];
  return [...source.replace(COMMENT_LINES, '').matchAll(SPECIFIER)].map(([, , specifier = '']) => specifier);
}

/** Where `relative` leads from the file `from`. A path that leaves the folder keeps its `..`, and so names no file. */
function resolve(from: string, relative: string): string {
  const parts = from.split('/').slice(0, -1);
  for (const part of relative.split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  return parts.join('/');
}

/** For each import, the paths that it may mean, in the order that they are tried. */
function javaScriptChoices(from: string, source: string): string[][] {
  return importedModules(from, source)
    .filter((specifier) => specifier.startsWith('.'))
    .map((specifier) => {
      const path = resolve(from, specifier);
      const bases = [path, resolve(from, `${specifier}/index`)];
      const completed = bases.flatMap((base) => EXTENSIONS.map((extension) => `${base}.${extension}`));
      return [path, path.replace(/js$/, 'ts'), ...completed];
    });
}

function pythonChoices(from: string, source: string): string[][] {
  const modules = pythonImports(source).flatMap((module) => {
    const dots = /^\.*/.exec(module)?.[0].length ?? 0;
    const up = '../'.repeat(Math.max(0, dots - 1));
    // Importing `a.b` imports `a` first.
    return module
      .slice(dots)
      .split('.')
      .map((_, i, names) => up + names.slice(0, i + 1).join('/'))
      .map((base) => [`${base}.py`, `${base}/__init__.py`]);
  });
  const dataFiles = [...source.matchAll(QUOTED_FILE)].map(([, path = '']) => [path]);
  return [...modules, ...dataFiles].map((paths) => paths.flatMap((path) => [resolve(from, path), resolve('', path)]));
}

/**
 * The folder's files that `sources` import or, in Python, open, directly or through one another. An import of a path in
 * `provided` is met from elsewhere, and is not followed.
 */
export function importedFiles(
  folder: Folder,
  sources: readonly { path: string; contents: string }[],
  provided: readonly string[],
): string[] {
  const found = new Set<string>();
  const queue = [...sources];
  for (const { path: from, contents } of queue) {
    for (const choices of (isPython(from) ? pythonChoices : javaScriptChoices)(from, contents)) {
      const path = choices.find((choice) => provided.includes(choice) || folder.has(choice));
      if (path === undefined || provided.includes(path) || found.has(path)) continue;
      found.add(path);
      if (isPython(path) || isJavaScript(path)) queue.push(...folder.files([path]));
    }
  }
  return folder.paths.filter((path) => found.has(path));
}
